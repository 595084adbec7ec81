/* sim/core/execution.h: the simulator driven by a program, whose wrong paths it really executes.
 * Guest and core run together in a child process. */
#ifndef LP_SIM_CORE_EXECUTION_H
#define LP_SIM_CORE_EXECUTION_H
#include "sim/core/simulator.h"
#include "sim/guest/guest.h"

typedef struct {
    const lp_program *program;
    const lp_region *region;
    lp_guest_options guest;
} lp_execution;

/* `facts` may be NULL. On success the caller frees it. */
lp_status lp_simulate_program(const lp_execution *execution, const lp_scenario *scenario,
                              const lp_sim_options *options, lp_sim_counters *out,
                              lp_source_facts *facts, lp_error *err);
#endif
