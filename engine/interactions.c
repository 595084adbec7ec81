#include "engine/interactions.h"
#include "base/text.h"
#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <string.h>

/* A lane has one `where`, which limits all its edits. */
static lp_status check_wheres(const lp_scenario *causes, size_t count, lp_error *err)
{
    const lp_scenario *first = NULL;
    for (const lp_scenario *cause = causes; cause < causes + count; cause++) {
        if (!lp_scenario_has_edits(cause)) continue;
        if (!first) first = cause;
        if (strcmp(lp_where_text(first->where), lp_where_text(cause->where)) != 0 ||
            strcmp(lp_where_text(first->from), lp_where_text(cause->from)) != 0)
            return lp_fail(
                err, LP_BAD_INPUT,
                "\"%s\" and \"%s\" cannot be combined: give their edits the same where and from",
                first->name, cause->name);
    }
    return LP_OK;
}

static lp_status add_subset(lp_scenario_set *set, const lp_scenario *causes, size_t subset,
                            lp_error *err)
{
    lp_assignments assignments = {0};
    lp_text name = {0};
    for (size_t cause = 0; subset >> cause; cause++) {
        if (!(subset >> cause & 1)) continue;
        lp_add_settings(&assignments, &causes[cause]);
        lp_text_printf(&name, "%s%s", name.length ? " + " : "", causes[cause].name);
    }
    lp_status status =
        lp_scenario_set_add(set, lp_text_string(&name), assignments.items, assignments.count, err);
    if (status != LP_OK) lp_fail_at(err, status, "combining %s", lp_text_string(&name));
    free(assignments.items);
    lp_text_free(&name);
    return status;
}

lp_status lp_combine_causes(const lp_scenario_set *causes, lp_scenario_set **out, lp_error *err)
{
    size_t count = causes->scenarios.count - 1;
    const lp_scenario *fixes = causes->scenarios.items + 1;
    if (count < 2 || count > LP_MAX_CAUSES)
        return lp_fail(
            err, LP_BAD_INPUT,
            "interactions take 2 to %d scenarios, each a cause to fix, and there are %zu",
            LP_MAX_CAUSES, count);
    lp_scenario_set *set = lp_scenario_set_new(causes->scenarios.items);
    lp_status status = check_wheres(fixes, count, err);
    for (size_t subset = 1; status == LP_OK && subset < (size_t)1 << count; subset++)
        status = add_subset(set, fixes, subset, err);
    if (status == LP_OK)
        *out = set;
    else
        lp_scenario_set_free(set);
    return status;
}

/* What the cause saves, averaged over every order in which the causes could be fixed. */
static double shapley_value(const double *cycles, size_t count, size_t cause)
{
    size_t bit = (size_t)1 << cause;
    double value = 0;
    for (size_t before = 0; before < (size_t)1 << count; before++) {
        if (before & bit) continue;
        double orders = gsl_sf_choose((unsigned)count - 1, (unsigned)__builtin_popcountl(before));
        value += (cycles[before] - cycles[before | bit]) / ((double)count * orders);
    }
    return value;
}

lp_interactions lp_interactions_from(const double *cycles, size_t count)
{
    lp_interactions result = {.count = count,
                              .total = cycles[0] - cycles[((size_t)1 << count) - 1]};
    for (size_t a = 0; a < count; a++) {
        result.shapley[a] = shapley_value(cycles, count, a);
        double cost_a = cycles[0] - cycles[1 << a];
        for (size_t b = 0; b < count; b++) {
            double cost_b = cycles[0] - cycles[1 << b], both = cycles[0] - cycles[1 << a | 1 << b];
            result.pairs[a][b] = a == b ? cost_a : both - cost_a - cost_b;
        }
    }
    return result;
}

lp_status lp_interactions_of(lp_answers *answers, lp_interactions *out, lp_error *err)
{
    const char *names[LP_MAX_CAUSES] = {0};
    size_t count = 0, left_out = 0;
    for (size_t bit = 1; bit < answers->count; bit *= 2) {
        const lp_answer *alone = &answers->items[bit];
        if (alone->unanswerable) {
            lp_names_printf(&answers->warnings, "\"%s\" is left out: %s", alone->scenario->name,
                            alone->unanswerable);
            left_out |= bit;
        } else {
            names[count++] = alone->scenario->name;
        }
    }
    if (count < 2) return lp_answers_require_all(answers, err);

    double cycles[1 << LP_MAX_CAUSES] = {0}, *next = cycles;
    double baseline_cycles = (double)answers->items->figures.cycles;
    for (size_t subset = 0; subset < answers->count; subset++) {
        const lp_answer *answer = &answers->items[subset];
        if (subset & left_out) continue;
        if (answer->unanswerable) return lp_fail(err, LP_UNSUPPORTED, "%s", answer->unanswerable);
        *next++ = round(baseline_cycles / answer->speedup);
    }
    *out = lp_interactions_from(cycles, count);
    memcpy(out->names, names, sizeof names);
    return LP_OK;
}
