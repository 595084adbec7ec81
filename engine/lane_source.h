/* engine/lane_source.h: the flows of an execution once more, as one of its scenarios needs them. */
#ifndef LP_ENGINE_LANE_SOURCE_H
#define LP_ENGINE_LANE_SOURCE_H
#include "engine/answers.h"

/* Whether the lane runs beside a replay of the program, and so reads no source. */
bool lp_lane_executes(const lp_workload *workload, const lp_scenario *scenario);
/* A copy of the workload whose sources have the columns that this scenario's lane reads. */
lp_workload lp_workload_for(const lp_workload *workload, const lp_answers *answers,
                            const lp_scenario *scenario);
/* The machine whose wrong paths and predictions are the lane's own. The lanes of a pass must not
 * depend on each other, so it is the baseline but for the predictor. */
lp_machine lp_speculating_machine(const lp_answers *answers, const lp_scenario *scenario);
/* Puts the scenario's rewriter, if it has one, around *source. Close that even if this fails. */
lp_status lp_fit_source(lp_source **source, const lp_answers *answers, const lp_scenario *scenario,
                        lp_error *err);
#endif
