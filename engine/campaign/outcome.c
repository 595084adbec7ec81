#include "engine/campaign/outcome.h"
#include <math.h>

/* Until the finish, pressures and margins are sums weighted by time. The errors of two samples
 * are independent. */
static void add_answer(lp_outcome *outcome, const lp_stored_answer *answer, double weight,
                       uint64_t instructions)
{
    const double weight_per_instruction = weight / (double)instructions;
    const double seconds = answer->seconds * weight_per_instruction;
    outcome->cpi += answer->cycles * weight_per_instruction;
    outcome->seconds += seconds;
    outcome->cpi_margin = hypot(outcome->cpi_margin, seconds * answer->cycles_margin);
    outcome->speedup_margin = hypot(outcome->speedup_margin, seconds * answer->speedup_margin);
    outcome->simulated_seconds += seconds * answer->simulated_cycles / answer->cycles;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        outcome->score.pressure[kind] += (float)(seconds * lp_pressure_of(&answer->figures, kind));
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        outcome->path[kind] +=
            answer->has_path ? (double)answer->figures.by_kind[kind] * weight_per_instruction : NAN;
    for (size_t i = 0; i < LP_MPKI_COUNT; i++) outcome->mpki[i] += weight * answer->mpki[i];
    if (!outcome->unanswerable) outcome->unanswerable = lp_strdup(answer->unanswerable);
}

void lp_workload_result_add(lp_workload_result *result, const lp_stored_answers *job, double weight)
{
    result->instructions += job->instructions;
    result->modelled += job->sampled_instructions ? job->sampled_instructions : job->instructions;
    for (size_t s = 0; s < job->answers.count; s++)
        add_answer(&result->outcomes[s], &job->answers.items[s], weight, job->instructions);
}

void lp_workload_result_finish(lp_workload_result *result, size_t scenarios)
{
    const lp_outcome *baseline = result->outcomes;
    for (lp_outcome *outcome = result->outcomes; outcome < baseline + scenarios; outcome++) {
        outcome->score.speedup = baseline->seconds / outcome->seconds;
        outcome->cpi_margin /= outcome->seconds;
        outcome->speedup_margin /= outcome->seconds;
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
