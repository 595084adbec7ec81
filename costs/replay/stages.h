/* costs/replay/stages.h: running one stage of the plan over one batch. */
#ifndef LP_COSTS_REPLAY_STAGES_H
#define LP_COSTS_REPLAY_STAGES_H
#include "costs/replay/plan.h"
#include "costs/replay/streams.h"

/* What a stage hands to the graph. Only those for branches, memory and values have any. */
typedef struct {
    lp_cost_column by_flow, by_access;
    LP_ARRAY(lp_traffic) fetch_traffic, data_traffic;
} lp_stage_output;

typedef struct {
    const lp_batch *batch;
    const lp_code *code;
    const lp_streams *streams;
    lp_stage_output *outputs; /* By stage number. */
} lp_replay_pass;

/* Its inputs must have run. Stages that do not feed each other may run at once. */
void lp_replay_stage_run(lp_replay_stage *stage, const lp_replay_pass *pass);
/* Its caches, TLBs or branch predictor become as new. */
lp_status lp_replay_stage_empty(lp_replay_stage *stage, lp_error *err);
#endif
