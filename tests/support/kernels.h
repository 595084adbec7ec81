/* tests/support/kernels.h: loops whose cycles follow from arithmetic, for any model of a core.
 * Each runs at two lengths, so that filling the pipeline and warming the tables cancel. */
#ifndef LP_TESTS_SUPPORT_KERNELS_H
#define LP_TESTS_SUPPORT_KERNELS_H
#include "scenarios/scenario.h"
#include "tests/support/flows.h"

/* The model under test: the cycles that these flows take in this scenario. */
typedef uint64_t (*lp_test_model)(const lp_test_flows *flows, const lp_scenario *scenario);

/* Eight wide, with ample queues, ports of its own for each common class, a perfect predictor, no
 * prefetcher, free address translation, and DRAM of one latency and no limit. It runs at 1 GHz,
 * so a nanosecond is a cycle. */
lp_machine lp_test_ideal_machine(lp_core_kind kind);

/* Runs every kernel on both kinds of core, as a cmocka group. Returns how many failed. */
int lp_test_run_kernels(lp_test_model model);
#endif
