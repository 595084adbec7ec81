/* tests/graph/run.h: runs the graph on flows written by a test, and makes random ones. */
#ifndef LP_TESTS_GRAPH_RUN_H
#define LP_TESTS_GRAPH_RUN_H
#include "graph/explicit.h"
#include "graph/graph.h"
#include "tests/support/kernels.h"
#include "tests/support/test.h"

/* The caller frees the result. */
lp_graph_result *run_graph(const lp_test_flows *flows, const lp_scenario *lanes, size_t count,
                           lp_graph_options options, size_t batch_size);
lp_lane_result run_lane(const lp_test_flows *flows, const lp_scenario *scenario);
lp_lane_result run_in_order(const lp_test_flows *flows, const lp_scenario *scenario);
uint64_t graph_cycles(const lp_test_flows *flows, const lp_scenario *scenario);
uint64_t simulated_cycles(const lp_test_flows *flows, const lp_scenario *scenario);
/* Every vertex has the time that igraph gives it. Returns that of the last commit. */
uint64_t assert_longest_paths(const lp_explicit *graph, uint64_t seed);

/* A walk through a random program that has every class, mark and kind of branch, aliasing loads
 * and stores, misses at every level, and wrong paths. */
lp_test_flows random_flows(uint64_t seed, size_t count);
/* A random machine with random edits. The caller frees its `where`. */
lp_scenario random_scenario(uint64_t seed);
/* Switches on, at random values, those that have their bit in `chosen`. */
void randomize_mechanisms(lp_machine *machine, uint64_t seed, uint64_t chosen);
#endif
