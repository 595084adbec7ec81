/* sim/guest/flows.h: the child's half of program.h: runs a guest, with the wrong paths of a branch
 * predictor, and sends its flows in batches. */
#ifndef LP_SIM_GUEST_FLOWS_H
#define LP_SIM_GUEST_FLOWS_H
#include "sim/guest/channel.h"
#include "sim/guest/speculator.h"

/* Its details are an lp_speculation. It sends the mirror's messages, and LP_MESSAGE_FLOWS. */
lp_job_main lp_send_flows;
#endif
