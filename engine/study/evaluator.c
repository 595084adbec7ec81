#include "engine/study/evaluator.h"
#include <math.h>

/* The edges of a full window weigh nothing, but each keeps two waits from overlapping. A search
 * only ranks its moves by pressure, so a rough length of such a wait will do. */
enum { CYCLES_PER_CROSSING = 20 };

lp_score lp_score_of(const lp_answer *answer)
{
    const lp_lane_result *figures = &answer->figures;
    lp_score score = {.speedup = answer->speedup};
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        uint64_t cycles = figures->by_kind[kind];
        if (!cycles) cycles = figures->crossings[kind] * CYCLES_PER_CROSSING;
        score.pressure[kind] = (float)fmin(1, lp_share_of(cycles, figures->cycles));
    }
    return score;
}

lp_status lp_evaluate_on_graph(void *context, const lp_scenario_set *set, lp_score *scores,
                               lp_error *err)
{
    lp_graph_evaluation *evaluation = context;
    lp_answers *answers;
    lp_status status =
        lp_answer_whole(evaluation->subject, set, evaluation->options, &answers, err);
    if (status != LP_OK) return status;
    status = lp_answers_require_all(answers, err);
    for (size_t i = 0; i < answers->count; i++) scores[i] = lp_score_of(&answers->items[i]);
    for (size_t i = 0; i < answers->warnings.texts.count; i++)
        lp_names_intern(&evaluation->warnings, answers->warnings.texts.items[i]);
    lp_answers_free(answers);
    return status;
}
