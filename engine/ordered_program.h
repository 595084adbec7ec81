/* engine/ordered_program.h: one lane of the graph in order of time, beside a replay of its program
 * in a process of their own, so that it runs its own wrong paths. */
#ifndef LP_ENGINE_ORDERED_PROGRAM_H
#define LP_ENGINE_ORDERED_PROGRAM_H
#include "engine/answers.h"
#include "graph/timing.h"
#include "sim/guest/channel.h"

/* As lp_graph_run_in_order(), after the pass that gave `first`. Any thread may call it. */
lp_status lp_time_program_in_order(const lp_workload *workload, const lp_answers *first,
                                   const lp_scenario *scenario, const lp_graph_options *options,
                                   lp_lane_timing *out, lp_error *err);

lp_job_main lp_time_guest_in_order; /* The child's half. */
#endif
