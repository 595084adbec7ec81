/* tests/sim/core/simulate.h: simulating flows that were written by hand. */
#ifndef LP_TESTS_SIM_CORE_SIMULATE_H
#define LP_TESTS_SIM_CORE_SIMULATE_H
#include "sim/core/simulator.h"
#include "tests/support/kernels.h"
#include "tests/support/test.h"

lp_sim_counters lp_test_simulate(const lp_test_flows *flows, const lp_scenario *scenario);
uint64_t lp_test_simulated_cycles(const lp_test_flows *flows, const lp_scenario *scenario);
#endif
