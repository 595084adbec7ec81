#include "engine/study/timing.h"
#include "base/number.h"
#include "base/text.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

static lp_status require_number(const char *name, const lp_key **out, lp_error *err)
{
    lp_status status = lp_key_require(name, out, err);
    if (status != LP_OK || (lp_key_is_numeric(*out) && !lp_key_is_shorthand(*out))) return status;
    return lp_fail(err, LP_BAD_INPUT, "%s is not one number of the machine; name a key that is",
                   name);
}

static char *trimmed(char *text)
{
    for (size_t length = strlen(text); length && isblank((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

/* It may be a part of a cycle, since only the sum is rounded. */
static bool read_amount(const char *text, const lp_machine *baseline, lp_timing_rule *rule)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (!lp_key_parse_number(rule->changed, digits, baseline->core_frequency, &rule->amount) &&
        !(lp_key_is_whole(rule->changed) && lp_parse_real(digits, &rule->amount)))
        return false;
    if (*text == '-') rule->amount = -rule->amount;
    return true;
}

static lp_status read_rule(char *text, const lp_machine *baseline, lp_timing_rule *rule,
                           lp_error *err)
{
    char *size = lp_cut_at(text, " per doubling of ");
    if (!size || !read_amount(trimmed(text), baseline, rule))
        return lp_fail(
            err, LP_BAD_INPUT,
            "write %s = AMOUNT per doubling of KEY, as in l2.latency = 2 per doubling of l2.size",
            rule->changed->name);
    lp_status status = lp_key_require(trimmed(size), &rule->size, err);
    if (status != LP_OK || lp_key_is_numeric(rule->size)) return status;
    return lp_fail(err, LP_BAD_INPUT, "%s is no number, and so cannot double", rule->size->name);
}

lp_status lp_timing_rules_read(lp_timing_rules *rules, const char *origin,
                               const lp_ini_section *section, const lp_machine *baseline,
                               lp_error *err)
{
    for (size_t e = 0; e < section->entries.count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e];
        lp_timing_rule rule = {0};
        lp_status status = require_number(entry->key, &rule.changed, err);
        lp_ini_list terms = lp_ini_split(entry->bare, ",");
        if (!terms.count) LP_PUSH(terms, lp_strdup(""));
        for (size_t i = 0; status == LP_OK && i < terms.count; i++) {
            status = read_rule(terms.items[i], baseline, &rule, err);
            if (status == LP_OK) LP_PUSH(*rules, rule);
        }
        lp_ini_list_free(&terms);
        if (status != LP_OK) return lp_fail_at(err, status, "%s:%d", origin, entry->line);
    }
    return LP_OK;
}

/* By all the rules for one key. A structure that either machine lacks has no doublings. */
static double change_in(const lp_key *key, const lp_timing_rules *rules, const lp_machine *baseline,
                        const lp_machine *machine)
{
    double change = 0;
    for (const lp_timing_rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        const double before = lp_key_number(rule->size, baseline),
                     after = lp_key_number(rule->size, machine);
        if (rule->changed == key && before > 0 && after > 0)
            change += rule->amount * log2(after / before);
    }
    return change;
}

static void assign(lp_assignments *assignments, const char *key, const char *value)
{
    size_t at = 0;
    while (at < assignments->count && strcmp(assignments->items[at].key, key) != 0) at++;
    if (at == assignments->count) LP_PUSH(*assignments, (lp_assignment){.key = key});
    assignments->items[at].value = value;
}

lp_status lp_timing_rules_apply(const lp_timing_rules *rules, const lp_scenario *baseline,
                                lp_scenario *scenario, lp_error *err)
{
    if (!rules->count) return LP_OK;
    lp_scenario sized = *scenario;
    lp_value_text *values = LP_NEW_ARRAY(lp_value_text, rules->count);
    lp_assignments assignments = {0};
    lp_add_settings(&assignments, &sized);
    for (size_t i = 0; i < rules->count; i++) {
        const lp_key *key = rules->items[i].changed;
        double least, most,
            value = lp_key_number(key, &sized.machine) +
                    change_in(key, rules, &baseline->machine, &sized.machine);
        lp_key_range(key, &least, &most);
        values[i] = lp_key_number_text(
            key, fmin(fmax(lp_key_is_whole(key) ? round(value) : value, least), most));
        assign(&assignments, key->name, values[i].text);
    }
    lp_status status = lp_scenario_derive(baseline, sized.name, assignments.items,
                                          assignments.count, scenario, err);
    lp_scenario_release(&sized);
    free(assignments.items);
    free(values);
    return status;
}
