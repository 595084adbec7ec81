/* engine/retime.h: further passes over one execution, for the lanes that the first cannot be
 * trusted with: those with another predictor than the baseline's, and the doubtful ones
 * (graph/timing.h). */
#ifndef LP_ENGINE_RETIME_H
#define LP_ENGINE_RETIME_H
#include "engine/answers.h"

/* Call it after the first pass, before its lanes are read. `spooled` is a recording of that pass's
 * flows, or NULL if the workload can be opened again. Lanes that a failure or Ctrl-C leaves as they
 * were are named in a warning. */
void lp_retime(const lp_workload *workload, const char *spooled, lp_answers *answers,
               const lp_graph_options *options);
#endif
