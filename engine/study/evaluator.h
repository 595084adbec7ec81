/* engine/study/evaluator.h: how a study learns what machines are worth. One execution is the
 * simplest evaluator; a campaign of many workloads is another. */
#ifndef LP_ENGINE_STUDY_EVALUATOR_H
#define LP_ENGINE_STUDY_EVALUATOR_H
#include "engine/answers.h"
#include <math.h>

typedef struct {
    double speedup;   /* Over the set's baseline. */
    double simulated; /* The same by the simulator; NaN unless it was asked and could say. */
    uint64_t sampled_instructions; /* Those that were modelled, if they are a sample; or 0. */
    /* Half the speedup's 95% interval, as a share: 0 if it is exact, and NaN if a sample has none.
     */
    double margin;
    /* How much of the critical path each kind accounts for, from 0 to 1. It steers a search. */
    float pressure[LP_EDGE_KIND_COUNT];
} lp_score;

typedef struct {
    /* Fills one score for each scenario of the set, whose settings describe it in full. Fails
     * with LP_UNSUPPORTED when one of them is unanswerable. */
    lp_status (*evaluate)(void *context, const lp_scenario_set *set, bool verify, lp_score *scores,
                          lp_error *err);
    void *context;
} lp_evaluator;

/* Half the interval of the speedup itself; NaN without one. */
static inline double lp_speedup_margin_of(const lp_score *score)
{
    return score->sampled_instructions ? score->speedup * score->margin : NAN;
}

double lp_pressure_of(const lp_lane_result *figures, lp_edge_kind kind);

/* One execution, and a pass over it for each set. */
typedef struct {
    lp_workload *workload; /* After lp_workload_keep(). */
    const lp_graph_options *options;
    lp_names warnings; /* Of all its passes. The owner frees them. */
} lp_graph_evaluation;

lp_evaluator lp_graph_evaluator(lp_graph_evaluation *evaluation);
#endif
