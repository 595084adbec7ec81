/* What must hold for any flows on any machine. A failure prints its seed. */
#include "base/hash.h"
#include "graph/explicit.h"
#include "graph/kernel.h"
#include "scenarios/where.h"
#include "tests/graph/run.h"

enum { FLOWS = 32000, BATCH = 4096, MANY_LANES = 256, FEW_LANES = 20 };

static lp_scenario *random_lanes(uint64_t seed, size_t count)
{
    lp_scenario *lanes = LP_NEW_ARRAY(lp_scenario, count);
    for (size_t i = 0; i < count; i++) {
        lanes[i] = random_scenario(seed * 1000 + i);
        randomize_mechanisms(&lanes[i].machine, seed * 1000 + i, lp_mix(seed * 1000 + i));
    }
    return lanes;
}

static void free_lanes(lp_scenario *lanes, size_t count)
{
    for (size_t i = 0; i < count; i++) lp_where_free(lanes[i].where);
    free(lanes);
}

static void assert_same_lane(const lp_graph_result *a, size_t lane_a, const lp_graph_result *b,
                             size_t lane_b)
{
    for (int kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (a->lanes[lane_a].by_kind[kind] != b->lanes[lane_b].by_kind[kind])
            print_error("lane %zu, %s: %lu against %lu\n", lane_a, lp_edge_kind_name(kind),
                        a->lanes[lane_a].by_kind[kind], b->lanes[lane_b].by_kind[kind]);
    assert_memory_equal(&a->lanes[lane_a], &b->lanes[lane_b], sizeof(lp_lane_result));
    for (uint32_t id = 0; id < a->static_count; id++)
        assert_int_equal(lp_graph_cycles_at(a, lane_a, id), lp_graph_cycles_at(b, lane_b, id));
}

static void assert_sums(const lp_graph_result *result, size_t lane)
{
    uint64_t by_kind = 0, by_place = 0;
    for (int kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        by_kind += result->lanes[lane].by_kind[kind];
    for (uint32_t id = 0; id < result->static_count; id++)
        by_place += lp_graph_cycles_at(result, lane, id);
    assert_int_equal(by_kind, result->lanes[lane].cycles);
    assert_int_equal(by_place, result->lanes[lane].cycles);
    /* These flows mispredict so often that all paths soon merge. A seam is a path that got lost. */
    assert_int_equal(result->lanes[lane].by_kind[LP_EDGE_SEAM], 0);
}

static void assert_igraph_agrees(const lp_test_flows *flows, const lp_scenario *scenario,
                                 uint64_t seed)
{
    lp_explicit *graph = lp_explicit_new(0, LP_MAX_EXPLICIT_UOPS);
    lp_graph_sink sink = lp_explicit_sink(graph);
    lp_graph_result *result =
        run_graph(flows, scenario, 1, (lp_graph_options){.sink = &sink}, BATCH);
    assert_int_equal(assert_longest_paths(graph, seed), result->lanes[0].cycles);
    assert_sums(result, 0);
    lp_graph_result_free(result);
    lp_explicit_free(graph);
}

/* On any machine, no edge is missing from the walk. test_oracle.c checks the weights. */
static void every_vertex_has_the_time_of_igraphs_longest_path(LP_UNUSED_STATE)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        lp_test_flows flows = random_flows(seed, seed % 10 ? 3000 : 16000);
        lp_scenario scenario = random_scenario(seed);
        assert_igraph_agrees(&flows, &scenario, seed);
        lp_where_free(scenario.where);
        lp_test_flows_free(&flows);
    }
}

static void assert_same_as_scalar(uint64_t seed, lp_graph_options options, size_t batch_size)
{
    lp_test_flows flows = random_flows(seed, FLOWS);
    lp_scenario *lanes = random_lanes(seed, FEW_LANES);
    lp_graph_options plain = {.simd = "scalar", .quick = options.quick};
    lp_graph_result *expected = run_graph(&flows, lanes, FEW_LANES, plain, BATCH);
    lp_graph_result *actual = run_graph(&flows, lanes, FEW_LANES, options, batch_size);
    for (size_t lane = 0; lane < FEW_LANES; lane++) assert_same_lane(expected, lane, actual, lane);
    lp_graph_result_free(expected);
    lp_graph_result_free(actual);
    free_lanes(lanes, FEW_LANES);
    lp_test_flows_free(&flows);
}

static void a_vector_kernel_equals_the_scalar_one(void **state)
{
    const char *name = *state;
    const lp_kernel *kernel;
    lp_error err;
    if (lp_kernel_choose(name, &kernel, &err) != LP_OK) skip();
    assert_same_as_scalar(100 + kernel->width, (lp_graph_options){.simd = name}, BATCH);
    assert_same_as_scalar(120 + kernel->width, (lp_graph_options){.simd = name, .quick = true},
                          BATCH);
}

static void quick_gives_the_same_cycles_and_no_path(LP_UNUSED_STATE)
{
    lp_test_flows flows = random_flows(150, FLOWS);
    lp_scenario *lanes = random_lanes(150, FEW_LANES);
    lp_graph_result *traced = run_graph(&flows, lanes, FEW_LANES, (lp_graph_options){0}, BATCH);
    lp_graph_result *quick =
        run_graph(&flows, lanes, FEW_LANES, (lp_graph_options){.quick = true}, BATCH);
    assert_true(traced->traced && !quick->traced);
    for (size_t lane = 0; lane < FEW_LANES; lane++)
        assert_int_equal(quick->lanes[lane].cycles, traced->lanes[lane].cycles);
    lp_graph_result_free(traced);
    lp_graph_result_free(quick);
    free_lanes(lanes, FEW_LANES);
    lp_test_flows_free(&flows);
}

static void batch_sizes_and_threads_change_nothing(LP_UNUSED_STATE)
{
    assert_same_as_scalar(200, (lp_graph_options){.threads = 1}, 1);
    assert_same_as_scalar(201, (lp_graph_options){.threads = 3}, 777);
    assert_same_as_scalar(202, (lp_graph_options){.threads = 2}, FLOWS);
}

static void a_lane_among_256_equals_that_lane_alone(LP_UNUSED_STATE)
{
    lp_test_flows flows = random_flows(300, FLOWS);
    lp_scenario *lanes = random_lanes(300, MANY_LANES);
    lp_graph_result *all = run_graph(&flows, lanes, MANY_LANES, (lp_graph_options){0}, BATCH);
    uint64_t wrong_path_misses = 0;
    for (size_t lane = 0; lane < MANY_LANES; lane++) {
        assert_sums(all, lane);
        wrong_path_misses += all->lanes[lane].wrong_path_misses;
        if (lane % 5) continue;
        lp_graph_result *alone = run_graph(&flows, &lanes[lane], 1, (lp_graph_options){0}, BATCH);
        assert_same_lane(all, lane, alone, 0);
        lp_graph_result_free(alone);
    }
    assert_true(wrong_path_misses > MANY_LANES);
    lp_graph_result_free(all);
    free_lanes(lanes, MANY_LANES);
    lp_test_flows_free(&flows);
}

/* A slow neighbour makes the whole group rebase, at moments that the lane alone never would. */
static void rebasing_changes_nothing(LP_UNUSED_STATE)
{
    enum { LANES = 8 };
    lp_test_flows flows = random_flows(400, FLOWS);
    lp_scenario *lanes = random_lanes(400, LANES);
    for (size_t i = 0; i < LANES; i++)
        lanes[i].machine.core_micro_fusion = lanes[i].machine.core_macro_fusion =
            lanes[i].machine.core_move_elimination = true;
    lanes[0].edits = 0;
    lanes[0].machine.dram_latency = 100000;
    lanes[0].machine.core_rob = 16;
    lp_graph_result *all = run_graph(&flows, lanes, LANES, (lp_graph_options){0}, BATCH);
    assert_true(all->lanes[0].cycles > 2 * (uint64_t)LP_REBASE_CYCLES);
    for (size_t lane = 0; lane < LANES; lane++) {
        lp_graph_result *alone = run_graph(&flows, &lanes[lane], 1, (lp_graph_options){0}, BATCH);
        assert_same_lane(all, lane, alone, 0);
        assert_sums(all, lane);
        lp_graph_result_free(alone);
    }
    assert_igraph_agrees(&flows, &lanes[0], 400);
    lp_graph_result_free(all);
    free_lanes(lanes, LANES);
    lp_test_flows_free(&flows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_vertex_has_the_time_of_igraphs_longest_path),
        {"avx2_equals_scalar", a_vector_kernel_equals_the_scalar_one, NULL, NULL, "avx2"},
        {"avx512_equals_scalar", a_vector_kernel_equals_the_scalar_one, NULL, NULL, "avx512"},
        {"neon_equals_scalar", a_vector_kernel_equals_the_scalar_one, NULL, NULL, "neon"},
        cmocka_unit_test(quick_gives_the_same_cycles_and_no_path),
        cmocka_unit_test(batch_sizes_and_threads_change_nothing),
        cmocka_unit_test(a_lane_among_256_equals_that_lane_alone),
        cmocka_unit_test(rebasing_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
