#include "engine/study/evaluator.h"
#include "engine/verify.h"
#include <math.h>

/* The edges of a full window weigh nothing, but each keeps two waits from overlapping. A search
 * only ranks its moves by pressure, so a rough length of such a wait will do. */
enum { CYCLES_PER_CROSSING = 20 };

double lp_pressure_of(const lp_lane_result *figures, lp_edge_kind kind)
{
    uint64_t cycles = figures->by_kind[kind];
    if (!cycles) cycles = figures->crossings[kind] * CYCLES_PER_CROSSING;
    return fmin(1, lp_share_of(cycles, figures->cycles));
}

static lp_score score_of(const lp_answers *answers, const lp_answer *answer)
{
    lp_score score = {.speedup = answer->speedup,
                      .simulated = lp_simulated_speedup(answer, answers->items),
                      .sampled_instructions = lp_sampled_of(answers)};
    if (score.sampled_instructions)
        score.margin = answers->has_margins ? answer->speedup_margin : NAN;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        score.pressure[kind] = (float)lp_pressure_of(&answer->figures, kind);
    return score;
}

static bool keep_verifying(void *context, size_t done, size_t total)
{
    (void)done, (void)total;
    const lp_graph_options *options = ((const lp_graph_evaluation *)context)->options;
    return !options->progress || options->progress(options->progress_context, 0);
}

static lp_status evaluate(void *context, const lp_scenario_set *set, bool verify, lp_score *scores,
                          lp_error *err)
{
    lp_graph_evaluation *evaluation = context;
    lp_answers *answers;
    lp_status status =
        lp_answer_whole(evaluation->workload, set, evaluation->options, &answers, err);
    if (status != LP_OK) return status;
    status = lp_answers_require_all(answers, err);
    lp_verify_options checks = {.threads = evaluation->options->threads,
                                .progress = keep_verifying,
                                .progress_context = evaluation};
    if (status == LP_OK && verify) status = lp_verify(evaluation->workload, answers, &checks, err);
    for (size_t i = 0; i < answers->count; i++) {
        scores[i] = score_of(answers, &answers->items[i]);
        if (answers->items[i].verified.refusal)
            lp_names_intern(&evaluation->warnings, answers->items[i].verified.refusal);
    }
    lp_names_add_all(&evaluation->warnings, &answers->warnings);
    lp_answers_free(answers);
    return status;
}

lp_evaluator lp_graph_evaluator(lp_graph_evaluation *evaluation)
{
    return (lp_evaluator){evaluate, evaluation};
}
