#include "tests/costs/helpers.h"
#include <string.h>

enum { LENGTH = 40000 };

/* What only the replay tells. */
static const unsigned hints = LP_COST_RECENT | 3U << LP_COST_THRASH_SHIFT;

static uint8_t cost_of(lp_access_outcome outcome, bool is_fetch, size_t cause, uint64_t *digest)
{
    for (size_t i = 0; i < outcome.traffic_count; i++)
        *digest += digest_of(&outcome.traffic[i], is_fetch, cause);
    return outcome.level | (outcome.tlb_miss ? LP_COST_TLB_MISS : 0) |
           (outcome.page_walk ? LP_COST_PAGE_WALK : 0) |
           (outcome.traffic_count ? LP_COST_TRAFFIC : 0);
}

static void assert_replay_equals_hierarchy(const lp_test_flows *flows, lp_machine machine)
{
    replayed all = replay_machine(flows, machine);
    lp_hierarchy *hierarchy = hierarchy_of(machine);
    const lp_batch *batch = &flows->flows;
    uint64_t digest = 0, last_pc = 0;
    for (size_t flow = 0, index = 0; flow < batch->count; flow++) {
        const lp_instruction *instruction = lp_code_at(flows->code, batch->instructions[flow]);
        lp_access access = {LP_ACCESS_FETCH, false, instruction->pc, instruction->pc, flow};
        uint8_t cost = 0;
        if (lp_starts_block(access.pc, last_pc,
                            flow == 0 || batch->flags[flow - 1] & LP_FLOW_TAKEN))
            cost = cost_of(lp_hierarchy_access(hierarchy, &access), true, flow, &digest);
        assert_int_equal(all.fetches[flow] & ~hints, cost);
        last_pc = access.pc;
        for (unsigned i = 0; i < instruction->access_count; i++, index++) {
            access.kind =
                instruction->uops[i].op_class == LP_OP_LOAD ? LP_ACCESS_LOAD : LP_ACCESS_STORE;
            access.address = batch->addresses[index];
            cost = cost_of(lp_hierarchy_access(hierarchy, &access), false, index, &digest);
            assert_int_equal(all.accesses[index] & ~hints, cost);
        }
    }
    assert_int_equal(all.traffic_digest, digest);
    lp_cost_counts counts = all.counts;
    lp_hierarchy_counts(hierarchy, &counts);
    assert_memory_equal(&counts, &all.counts, sizeof counts);
    lp_hierarchy_free(hierarchy);
}

static void the_replay_and_the_simulators_hierarchy_agree_on_every_access(LP_UNUSED_STATE)
{
    lp_test_flows flows = random_program(1, LENGTH, false);
    assert_replay_equals_hierarchy(&flows, MACHINE("tlb.stlb=64", "tlb.dtlb=8", "tlb.itlb=2"));
    assert_replay_equals_hierarchy(&flows, MACHINE("l1d.prefetcher=stride", "l2.prefetcher=stride",
                                                   "l1i.prefetcher=next_line",
                                                   "llc.prefetcher=next_line", "l2.ways=5"));
    assert_replay_equals_hierarchy(&flows, MACHINE("l2.size=0", "l1i.size=0", "tlb.stlb=0"));
    assert_replay_equals_hierarchy(&flows, MACHINE("l2.model=statistical", "l2.hit_rate=50%",
                                                   "l1i.model=statistical", "l1i.hit_rate=80%"));
    lp_test_flows_free(&flows);
}

enum { BASELINE, BIGGER_ROB, BIGGER_L2, OTHER_PREDICTOR, IDEAL, NO_PATH, VALUES, LANES };

static void make_lanes(lp_scenario lanes[LANES])
{
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] =
            (lp_scenario){.machine = MACHINE("branch.predictor=gshare", "l1d.prefetcher=stride")};
    lanes[BIGGER_ROB].machine.core_rob *= 2;
    lanes[BIGGER_L2].machine.l2_size *= 2;
    strcpy(lanes[OTHER_PREDICTOR].machine.branch_predictor.name, "tage_sc_l");
    lanes[IDEAL].edits = 1 << LP_EDIT_IDEAL_BRANCH;
    lanes[NO_PATH].edits = 1 << LP_EDIT_NO_WRONG_PATH;
    lanes[VALUES].edits = 1 << LP_EDIT_VALUE_PREDICT;
    lanes[VALUES].machine.value_predict_share = 0.5;
}

static void a_lane_among_others_equals_that_lane_alone_in_batches_of_any_size(LP_UNUSED_STATE)
{
    lp_test_flows flows = random_program(2, LENGTH / 4, true);
    lp_scenario lanes[LANES];
    make_lanes(lanes);
    for (size_t lane = 0; lane < LANES; lane++) {
        replayed alone = replay_lane(&flows, &lanes[lane], 1, 0, LENGTH);
        replayed among = replay_lane(&flows, lanes, LANES, lane, 1 + 37 * lane);
        assert_same_costs(&flows, &alone, &among);
    }
    lp_test_flows_free(&flows);
}

static void lanes_share_the_models_that_they_have_in_common(LP_UNUSED_STATE)
{
    lp_test_flows flows = random_program(3, 100, true);
    lp_scenario lanes[LANES];
    make_lanes(lanes);
    lp_source *source = lp_test_source(&flows, 100);
    lp_replay *replay;
    lp_error err;
    assert_ok(lp_replay_new(lp_test_keep(lp_models_compile(lanes, LANES, &source->facts)), LANES,
                            source, &replay, &err),
              &err);
    lp_replay_result *result = lp_replay_result_new(replay);
    lp_replay_run(replay, &flows.flows, result);

    lp_lane_costs baseline = lp_replay_costs(result, BASELINE);
    assert_ptr_equal(lp_replay_costs(result, BIGGER_ROB).accesses, baseline.accesses);
    assert_ptr_equal(lp_replay_costs(result, BIGGER_L2).branches, baseline.branches);
    assert_ptr_not_equal(lp_replay_costs(result, BIGGER_L2).accesses, baseline.accesses);
    assert_ptr_equal(lp_replay_costs(result, IDEAL).accesses,
                     lp_replay_costs(result, NO_PATH).accesses);
    assert_null(baseline.values);
    for (uint32_t lane = BIGGER_ROB; lane < LANES; lane++)
        assert_int_equal(lp_replay_model_set(replay, lane), lane - 1);

    /* A warm-up between two windows trains, and leaves the counts as they were. */
    const lp_cost_counts before = lp_replay_counts(replay, VALUES);
    assert_true(before.caches[LP_L1D].misses > 0);
    flows.flows.warmup = true;
    lp_replay_run(replay, &flows.flows, result);
    const lp_cost_counts after = lp_replay_counts(replay, VALUES);
    assert_memory_equal(&after, &before, sizeof before);

    lp_replay_free(replay);
    lp_replay_result_free(result);
    lp_source_close(source);
    lp_test_flows_free(&flows);
}

static void wrong_paths_reach_the_correct_path_only_by_displacing_lines(LP_UNUSED_STATE)
{
    lp_test_flows with = random_program(4, LENGTH, true),
                  without = random_program(4, LENGTH, false);
    lp_cost_counts clean = replay_machine(&without, MACHINE("branch.predictor=gshare")).counts;
    replayed polluted = replay_machine(&with, MACHINE("branch.predictor=gshare"));
    for (size_t flow = 0; flow < with.flows.count; flow++)
        if (with.flows.flags[flow] & LP_FLOW_WRONG_PATH) with.flows.flags[flow] &= ~LP_FLOW_ISSUED;
    lp_cost_counts looked_up =
        replay_machine(&with, MACHINE("branch.predictor=gshare", "wrong_path.fill_depth=0")).counts;
    assert_memory_equal(&looked_up, &clean, sizeof clean);

    assert_true(polluted.counts.caches[LP_L1D].misses > clean.caches[LP_L1D].misses);
    assert_int_equal(polluted.counts.caches[LP_L1D].accesses, clean.caches[LP_L1D].accesses);
    for (size_t flow = 0; flow < with.flows.count; flow++) {
        /* The program wraps round after its last branch, which no predictor expects. */
        bool goes_elsewhere = with.flows.instructions[flow] == with.code->count - 1 &&
                              with.flows.flags[flow] & LP_FLOW_TAKEN;
        assert_int_equal((polluted.branches[flow] & LP_COST_PATH_RECORDED) != 0,
                         polluted.branches[flow] & LP_COST_MISPREDICTED && !goes_elsewhere);
    }
    lp_test_flows_free(&with);
    lp_test_flows_free(&without);
}

static void a_wrong_paths_line_takes_a_way_and_never_hits(LP_UNUSED_STATE)
{
    enum { KEPT = 0x10000, WRONG = 0x20000 };
    lp_test_flows flows = lp_test_flows_new();
    uint32_t load_id = lp_test_declare(&flows, 0x1000, LP_OP_LOAD, 1, 0, 0);
    uint32_t branch = lp_test_declare(&flows, 0x1004, LP_OP_BRANCH, 0, 0, 0);
    lp_test_execute(&flows, load_id, 0, KEPT);
    lp_test_execute(&flows, branch, LP_FLOW_MISPREDICTED, 0x1008);
    lp_test_execute(&flows, load_id, LP_FLOW_WRONG_PATH, KEPT);
    lp_test_execute(&flows, load_id, LP_FLOW_WRONG_PATH | LP_FLOW_ISSUED, WRONG);
    lp_test_execute(&flows, load_id, 0, KEPT);
    lp_test_execute(&flows, load_id, 0, WRONG);
    replayed all =
        replay_machine(&flows, MACHINE("branch.predictor=recorded", "l1d.size=64", "l1d.ways=1"));
    static const uint8_t levels[] = {LP_LEVEL_DRAM, LP_LEVEL_L1, LP_LEVEL_DRAM, LP_LEVEL_L2,
                                     LP_LEVEL_DRAM};
    for (size_t i = 0; i < LP_COUNT_OF(levels); i++)
        assert_int_equal(all.accesses[i] & LP_COST_LEVEL, levels[i]);
    assert_int_equal(all.counts.caches[LP_LLC].cold_misses, 3); /* The code's line, and the two. */
    lp_test_flows_free(&flows);
}

static void a_hit_is_recent_for_the_stated_number_of_flows(LP_UNUSED_STATE)
{
    lp_test_flows flows = lp_test_flows_new();
    uint32_t load_id = lp_test_declare(&flows, 0x1000, LP_OP_LOAD, 1, 0, 0);
    for (int i = 0; i <= LP_RECENT_FLOWS; i++) lp_test_execute(&flows, load_id, 0, 0x10000);
    lp_test_execute(&flows, load_id, 0, 0);
    replayed all = replay_machine(&flows, MACHINE(NULL));
    assert_int_equal(all.accesses[0], LP_LEVEL_DRAM | LP_COST_TLB_MISS | LP_COST_PAGE_WALK);
    assert_int_equal(all.accesses[LP_RECENT_FLOWS - 1], LP_COST_RECENT);
    assert_int_equal(all.accesses[LP_RECENT_FLOWS], 0);
    assert_int_equal(all.accesses[LP_RECENT_FLOWS + 1], 0); /* An unknown address. */
    assert_int_equal(all.counts.loads, LP_RECENT_FLOWS + 2);
    lp_test_flows_free(&flows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_replay_and_the_simulators_hierarchy_agree_on_every_access),
        cmocka_unit_test(a_lane_among_others_equals_that_lane_alone_in_batches_of_any_size),
        cmocka_unit_test(lanes_share_the_models_that_they_have_in_common),
        cmocka_unit_test(wrong_paths_reach_the_correct_path_only_by_displacing_lines),
        cmocka_unit_test(a_wrong_paths_line_takes_a_way_and_never_hits),
        cmocka_unit_test(a_hit_is_recent_for_the_stated_number_of_flows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
