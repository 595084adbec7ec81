/* engine/slack.h: how much later each instruction could finish at no cost. Slack needs the explicit
 * graph, which is too large for a whole run, so it is measured in windows spread evenly over it. */
#ifndef LP_ENGINE_SLACK_H
#define LP_ENGINE_SLACK_H
#include "engine/answers.h"

typedef struct {
    uint32_t id;                  /* In the code of the first pass. */
    uint64_t executions;          /* Within the windows. */
    uint64_t critical;            /* Those with no slack. */
    uint64_t least, median, most; /* Cycles. */
} lp_instruction_slack;

typedef struct {
    LP_ARRAY(lp_instruction_slack) instructions; /* The most executed first. */
    uint64_t executions;                         /* Of them all. */
} lp_slack;

/* Makes one more pass over the baseline of `first`. The caller frees the items. */
lp_status lp_measure_slack(lp_workload *workload, const lp_answers *first,
                           const lp_graph_options *options, lp_slack *slack, lp_error *err);
#endif
