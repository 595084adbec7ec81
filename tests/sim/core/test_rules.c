/* The rules of docs/model.md on a few instructions each, with the cycles worked out by hand. */
#include "base/text.h"
#include "tests/sim/core/simulate.h"

enum { DATA = 0x100000, FAR = 1 << 20, WRONG = LP_FLOW_WRONG_PATH };
/* On the scripted core, what is fetched in cycle 0 dispatches in 5 and can issue in 6. */
enum { DEPTH = 5, FIRST_ISSUE = DEPTH + 1, COMMIT = 1, PENALTY = 10 };
enum { DIVIDE = 20, HIT = 4, MISS = HIT + 10 + 30 + 100 };
/* A slow branch completes in RESOLVED, and the right path can issue in RESUMED. */
enum { RESOLVED = FIRST_ISSUE + DIVIDE + 1, RESUMED = RESOLVED + PENALTY + FIRST_ISSUE };

static lp_test_flows slow_misprediction(void)
{
    lp_test_flows flows = lp_test_flows_new();
    lp_test_append(&flows, 0, LP_OP_INT_DIV, 1, 0, 0);
    lp_test_append(&flows, LP_FLOW_MISPREDICTED, LP_OP_BRANCH, 0, 1, 0);
    return flows;
}

static uint64_t cycles_with(const lp_test_flows *flows, lp_scenario scenario, lp_edit edit)
{
    scenario.edits |= 1U << edit;
    return lp_test_simulated_cycles(flows, &scenario);
}

static void a_wrong_path_load_prefetches_for_the_right_path(LP_UNUSED_STATE)
{
    lp_scenario core = lp_test_scripted_core();
    lp_test_flows flows = slow_misprediction();
    lp_test_append(&flows, WRONG, LP_OP_LOAD, 2, 0, DATA);
    lp_test_append(&flows, 0, LP_OP_LOAD, 2, 0, DATA);
    assert_int_equal(lp_test_simulated_cycles(&flows, &core), FIRST_ISSUE + MISS + COMMIT);
    assert_int_equal(cycles_with(&flows, core, LP_EDIT_NO_WRONG_PATH), RESUMED + MISS + COMMIT);
    assert_int_equal(cycles_with(&flows, core, LP_EDIT_IDEAL_MEMORY), RESUMED + HIT + COMMIT);
    lp_test_flows_free(&flows);
}

static void a_wrong_path_miss_keeps_its_mshr_after_the_squash(LP_UNUSED_STATE)
{
    lp_scenario core = lp_test_scripted_core();
    core.machine.l1d_mshrs = 1;
    core.machine.wp_throttle_limit = 0;
    lp_test_flows flows = slow_misprediction();
    lp_test_append(&flows, WRONG, LP_OP_LOAD, 2, 0, DATA + FAR);
    lp_test_append(&flows, 0, LP_OP_LOAD, 2, 0, DATA);
    assert_int_equal(lp_test_simulated_cycles(&flows, &core), FIRST_ISSUE + 2 * MISS + COMMIT);
    assert_int_equal(cycles_with(&flows, core, LP_EDIT_WP_THROTTLE), RESUMED + MISS + COMMIT);
    assert_int_equal(cycles_with(&flows, core, LP_EDIT_IDEAL_BRANCH), FIRST_ISSUE + MISS + COMMIT);
    lp_test_flows_free(&flows);
}

static void recovery_takes_longer_the_more_is_squashed(LP_UNUSED_STATE)
{
    enum { SQUASHED = 100, SQUASH_WIDTH = 2 };
    lp_scenario core = lp_test_scripted_core();
    core.machine.core_squash_width = SQUASH_WIDTH;
    lp_test_flows flows = slow_misprediction();
    for (int i = 0; i < SQUASHED; i++) lp_test_append(&flows, WRONG, LP_OP_INT_ALU, 2, 0, 0);
    lp_test_append(&flows, 0, LP_OP_INT_ALU, 2, 0, 0);
    lp_sim_counters counters = lp_test_simulate(&flows, &core);
    assert_int_equal(counters.squashed_slots, SQUASHED);
    assert_int_equal(counters.cycles, RESOLVED + SQUASHED / SQUASH_WIDTH + 1 + 1 + COMMIT);
    lp_test_flows_free(&flows);
}

static void a_load_that_passes_its_store_is_squashed_and_then_forwarded_to(LP_UNUSED_STATE)
{
    lp_scenario core = lp_test_scripted_core();
    lp_test_flows flows = lp_test_flows_new();
    lp_test_append(&flows, 0, LP_OP_INT_DIV, 1, 0, 0);
    lp_test_append(&flows, 0, LP_OP_STORE, 0, 1, DATA);
    lp_test_append(&flows, 0, LP_OP_LOAD, 2, 0, DATA);
    lp_sim_counters counters = lp_test_simulate(&flows, &core);
    assert_int_equal(counters.memory_order_squashes, 1);
    assert_int_equal(counters.forwarded_loads, 1);
    assert_int_equal(counters.cycles, RESUMED + core.machine.core_forward_latency + COMMIT);
    lp_test_flows_free(&flows);
}

static lp_test_flows two_misses(uint64_t distance, lp_reg link)
{
    lp_test_flows flows = lp_test_flows_new();
    lp_test_append(&flows, 0, LP_OP_LOAD, 1, 0, DATA);
    lp_test_append(&flows, 0, LP_OP_LOAD, 2, link, DATA + distance);
    return flows;
}

static void edits_shorten_a_chain_of_two_misses(LP_UNUSED_STATE)
{
    lp_scenario core = lp_test_scripted_core();
    core.machine.faster_by = 0.5;
    lp_test_flows flows = two_misses(FAR, 1);
    assert_int_equal(lp_test_simulated_cycles(&flows, &core), FIRST_ISSUE + 2 * MISS + COMMIT);
    assert_int_equal(cycles_with(&flows, core, LP_EDIT_VALUE_PREDICT), FIRST_ISSUE + MISS + COMMIT);
    assert_int_equal(cycles_with(&flows, core, LP_EDIT_FASTER), FIRST_ISSUE + MISS + COMMIT);
    core.scaled_edges = UINT64_C(1) << LP_EDGE_DRAM;
    core.edge_scale[LP_EDGE_DRAM] = 0.25;
    assert_int_equal(lp_test_simulated_cycles(&flows, &core),
                     FIRST_ISSUE + 2 * (MISS - 75) + COMMIT);
    lp_test_flows_free(&flows);
}

static void a_bank_opens_one_row_at_a_time(LP_UNUSED_STATE)
{
    enum { ROW_CYCLE = 45, SAVING = 30 };
    lp_scenario core = lp_test_scripted_core();
    core.machine.dram_banks = 1;
    core.machine.dram_row_cycle = ROW_CYCLE;
    core.machine.dram_row_hit_saving = SAVING;
    lp_test_flows conflict = two_misses(FAR, 0), same_row = two_misses(LP_LINE_BYTES, 1);
    assert_int_equal(lp_test_simulated_cycles(&conflict, &core),
                     FIRST_ISSUE + ROW_CYCLE + MISS + COMMIT);
    assert_int_equal(lp_test_simulated_cycles(&same_row, &core),
                     FIRST_ISSUE + 2 * MISS - SAVING + COMMIT);
    lp_test_flows_free(&conflict);
    lp_test_flows_free(&same_row);
}

static void a_core_that_commits_nothing_stops_and_shows_its_state(LP_UNUSED_STATE)
{
    lp_scenario core = lp_test_scripted_core();
    lp_test_flows flows = two_misses(FAR, 1);
    lp_source *source = lp_test_source(&flows, 10);
    lp_sim_counters counters;
    lp_error err;
    assert_int_equal(
        lp_simulate_source(source, &core, &(lp_sim_options){.stuck_cycles = 100}, &counters, &err),
        LP_BAD_INPUT);
    assert_contains(err.message, "committed nothing from cycle 0");
    assert_contains(err.message, "ROB 2/256");
    assert_contains(err.message, "0x1000 load: completes in cycle 150");
    assert_contains(err.message, "0x1004 load: 1 of 1 micro-ops not issued");
    lp_source_close(source);
    lp_test_flows_free(&flows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_path_load_prefetches_for_the_right_path),
        cmocka_unit_test(a_wrong_path_miss_keeps_its_mshr_after_the_squash),
        cmocka_unit_test(recovery_takes_longer_the_more_is_squashed),
        cmocka_unit_test(a_load_that_passes_its_store_is_squashed_and_then_forwarded_to),
        cmocka_unit_test(edits_shorten_a_chain_of_two_misses),
        cmocka_unit_test(a_bank_opens_one_row_at_a_time),
        cmocka_unit_test(a_core_that_commits_nothing_stops_and_shows_its_state)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
