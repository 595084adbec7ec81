/* engine/study/evaluator.h: how a study learns what machines are worth. One execution is the
 * simplest evaluator; a campaign of many workloads is another. */
#ifndef LP_ENGINE_STUDY_EVALUATOR_H
#define LP_ENGINE_STUDY_EVALUATOR_H
#include "engine/answers.h"

typedef struct {
    double speedup;   /* Over the set's baseline. */
    double simulated; /* The same by the simulator; NaN unless it was asked and could say. */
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

double lp_pressure_of(const lp_lane_result *figures, lp_edge_kind kind);

/* One execution, and a pass over it for each set. */
typedef struct {
    lp_workload *workload; /* After lp_workload_keep(). */
    const lp_graph_options *options;
    lp_names warnings; /* Of all its passes. The owner frees them. */
} lp_graph_evaluation;

lp_evaluator lp_graph_evaluator(lp_graph_evaluation *evaluation);
#endif
