#include "engine/campaign/outcome.h"
#include <math.h>

/* Until the finish, pressures are sums weighted by time. */
static void add_answer(lp_outcome *outcome, const lp_stored_answer *answer, double weight,
                       uint64_t instructions)
{
    const double weight_per_instruction = weight / (double)instructions;
    const double seconds = answer->seconds * weight_per_instruction;
    outcome->cpi += answer->cycles * weight_per_instruction;
    outcome->seconds += seconds;
    outcome->simulated_seconds += seconds * answer->simulated_cycles / answer->cycles;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        outcome->score.pressure[kind] += (float)(seconds * lp_pressure_of(&answer->figures, kind));
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        outcome->path[kind] +=
            answer->has_path ? (double)answer->figures.by_kind[kind] * weight_per_instruction : NAN;
    for (size_t i = 0; i < LP_MPKI_COUNT; i++) outcome->mpki[i] += weight * answer->mpki[i];
    if (!outcome->unanswerable) outcome->unanswerable = lp_strdup(answer->unanswerable);
}

/* A scenario and its baseline share their windows. The margin of their ratio says how far their
 * errors go together. */
static void add_margins(lp_outcome *outcome, const lp_stored_answer *answer,
                        const lp_stored_answer *baseline, double weight_per_instruction)
{
    const double seconds = answer->seconds * weight_per_instruction;
    const double covariance = (pow(answer->cycles_margin, 2) + pow(baseline->cycles_margin, 2) -
                               pow(answer->speedup_margin, 2)) /
                              2;
    outcome->cpi_variance +=
        pow(answer->cycles * weight_per_instruction * answer->cycles_margin, 2);
    outcome->seconds_variance += pow(seconds * answer->cycles_margin, 2);
    outcome->covariance_with_baseline +=
        seconds * baseline->seconds * weight_per_instruction * covariance;
}

static double speedup_margin(const lp_outcome *outcome, const lp_outcome *baseline)
{
    const double variance =
        outcome->seconds_variance / pow(outcome->seconds, 2) +
        baseline->seconds_variance / pow(baseline->seconds, 2) -
        2 * outcome->covariance_with_baseline / (outcome->seconds * baseline->seconds);
    return outcome == baseline || variance < 0 ? 0 : sqrt(variance);
}

void lp_workload_result_add(lp_workload_result *result, const lp_stored_answers *job, double weight)
{
    result->instructions += job->instructions;
    result->is_sampled |= job->sampled_instructions > 0;
    result->modelled_instructions +=
        job->sampled_instructions ? job->sampled_instructions : job->instructions;
    for (size_t s = 0; s < job->answers.count; s++) {
        add_answer(&result->outcomes[s], &job->answers.items[s], weight, job->instructions);
        add_margins(&result->outcomes[s], &job->answers.items[s], job->answers.items,
                    weight / (double)job->instructions);
    }
}

void lp_workload_result_finish(lp_workload_result *result, size_t scenarios)
{
    const lp_outcome *baseline = result->outcomes;
    for (lp_outcome *outcome = result->outcomes; outcome < baseline + scenarios; outcome++) {
        outcome->score.speedup = baseline->seconds / outcome->seconds;
        outcome->score.sampled_instructions =
            result->is_sampled ? result->modelled_instructions : 0;
        outcome->score.margin = speedup_margin(outcome, baseline);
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
    double logs = 0, simulated_logs = 0, lowest = INFINITY, highest = 0, variance = 0;
    uint64_t modelled = 0;
    bool is_sampled = false;
    for (size_t w = 0; w < count; w++) {
        if (results[w].failure || results[w].outcomes[scenario].unanswerable) continue;
        const lp_score *score = &results[w].outcomes[scenario].score;
        suite.answered++;
        logs += log(score->speedup);
        variance += pow(score->margin, 2);
        modelled += results[w].modelled_instructions;
        is_sampled |= results[w].is_sampled;
        simulated_logs += log(score->simulated);
        if (score->speedup < lowest) lowest = score->speedup, suite.worst = w;
        if (score->speedup > highest) highest = score->speedup, suite.best = w;
        for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
            suite.score.pressure[kind] +=
                (score->pressure[kind] - suite.score.pressure[kind]) / (float)suite.answered;
    }
    suite.score.speedup = suite.answered ? exp(logs / (double)suite.answered) : NAN;
    suite.score.simulated = suite.answered ? exp(simulated_logs / (double)suite.answered) : NAN;
    suite.score.margin = suite.answered ? sqrt(variance) / (double)suite.answered : NAN;
    suite.score.sampled_instructions = is_sampled ? modelled : 0;
    return suite;
}
