/* engine/retime.h: further passes over one execution, for the lanes that the first cannot be
 * trusted with: those with another predictor than the baseline's, those that rewrite the flows
 * (engine/rewrite/), and the doubtful ones (graph/timing.h). */
#ifndef LP_ENGINE_RETIME_H
#define LP_ENGINE_RETIME_H
#include "engine/answers.h"
#include "engine/spool.h"

/* What the first pass read, and was asked for. */
typedef struct {
    const lp_workload *workload;
    lp_extent extent;
    const lp_spool *spool; /* NULL if the workload can be opened again. */
    uint64_t flows;        /* Of an input, as in cut_source.h. */
} lp_first_pass;

/* Call it after the first pass, before its lanes are read. A lane that an error or an interruption
 * keeps from its second pass becomes unanswerable, and the others go on. If that is the baseline,
 * or the extent is LP_WHOLE, this fails. Only the baseline may have a sink. */
lp_status lp_retime(const lp_first_pass *pass, lp_answers *answers, const lp_graph_options *options,
                    lp_error *err);
#endif
