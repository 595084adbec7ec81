#include "scenarios/advice.h"
#include "base/number.h"
#include "base/text.h"
#include "scenarios/foreign/foreign.h"
#include "scenarios/keys.h"
#include <fnmatch.h>
#include <string.h>

/* A key that counts only while the key `other` of its section has one of the `values`, which is a
 * pattern of fnmatch() with FNM_EXTMATCH. */
typedef struct {
    const char *key, *other, *values, *example;
} dependence;

static const dependence dependences[] = {
    {"accuracy", "predictor", "statistical", "predictor = statistical"},
    {"btb_shift", "targets", "!(ittage)", "targets = gem5"},
    {"hit_rate", "model", "statistical", "model = statistical"},
    {"prefetch_degree", "prefetcher", "!(none)", "prefetcher = stride"},
    {"prefetch_distance", "prefetcher", "!(none|next_line)", "prefetcher = stride"},
};

static bool is_met(const dependence *need, const char *section, const lp_scenario *scenarios,
                   size_t count)
{
    char *name = lp_format("%s.%s", section, need->other);
    const lp_key *other = lp_key_find(name);
    free(name);
    for (size_t i = 0; i < count; i++)
        if (fnmatch(need->values, lp_key_text(other, &scenarios[i].machine).text, FNM_EXTMATCH) ==
            0)
            return true;
    return false;
}

/* `faster.by = 50%` does nothing until `edit = faster` is there too. */
static void check_use(const lp_key *key, const lp_scenario *scenarios, size_t count,
                      lp_text *advice)
{
    char *section = lp_format("%.*s", (int)strcspn(key->name, "."), key->name);
    uint32_t edits = 0;
    for (size_t i = 0; i < count; i++) edits |= scenarios[i].edits;
    for (lp_edit edit = 0; edit < LP_EDIT_COUNT; edit++)
        if (!(edits >> edit & 1) && strcmp(section, lp_edit_name(edit)) == 0)
            lp_text_printf(advice, "%s has no effect without edit = %s", key->name, section);
    for (const dependence *need = dependences; need < dependences + LP_COUNT_OF(dependences);
         need++)
        if (strcmp(need->key, lp_key_short_name(key)) == 0 &&
            !is_met(need, section, scenarios, count))
            lp_text_printf(advice, "%s has no effect without %s.%s", key->name, section,
                           need->example);
    free(section);
}

static lp_status check_value(const lp_key *key, const char *value, lp_error *err)
{
    /* Studies of tiny L1 caches are common, but none is as small as 512 bytes. */
    double smallest_likely_bytes = lp_starts_with(key->name, "l1") ? 1024 : 4096, number;
    if (lp_key_is_numeric(key) && value[0] == '+')
        return lp_fail(err, LP_BAD_INPUT,
                       "%s = %.80s is ambiguous; write the new value without +, or a multiple such "
                       "as 1.5x",
                       key->name, value);
    if (lp_key_is_cache_size(key) && lp_parse_real(value, &number) && number > 0 &&
        number < smallest_likely_bytes)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s = %s has no unit; did you mean %sKiB? For bytes, write %sB", key->name,
                       value, value, value);
    if (strcmp(key->name, "faster.by") == 0 && lp_parse_multiple(value, &number))
        return lp_fail(
            err, LP_BAD_INPUT,
            "faster.by = %s is ambiguous; it is a share, so for twice as fast write 50%%", value);
    return LP_OK;
}

lp_status lp_check_meaning(const lp_assignment *assignment, lp_error *err)
{
    const lp_key *key = lp_key_find(assignment->key);
    char *value = lp_ini_unquote(assignment->value);
    lp_status status = key ? check_value(key, value, err) : LP_OK;
    free(value);
    return status == LP_OK ? LP_OK : lp_assignment_fail(assignment, status, err);
}

/* `value` may be a sweep's list or range, which ends with its largest multiple. */
static void check_multiple(const lp_key *key, const char *value, const lp_machine *parent,
                           lp_text *advice)
{
    lp_ini_list words = lp_ini_split(value, ",| ");
    double multiple;
    for (size_t i = 0; i < words.count && !advice->length; i++) {
        const char *last = strstr(words.items[i], "..");
        last = last ? last + 2 : words.items[i];
        if (lp_key_is_numeric(key) && lp_parse_multiple(last, &multiple) && multiple > 1 &&
            lp_key_limits_multiple(key, parent, multiple))
            lp_text_printf(advice, "%s = %s is out of range, so it is held at the limit of %s",
                           key->name, last, key->max);
    }
    lp_ini_list_free(&words);
}

static void check_width(const lp_machine *before, const lp_machine *after, lp_text *advice)
{
    const struct {
        const char *stage;
        uint32_t before, after;
    } widths[] = {{"fetch", before->core_fetch_width, after->core_fetch_width},
                  {"issue", before->core_issue_width, after->core_issue_width},
                  {"commit", before->core_commit_width, after->core_commit_width}};
    if (advice->length || after->core_dispatch_width < before->core_dispatch_width) return;
    for (size_t i = 0; i < LP_COUNT_OF(widths); i++) {
        if (widths[i].after >= widths[i].before || widths[i].after != after->core_dispatch_width)
            continue;
        if (!advice->length)
            lp_text_printf(advice, "core.width = %u narrows", widths[i].after);
        else
            lp_text_add(advice, " and");
        lp_text_printf(advice, " %s from %u", widths[i].stage, widths[i].before);
    }
    if (advice->length) lp_text_add(advice, "; core.scaled_width keeps the widths in proportion");
}

/* Frees the advice. */
static void give(const lp_assignment *assignment, const char *prefix, lp_text *advice,
                 lp_names *warnings)
{
    if (advice->length && assignment->line)
        lp_names_printf(warnings, "%s%s:%d: %s", prefix, assignment->origin, assignment->line,
                        advice->bytes);
    else if (advice->length)
        lp_names_printf(warnings, "%s%s", prefix, advice->bytes);
    lp_text_free(advice);
}

void lp_advise(const lp_assignment *assignment, const lp_scenario *parent,
               const lp_scenario *scenarios, size_t count, lp_names *warnings)
{
    lp_ini_list keys = lp_ini_split(assignment->key, ",+");
    for (size_t k = 0; k < keys.count; k++) {
        const lp_key *key = lp_key_find(keys.items[k]);
        lp_text advice = {0};
        if (key) check_use(key, scenarios, count, &advice);
        if (key && parent) check_multiple(key, assignment->value, &parent->machine, &advice);
        for (size_t i = 0; key && parent && key->type == LP_KEY_WIDTH && i < count; i++)
            check_width(&parent->machine, &scenarios[i].machine, &advice);
        give(assignment, "", &advice, warnings);
    }
    lp_ini_list_free(&keys);
}

void lp_advise_on_width(const lp_assignment *assignment, const lp_machine *before,
                        const lp_machine *after, lp_names *warnings)
{
    lp_text advice = {0};
    if (strcasecmp(assignment->key, "core.width") == 0) check_width(before, after, &advice);
    give(assignment, LP_UNMAPPED_MAJOR, &advice, warnings);
}
