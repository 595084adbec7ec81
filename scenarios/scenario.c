#include "scenarios/scenario.h"
#include "base/ini.h"
#include "base/suggest.h"
#include "scenarios/advice.h"
#include "scenarios/edits.h"
#include "scenarios/keys.h"
#include "scenarios/shipped.h"
#include "scenarios/where.h"
#include <string.h>

bool lp_scenario_rewrites(const lp_scenario *scenario)
{
    return lp_scenario_has(scenario, LP_EDIT_FUSE) || lp_scenario_has(scenario, LP_EDIT_REPLACE) ||
           lp_scenario_has(scenario, LP_EDIT_PREFETCH) || lp_where_needs(scenario->where) ||
           lp_where_needs(scenario->from);
}

/* Takes the value. A list that is given again grows, and any other key is replaced. */
static void add_setting(lp_scenario *scenario, const char *key, char *value)
{
    for (size_t i = 0; i < scenario->setting_count; i++) {
        lp_setting *setting = &scenario->settings[i];
        if (!lp_same_name(setting->key, key)) continue;
        char *before = setting->value;
        bool is_list = lp_same_name(key, "edit") || lp_same_name(key, "remove");
        setting->value = is_list ? lp_format("%s, %s", before, value) : lp_strdup(value);
        free(before);
        free(value);
        return;
    }
    scenario->settings[scenario->setting_count++] =
        (lp_setting){lp_lower_case(lp_strdup(key)), value};
}

/* A name such as "window x2" must not promise more than the keys' ranges allow. */
static void name_limit(lp_scenario *scenario, const lp_key *key, const char *value)
{
    char *name = lp_format("%s (%s=%s)", scenario->name, key->name, value);
    free(scenario->name);
    scenario->name = name;
}

/* A multiple becomes a plain number first, so that it does not depend on the order of the keys. */
static char *plain_value(const lp_assignment *assignment, lp_scenario *scenario)
{
    const lp_key *key = lp_key_find(assignment->key);
    char *text = lp_ini_unquote(assignment->value);
    double multiple;
    bool is_multiple = key && lp_key_is_numeric(key) && lp_parse_multiple(text, &multiple);
    free(text);
    if (!is_multiple) return lp_strdup(assignment->value);
    lp_value_text value =
        lp_key_number_text(key, lp_key_multiple(key, &scenario->machine, multiple));
    if (lp_key_limits_multiple(key, &scenario->machine, multiple))
        name_limit(scenario, key, value.text);
    return lp_strdup(value.text);
}

static void add_machine_setting(lp_scenario *scenario, const lp_assignment *assignment)
{
    const char *name = lp_same_name(assignment->key, "base") ? "core.base" : assignment->key;
    const lp_key *key = lp_key_find(name);
    char *value = lp_ini_unquote(assignment->value);
    double number;
    if (key && key->type == LP_KEY_BASE) {
        char *located = lp_shipped_locate(LP_SHIPPED_MACHINES, value,
                                          assignment->line ? assignment->origin : NULL);
        free(value);
        value = located;
    } else if (key) {
        /* A general key's own number, since a specific one may have overridden the machine's. */
        bool is_number = lp_key_parse_number(key, value, scenario->machine.core_frequency, &number);
        free(value);
        value = lp_strdup(is_number ? lp_key_number_text(key, number).text
                                    : lp_key_text(key, &scenario->machine).text);
    }
    add_setting(scenario, name, value);
}

static lp_status set_machine_keys(lp_scenario *scenario, const lp_assignment *assignments,
                                  size_t count, lp_error *err)
{
    lp_assignments layer = {0};
    lp_ini_list values = {0};
    lp_status status = LP_OK;
    /* Multiples are of the scenario's own base, when it names one. */
    for (size_t i = 0; status == LP_OK && i < count; i++)
        if (lp_same_name(assignments[i].key, "base") ||
            lp_same_name(assignments[i].key, "core.base"))
            status = lp_machine_apply(&scenario->machine, &assignments[i], 1, NULL, err);
    for (size_t i = 0; i < count; i++) {
        if (lp_is_edit_key(assignments[i].key)) continue;
        lp_assignment plain = assignments[i];
        LP_PUSH(values, plain_value(&plain, scenario));
        plain.value = values.items[values.count - 1];
        LP_PUSH(layer, plain);
    }
    if (status == LP_OK)
        status = lp_machine_apply(&scenario->machine, layer.items, layer.count, NULL, err);
    for (size_t i = 0; status == LP_OK && i < layer.count; i++)
        add_machine_setting(scenario, &layer.items[i]);
    free(layer.items);
    lp_ini_list_free(&values);
    return status;
}

/* A scenario has one `where`, which would also move the edits that it inherits. */
static lp_status check_where(const lp_scenario *parent, const lp_scenario *scenario,
                             const lp_assignment *where, bool names_edits, lp_error *err)
{
    bool moves_inherited =
        strcmp(lp_where_text(parent->where), lp_where_text(scenario->where)) != 0;
    if (where && !names_edits)
        lp_fail(err, LP_BAD_INPUT,
                "where limits edits, and there is none; a machine's keys hold everywhere");
    else if (where && lp_scenario_has_edits(parent) && moves_inherited)
        lp_fail(err, LP_BAD_INPUT,
                "this where would also move the baseline's edits; put those in the scenarios");
    else if (!where && names_edits && parent->where)
        return lp_fail(err, LP_BAD_INPUT,
                       "scenario \"%.80s\": the baseline's where would also limit its edits; put "
                       "that where in the scenarios",
                       scenario->name);
    else
        return LP_OK;
    return lp_assignment_fail(where, LP_BAD_INPUT, err);
}

/* It too would move the edges that a scenario inherits, or be moved by the scenario's. */
static lp_status check_inherited_from(const lp_scenario *parent, bool names_from, lp_error *err)
{
    if (!parent->from && !(names_from && (parent->scaled_edges || parent->delayed_edges)))
        return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "from would limit the baseline's edits and the scenario's alike; put both in "
                   "the scenarios");
}

static lp_status set_edit_keys(const lp_scenario *parent, lp_scenario *scenario,
                               const lp_assignment *assignments, size_t count, lp_error *err)
{
    const lp_assignment *where = NULL, *from = NULL, *edit = NULL;
    for (const lp_assignment *next = assignments; next < assignments + count; next++) {
        if (!lp_is_edit_key(next->key)) continue;
        char *canonical = NULL;
        lp_status status = lp_edit_key_set(scenario, next, &canonical, err);
        if (status != LP_OK) {
            free(canonical);
            return lp_assignment_fail(next, status, err);
        }
        add_setting(scenario, next->key, canonical);
        *(lp_same_name(next->key, "where")  ? &where
          : lp_same_name(next->key, "from") ? &from
                                            : &edit) = next;
    }
    if (from && !edit) {
        lp_fail(err, LP_BAD_INPUT, "from limits add, scale and remove, and there is none");
        return lp_assignment_fail(from, LP_BAD_INPUT, err);
    }
    if (edit && (check_inherited_from(parent, from, err) != LP_OK ||
                 lp_check_selectors(scenario, err) != LP_OK))
        return lp_assignment_fail(from ? from : edit, LP_BAD_INPUT, err);
    return check_where(parent, scenario, where, edit, err);
}

static lp_scenario copy_without_settings(const lp_scenario *scenario, const char *name, size_t room)
{
    lp_scenario copy = *scenario;
    copy.name = lp_strdup(name);
    copy.where = lp_where_copy(scenario->where);
    copy.from = lp_where_copy(scenario->from);
    copy.settings = LP_NEW_ARRAY(lp_setting, room);
    copy.setting_count = 0;
    return copy;
}

lp_status lp_scenario_derive(const lp_scenario *parent, const char *name,
                             const lp_assignment *assignments, size_t count, lp_scenario *out,
                             lp_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (lp_scenario_key_check(assignments[i].key, err) != LP_OK)
            return lp_assignment_fail(&assignments[i], LP_BAD_INPUT, err);
    for (size_t i = 0; i < count; i++)
        if (lp_check_meaning(&assignments[i], err) != LP_OK) return LP_BAD_INPUT;
    lp_scenario scenario = copy_without_settings(parent, name, count);
    lp_status status = set_machine_keys(&scenario, assignments, count, err);
    if (status == LP_OK) status = set_edit_keys(parent, &scenario, assignments, count, err);
    if (status == LP_OK)
        *out = scenario;
    else
        lp_scenario_release(&scenario);
    return status;
}

void lp_add_settings(lp_assignments *assignments, const lp_scenario *scenario)
{
    for (size_t i = 0; i < scenario->setting_count; i++)
        LP_PUSH(*assignments, (lp_assignment){.key = scenario->settings[i].key,
                                              .value = scenario->settings[i].value});
}

const char *lp_scenario_setting(const lp_scenario *scenario, const char *key)
{
    for (size_t i = 0; i < scenario->setting_count; i++)
        if (strcmp(scenario->settings[i].key, key) == 0) return scenario->settings[i].value;
    return NULL;
}

lp_scenario lp_scenario_copy(const lp_scenario *scenario)
{
    lp_scenario copy = copy_without_settings(scenario, scenario->name, scenario->setting_count);
    for (size_t i = 0; i < scenario->setting_count; i++)
        add_setting(&copy, scenario->settings[i].key, lp_strdup(scenario->settings[i].value));
    return copy;
}

void lp_scenario_release(lp_scenario *scenario)
{
    for (size_t i = 0; i < scenario->setting_count; i++) {
        free(scenario->settings[i].key);
        free(scenario->settings[i].value);
    }
    free(scenario->settings);
    free(scenario->name);
    lp_where_free(scenario->where);
    lp_where_free(scenario->from);
    memset(scenario, 0, sizeof *scenario);
}
