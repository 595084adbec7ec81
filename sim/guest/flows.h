/* sim/guest/flows.h: the child's half of program.h: runs a guest, with the wrong paths of a branch
 * predictor, and sends its flows in batches. */
#ifndef LP_SIM_GUEST_FLOWS_H
#define LP_SIM_GUEST_FLOWS_H
#include "costs/branch_unit.h"
#include "sim/guest/channel.h"
#include "sim/guest/scout.h"

/* It holds no pointer. */
typedef struct {
    bool predicts;
    lp_branch_config predictor;
    lp_ras_repair ras_repair;
    lp_scout_config scout; /* A least depth of 0 records no wrong path. */
} lp_flow_job;

/* Its details are an lp_flow_job. It sends the mirror's messages, and LP_MESSAGE_FLOWS. */
lp_job_main lp_send_flows;
#endif
