#include "scenarios/advice.h"
#include "base/number.h"
#include "base/text.h"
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

static void check_value(const lp_key *key, const char *value, lp_text *advice)
{
    enum { SMALLEST_LIKELY_CACHE_BYTES = 4096 };
    double number;
    if (lp_key_is_numeric(key) && value[0] == '+')
        lp_text_printf(advice,
                       "%s = %.80s sets that value, and does not add it; for a change, write a "
                       "multiple such as 1.5x",
                       key->name, value);
    else if (lp_key_is_cache_size(key) && lp_parse_real(value, &number) && number > 0 &&
             number < SMALLEST_LIKELY_CACHE_BYTES)
        lp_text_printf(advice, "%s = %s is in bytes; did you mean %sKiB?", key->name, value, value);
    else if (strcmp(key->name, "faster.by") == 0 && lp_parse_multiple(value, &number))
        lp_text_printf(
            advice, "faster.by = %s multiplies the baseline's share; for twice as fast, write 50%%",
            value);
}

void lp_advise(const lp_assignment *assignment, const lp_scenario *scenarios, size_t count,
               lp_names *warnings)
{
    const lp_key *key = lp_key_find(assignment->key);
    if (!key) return;
    lp_text advice = {0};
    check_use(key, scenarios, count, &advice);
    if (!advice.length) check_value(key, assignment->value, &advice);
    if (advice.length && assignment->origin)
        lp_names_printf(warnings, "%s:%d: %s", assignment->origin, assignment->line, advice.bytes);
    else if (advice.length)
        lp_names_intern(warnings, advice.bytes);
    lp_text_free(&advice);
}
