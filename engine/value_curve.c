#include "engine/value_curve.h"
#include "base/text.h"
#include "engine/breakdown.h"

enum { BLIND_STEPS = 10, ROUNDS = 3, STEPS_PER_ROUND = 5, LOADS_PER_ROUND = 256 };

static const char *const real_predictors[] = {"last_value", "stride"};

/* The loads chosen so far, as a `where`. */
typedef struct {
    lp_text where;
    lp_names chosen;
} selection;

/* Adds a scenario that predicts values, with one more key. */
static lp_status add_lane(lp_scenario_set *set, const char *name, const char *key,
                          const char *value, lp_error *err)
{
    const lp_assignment keys[] = {{.key = "edit", .value = "value_predict"},
                                  {.key = key, .value = value}};
    return lp_scenario_set_add(set, name, keys, LP_COUNT_OF(keys), err);
}

static lp_value_point point_of(const lp_answer *answer)
{
    const lp_cost_counts *counts = &answer->figures.counts;
    const lp_where *where = answer->scenario->where;
    return (lp_value_point){.name = lp_strdup(answer->scenario->name),
                            .share = lp_share_of(counts->values_right, counts->loads),
                            .wrong = lp_share_of(counts->values_wrong, counts->loads),
                            .speedup = answer->speedup,
                            .where = where ? lp_strdup(lp_where_text(where)) : NULL};
}

static lp_status run_first_pass(lp_workload *workload, const lp_graph_options *options,
                                lp_value_curve *curve, lp_error *err)
{
    lp_status status = LP_OK;
    for (int step = 1; status == LP_OK && step <= BLIND_STEPS; step++) {
        char *share = lp_format("%d%%", 100 * step / BLIND_STEPS);
        status = add_lane(curve->set, share, "value_predict.share", share, err);
        free(share);
    }
    for (size_t i = 0; status == LP_OK && i < LP_COUNT_OF(real_predictors); i++)
        status = add_lane(curve->set, real_predictors[i], "value_predict.predictor",
                          real_predictors[i], err);
    if (status == LP_OK)
        status = lp_answer_whole(workload, curve->set, options, &curve->answers, err);
    if (status != LP_OK) return status;

    const lp_answer *answers = curve->answers->items;
    if (answers[1].unanswerable) return lp_answers_require_all(curve->answers, err);
    for (size_t i = 1; i <= BLIND_STEPS; i++) LP_PUSH(curve->blind, point_of(&answers[i]));
    for (size_t i = BLIND_STEPS + 1; i < curve->answers->count; i++)
        if (!answers[i].unanswerable) LP_PUSH(curve->real, point_of(&answers[i]));
    return LP_OK;
}

static int by_cycles_per_execution(const void *a, const void *b)
{
    const lp_hot_place *first = a, *second = b;
    double difference = lp_share_of(first->cycles, first->executions) -
                        lp_share_of(second->cycles, second->executions);
    if (difference != 0) return difference > 0 ? -1 : 1;
    return first->instruction->pc < second->instruction->pc ? -1 : 1;
}

/* The loads with the most cycles on the answer's path that are not yet chosen, densest first. */
static lp_breakdown critical_loads(const lp_answers *answers, const lp_answer *answer,
                                   selection *loads)
{
    lp_breakdown places = lp_breakdown_of(answers, answer, LP_BY_PC);
    size_t kept = 0;
    for (size_t i = 0; i < places.count; i++) {
        size_t known = loads->chosen.texts.count;
        if (kept < LOADS_PER_ROUND && lp_instruction_loads(places.items[i].instruction) &&
            lp_names_number(&loads->chosen, places.items[i].name) == known)
            places.items[kept++] = places.items[i];
        else
            free(places.items[i].name);
    }
    places.count = kept;
    if (kept) qsort(places.items, kept, sizeof *places.items, by_cycles_per_execution);
    return places;
}

/* A lane for each further fifth of the cycles that these loads hold. */
static lp_status add_round(lp_scenario_set *set, const lp_breakdown *places, selection *loads,
                           int round, size_t *static_loads, lp_error *err)
{
    uint64_t total = 0, covered = 0, steps = 0;
    for (size_t i = 0; i < places->count; i++) total += places->items[i].cycles;
    char *name = lp_format("pass %d", round + 1);
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < places->count; i++) {
        lp_text_printf(&loads->where, "%spc:%s", loads->where.length ? ", " : "",
                       places->items[i].name);
        covered += places->items[i].cycles;
        if (covered * STEPS_PER_ROUND / total == steps) continue;
        steps = covered * STEPS_PER_ROUND / total;
        static_loads[set->scenarios.count] = loads->chosen.texts.count - places->count + i + 1;
        status = add_lane(set, name, "where", lp_text_string(&loads->where), err);
    }
    free(name);
    return status;
}

static lp_status trace_critical(lp_workload *workload, const lp_graph_options *options,
                                lp_value_curve *curve, lp_error *err)
{
    selection loads = {0};
    lp_breakdown places = critical_loads(curve->answers, curve->answers->items, &loads);
    lp_status status = LP_OK;
    for (int round = 0; status == LP_OK && round < ROUNDS && places.count; round++) {
        lp_scenario_set *set = lp_scenario_set_new(curve->set->scenarios.items);
        size_t static_loads[1 + STEPS_PER_ROUND] = {0};
        lp_answers *answers = NULL;
        status = add_round(set, &places, &loads, round, static_loads, err);
        lp_breakdown_free(&places);
        if (status == LP_OK) status = lp_answer_whole(workload, set, options, &answers, err);
        for (size_t i = 1; status == LP_OK && i < answers->count; i++) {
            LP_PUSH(curve->critical, point_of(&answers->items[i]));
            curve->critical.items[curve->critical.count - 1].static_loads = static_loads[i];
        }
        /* Only the names and cycles of these places are used once their answers are freed. */
        if (status == LP_OK)
            places = critical_loads(answers, &answers->items[answers->count - 1], &loads);
        lp_answers_free(answers);
        lp_scenario_set_free(set);
    }
    lp_breakdown_free(&places);
    lp_text_free(&loads.where);
    lp_names_free(&loads.chosen);
    return status;
}

lp_status lp_trace_value_curve(lp_workload *workload, const lp_scenario *baseline,
                               const lp_graph_options *options, lp_value_curve *curve,
                               lp_error *err)
{
    *curve = (lp_value_curve){.set = lp_scenario_set_new(baseline)};
    lp_status status = run_first_pass(workload, options, curve, err);
    if (status != LP_OK || !(curve->answers->source->facts.holds & LP_HOLDS_PCS)) return status;
    return trace_critical(workload, options, curve, err);
}

static void free_points(lp_value_points *points)
{
    for (size_t i = 0; i < points->count; i++) {
        free(points->items[i].name);
        free(points->items[i].where);
    }
    free(points->items);
}

void lp_value_curve_release(lp_value_curve *curve)
{
    free_points(&curve->blind);
    free_points(&curve->critical);
    free_points(&curve->real);
    lp_answers_free(curve->answers);
    lp_scenario_set_free(curve->set);
    *curve = (lp_value_curve){0};
}
