/* longpole-guest: hosts one program for `longpole` or liblongpole, which start it. */
#include "engine/ordered_program.h"
#include "sim/core/execution.h"
#include "sim/guest/capture.h"
#include "sim/guest/flows.h"

int main(int argc, char **argv)
{
    static lp_job_main *const jobs[LP_JOB_KIND_COUNT] = {[LP_JOB_FLOWS] = lp_send_flows,
                                                         [LP_JOB_CAPTURE] = lp_capture_guest,
                                                         [LP_JOB_SIMULATION] = lp_simulate_guest,
                                                         [LP_JOB_ORDERED_LANE] =
                                                             lp_time_guest_in_order};
    return lp_serve_job(argc, argv, jobs);
}
