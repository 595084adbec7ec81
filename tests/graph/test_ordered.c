/* A lane in order of time, on random flows and machines with everything real. */
#include "base/hash.h"
#include "graph/timing.h"
#include "scenarios/where.h"
#include "tests/graph/run.h"
#include <math.h>

static lp_lane_timing time_with(const lp_test_flows *flows, const lp_scenario *scenario,
                                lp_graph_options options)
{
    lp_source *source = lp_test_source(flows, 1000);
    lp_feed *feed = lp_feed_of_source(source, &scenario->machine);
    lp_lane_timing timing;
    lp_error err;
    assert_ok(lp_graph_run_in_order(feed, scenario, &options, &timing, &err), &err);
    free(feed);
    lp_source_close(source);
    return timing;
}

static void it_agrees_with_the_simulator_and_its_path_is_whole(LP_UNUSED_STATE)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        lp_test_flows flows = random_flows(seed, seed % 10 ? 4000 : 40000);
        lp_scenario scenario = random_scenario(seed);
        randomize_mechanisms(&scenario.machine, seed, lp_mix(seed));
        lp_lane_result result = run_in_order(&flows, &scenario);
        assert_near(result.cycles, simulated_cycles(&flows, &scenario), 0.015);
        assert_int_equal(result.by_kind[LP_EDGE_SEAM], 0);
        lp_where_free(scenario.where);
        lp_test_flows_free(&flows);
    }
}

static void parts_are_weighted_and_quick_changes_no_cycle(LP_UNUSED_STATE)
{
    lp_test_flows flows = random_flows(1, 6000);
    lp_scenario scenario = random_scenario(1);
    const lp_graph_part parts[] = {{2000, 3, false}, {4000, 5, false}};
    lp_lane_timing whole = time_with(&flows, &scenario, (lp_graph_options){.quick = true});
    lp_lane_timing weighted =
        time_with(&flows, &scenario, (lp_graph_options){.parts = parts, .part_count = 2});
    assert_int_equal(whole.charges.count, 0);
    assert_int_equal(weighted.part_cycles[0] + weighted.part_cycles[1], whole.figures.cycles);
    assert_int_equal(3 * weighted.part_cycles[0] + 5 * weighted.part_cycles[1],
                     weighted.figures.cycles);
    lp_lane_timing_free(&whole);
    lp_lane_timing_free(&weighted);
    lp_where_free(scenario.where);
    lp_test_flows_free(&flows);
}

static void the_sink_of_either_pass_gets_a_graph_whose_longest_paths_are_its_times(LP_UNUSED_STATE)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        lp_test_flows flows = random_flows(seed, seed % 20 ? 1500 : 25000);
        lp_scenario scenario = random_scenario(seed);
        if (seed % 2) randomize_mechanisms(&scenario.machine, seed, lp_mix(seed));
        lp_explicit *graph = lp_explicit_new(0, LP_MAX_EXPLICIT_UOPS);
        lp_graph_sink sink = lp_explicit_sink(graph);
        lp_graph_result_free(
            run_graph(&flows, &scenario, 1, (lp_graph_options){.sink = &sink}, 4096));
        assert_longest_paths(graph, seed);
        sink.restart(sink.context);
        lp_lane_timing timing = time_with(&flows, &scenario, (lp_graph_options){.sink = &sink});
        assert_int_equal(timing.figures.cycles, run_in_order(&flows, &scenario).cycles);
        assert_int_equal(assert_longest_paths(graph, seed), timing.figures.cycles);
        lp_lane_timing_free(&timing);
        lp_explicit_free(graph);
        lp_where_free(scenario.where);
        lp_test_flows_free(&flows);
    }
}

static uint64_t ordered_cycles(const lp_test_flows *flows, const lp_scenario *scenario)
{
    return run_in_order(flows, scenario).cycles;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_the_simulator_and_its_path_is_whole),
        cmocka_unit_test(the_sink_of_either_pass_gets_a_graph_whose_longest_paths_are_its_times),
        cmocka_unit_test(parts_are_weighted_and_quick_changes_no_cycle)};
    return cmocka_run_group_tests(tests, NULL, NULL) + lp_test_run_kernels(ordered_cycles);
}
