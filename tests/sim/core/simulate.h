/* tests/sim/core/simulate.h: runs the simulator on flows written by a test. */
#ifndef LP_TESTS_SIM_CORE_SIMULATE_H
#define LP_TESTS_SIM_CORE_SIMULATE_H
#include "sim/core/simulator.h"
#include "tests/support/kernels.h"
#include "tests/support/process.h"

lp_sim_counters lp_test_simulate(const lp_test_flows *flows, const lp_scenario *scenario);
uint64_t lp_test_simulated_cycles(const lp_test_flows *flows, const lp_scenario *scenario);
/* The same, writing a cycle-level recording. */
lp_sim_counters lp_test_record(const lp_test_flows *flows, const lp_scenario *scenario,
                               const char *path);

/* The ideal out-of-order machine, which mispredicts the branches marked LP_FLOW_MISPREDICTED and
 * fetches the wrong paths that follow them. Its instruction fetch is ideal. */
lp_scenario lp_test_scripted_core(void);

/* Appends one execution of a new instruction, which lies after the one before. `operand` is the
 * address of a load or a store. A branch falls through. */
void lp_test_append(lp_test_flows *flows, uint8_t flags, lp_op_class op_class, lp_reg dest,
                    lp_reg source, uint64_t operand);
#endif
