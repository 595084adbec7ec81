#include "tests/graph/run.h"
#include "graph/timing.h"
#include "sim/core/simulator.h"

lp_graph_result *run_graph(const lp_test_flows *flows, const lp_scenario *lanes, size_t count,
                           lp_graph_options options, size_t batch_size)
{
    lp_source *source = lp_test_source(flows, batch_size);
    lp_graph_result *result = NULL;
    lp_error err;
    if (!options.threads) options.threads = 1;
    assert_ok(lp_graph_run(source, lanes, count, &options, &result, &err), &err);
    lp_source_close(source);
    return result;
}

lp_lane_result run_lane(const lp_test_flows *flows, const lp_scenario *scenario)
{
    lp_graph_result *result = run_graph(flows, scenario, 1, (lp_graph_options){0}, 4096);
    lp_lane_result lane = result->lanes[0];
    lp_graph_result_free(result);
    return lane;
}

lp_lane_result run_in_order(const lp_test_flows *flows, const lp_scenario *scenario)
{
    lp_source *source = lp_test_source(flows, 4096);
    lp_feed *feed = lp_feed_of_source(source, &scenario->machine);
    lp_lane_timing timing;
    lp_error err;
    assert_ok(lp_graph_run_in_order(feed, scenario, &(lp_graph_options){0}, &timing, &err), &err);
    lp_lane_result figures = timing.figures;
    uint64_t charged = 0;
    for (size_t i = 0; i < timing.charges.count; i++) charged += timing.charges.items[i].cycles;
    assert_int_equal(charged, figures.cycles);
    lp_lane_timing_free(&timing);
    free(feed);
    lp_source_close(source);
    return figures;
}

uint64_t graph_cycles(const lp_test_flows *flows, const lp_scenario *scenario)
{
    return run_lane(flows, scenario).cycles;
}

uint64_t simulated_cycles(const lp_test_flows *flows, const lp_scenario *scenario)
{
    lp_source *source = lp_test_source(flows, 4096);
    lp_sim_counters counters;
    lp_error err;
    assert_ok(lp_simulate_source(source, scenario, &(lp_sim_options){0}, &counters, &err), &err);
    lp_source_close(source);
    return counters.cycles;
}

uint64_t assert_longest_paths(const lp_explicit *graph, uint64_t seed)
{
    uint64_t *times, streamed = 0;
    lp_error err;
    assert_ok(lp_explicit_longest_paths(graph, &times, &err), &err);
    for (size_t i = 0; i < lp_explicit_count(graph) * LP_STAGE_COUNT; i++) {
        streamed = lp_explicit_uop(graph, i / LP_STAGE_COUNT)->times[i % LP_STAGE_COUNT];
        if (times[i] != streamed)
            fail_msg("seed %lu, micro-op %zu, stage %zu: igraph has %lu and the kernel %lu", seed,
                     i / LP_STAGE_COUNT, i % LP_STAGE_COUNT, times[i], streamed);
    }
    free(times);
    return streamed;
}
