#include "sim/core/simulator.h"

lp_sim_top_down lp_sim_top_down_of(const lp_sim_counters *counters)
{
    lp_sim_top_down top = {.retiring = counters->committed_slots,
                           .bad_speculation =
                               counters->squashed_slots + counters->empty_slots[LP_STALL_RECOVERY],
                           .frontend_bound = counters->empty_slots[LP_STALL_FRONTEND]};
    for (lp_stall stall = 0; stall < LP_STALL_COUNT; stall++)
        if (stall != LP_STALL_FRONTEND && stall != LP_STALL_RECOVERY)
            top.backend_bound += counters->empty_slots[stall];
    const lp_missing_path *missing = &counters->missing_paths;
    top.bad_speculation += missing->bad_speculation;
    top.backend_bound += missing->backend_bound;
    top.frontend_bound -= missing->bad_speculation + missing->backend_bound;
    top.slots = top.retiring + top.bad_speculation + top.frontend_bound + top.backend_bound;
    return top;
}
