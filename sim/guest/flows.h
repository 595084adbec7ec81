/* sim/guest/flows.h: the child's half of program.h: runs a guest, with the wrong paths of a branch
 * predictor, and sends its flows in batches. It links no GPL library. */
#ifndef LP_SIM_GUEST_FLOWS_H
#define LP_SIM_GUEST_FLOWS_H
#include "costs/branch_unit.h"
#include "sim/guest/guest.h"
#include "sim/guest/process.h"
#include "sim/guest/scout.h"

typedef struct {
    const lp_program *program;
    const lp_region *region;
    const lp_guest_options *options;
    const lp_branch_config *predictor; /* NULL for none. */
    lp_ras_repair ras_repair;
    lp_scout_config scout; /* A least depth of 0 records no wrong path. */
} lp_flow_job;

/* Takes an lp_flow_job. Sends the mirror's messages, and LP_MESSAGE_FLOWS. */
lp_process_main lp_send_flows;
#endif
