/* sim/core/execution.h: the simulator driven by a program, whose wrong paths it really executes.
 * Guest and core run together in a child process. */
#ifndef LP_SIM_CORE_EXECUTION_H
#define LP_SIM_CORE_EXECUTION_H
#include "sim/core/simulator.h"
#include "sim/guest/channel.h"

/* `facts` may be NULL. On success the caller frees it. */
lp_status lp_simulate_program(const lp_execution *execution, const lp_scenario *scenario,
                              const lp_sim_options *options, lp_sim_counters *out,
                              lp_source_facts *facts, lp_error *err);

lp_job_main lp_simulate_guest; /* The child's half. */
#endif
