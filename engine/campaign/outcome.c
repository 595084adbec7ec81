#include "engine/campaign/outcome.h"
#include <math.h>

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static uint64_t count_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

/* Until the finish, pressures are sums weighted by time. */
static void add_answer(lp_outcome *outcome, const json_t *row, double weight_per_instruction)
{
    lp_lane_result figures = {.cycles = count_at(row, "cycles")};
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        figures.by_kind[kind] =
            count_at(json_object_get(row, "critical_path"), lp_edge_kind_name(kind));
        figures.crossings[kind] =
            count_at(json_object_get(row, "critical_edges"), lp_edge_kind_name(kind));
    }
    double cycles = number_at(row, "cycles"),
           seconds = number_at(row, "seconds") * weight_per_instruction;
    outcome->cpi += cycles * weight_per_instruction;
    outcome->seconds += seconds;
    outcome->simulated_seconds +=
        seconds * number_at(json_object_get(row, "verified"), "cycles") / cycles;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        outcome->score.pressure[kind] += (float)(seconds * lp_pressure_of(&figures, kind));
    if (!outcome->unanswerable)
        outcome->unanswerable = lp_strdup(json_string_value(json_object_get(row, "unanswerable")));
}

void lp_workload_result_add(lp_workload_result *result, const json_t *job, double weight)
{
    const json_t *rows = json_object_get(job, "scenarios");
    result->instructions += count_at(job, "instructions");
    for (size_t s = 0; s < json_array_size(rows); s++)
        add_answer(&result->outcomes[s], json_array_get(rows, s),
                   weight / number_at(job, "instructions"));
}

void lp_workload_result_finish(lp_workload_result *result, size_t scenarios)
{
    const lp_outcome *baseline = result->outcomes;
    for (lp_outcome *outcome = result->outcomes; outcome < baseline + scenarios; outcome++) {
        outcome->score.speedup = baseline->seconds / outcome->seconds;
        outcome->score.simulated = baseline->simulated_seconds / outcome->simulated_seconds;
        for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
            outcome->score.pressure[kind] /= (float)outcome->seconds;
    }
}

void lp_workload_result_release(lp_workload_result *result, size_t scenarios)
{
    for (size_t s = 0; result->outcomes && s < scenarios; s++)
        free(result->outcomes[s].unanswerable);
    free(result->outcomes);
    free(result->failure);
    *result = (lp_workload_result){0};
}

lp_suite_outcome lp_suite_outcome_of(const lp_workload_result *results, size_t count,
                                     size_t scenario)
{
    lp_suite_outcome suite = {0};
    double logs = 0, simulated_logs = 0, lowest = INFINITY, highest = 0;
    for (size_t w = 0; w < count; w++) {
        if (results[w].failure || results[w].outcomes[scenario].unanswerable) continue;
        const lp_score *score = &results[w].outcomes[scenario].score;
        suite.answered++;
        logs += log(score->speedup);
        simulated_logs += log(score->simulated);
        if (score->speedup < lowest) lowest = score->speedup, suite.worst = w;
        if (score->speedup > highest) highest = score->speedup, suite.best = w;
        for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
            suite.score.pressure[kind] +=
                (score->pressure[kind] - suite.score.pressure[kind]) / (float)suite.answered;
    }
    suite.score.speedup = suite.answered ? exp(logs / (double)suite.answered) : NAN;
    suite.score.simulated = suite.answered ? exp(simulated_logs / (double)suite.answered) : NAN;
    return suite;
}
