/* tests/costs/helpers.h: machines, random programs and replays for the tests of costs/. */
#ifndef LP_TESTS_COSTS_HELPERS_H
#define LP_TESTS_COSTS_HELPERS_H
#include "costs/hierarchy.h"
#include "tests/support/flows.h"
#include "tests/support/process.h"

/* The ideal test machine (4, 16 and 64 KiB of cache, 8 ways) with "key=value" settings. */
lp_machine machine_with(const char *const *settings);
#define MACHINE(...) machine_with(LP_WORDS(__VA_ARGS__))

lp_hierarchy *hierarchy_of(lp_machine machine);
lp_access_outcome load(lp_hierarchy *hierarchy, uint64_t address);
lp_cost_counts counts_of(const lp_hierarchy *hierarchy);

/* Loads, stores and branches over more code and data than the caches hold. With `wrong_paths`,
 * every branch is followed by the way that it did not go. */
lp_test_flows random_program(uint64_t seed, size_t length, bool wrong_paths);

/* One lane's costs over all the flows, as if they had been one batch. It lasts until exit. */
typedef struct {
    uint8_t *branches, *fetches, *accesses, *values;
    uint64_t traffic_digest;
    lp_cost_counts counts;
} replayed;

replayed replay_lane(const lp_test_flows *flows, const lp_scenario *lanes, size_t lane_count,
                     size_t lane, size_t batch_size);
replayed replay_machine(const lp_test_flows *flows, lp_machine machine);
void assert_same_costs(const lp_test_flows *flows, const replayed *a, const replayed *b);

/* What one transfer adds to a traffic digest. `cause` counts from the first flow or access. */
uint64_t digest_of(const lp_traffic *traffic, bool is_fetch, size_t cause);

/* Builds examples/plugins/NAME.c outside the tree, and returns "plugin:PATH". */
const char *example_plugin(const char *name);
#endif
