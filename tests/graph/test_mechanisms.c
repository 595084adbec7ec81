/* Loops whose pace follows from one mechanism, by arithmetic. On the ideal machine L1D, L2, the LLC
 * and DRAM add 4, 10, 30 and 100 cycles, and a misprediction takes 17 in all. */
#include "tests/graph/loop.h"
#include "tests/graph/run.h"
#include <math.h>

enum { ITERATIONS = 2000 };

typedef struct {
    const char *body, *keys;
    double cycles; /* Of an iteration. */
    bool straight, needs_order_of_time;
} paced_loop;

#define FOUR_LINES "nop far; nop far; nop far; nop far"
#define FOUR_JUMPS "branch taken jumps *4", "branch.predictor=bimodal; branch.btb_bubble=5;"
#define TWO_PAGES "load @1; load @66", "tlb.dtlb=1; tlb.stlb=0; tlb.walk_latency=20;"
#define CONFLICTS \
    "core.conflict_penalty=20; core.store_drain=single; core.sq=16; l1d.size=64KiB; l1d.ways=16; " \
    "remove=store_drain"
#define DECODERS "core.uop_cache=64; core.decode_width=2;"

static const paced_loop loops[] = {
    {FOUR_LINES, "core.fetch_blocks=1", .cycles = 4},
    {FOUR_LINES, "core.fetch_blocks=2", .cycles = 2},
    {FOUR_LINES "; branch taken", "core.fetch_blocks=1; core.fetch_across_lines=on", .cycles = 1},
    {"nop *7; branch taken", "core.fetch_width=3; core.fetch_gap=2", .cycles = 3 + 2 * 2},
    /* Three instructions of the second line fill up the entry of the first, and three remain. */
    {"nop; nop far; nop *4; branch taken",
     "core.fetch_width=3; core.uop_cache_entry=4; core.fetch_gap=9", .cycles = 7 / 3.},
    {"branch taken calls *4", "branch.call_bubble=3", .cycles = 4 * (1 + 3)},
    {"nop *7; branch taken", DECODERS, .cycles = 1},
    {"nop *7; branch taken", DECODERS, .cycles = 8 / 2., true},
    {"branch mispredicted far", DECODERS "branch.predictor=recorded; core.decode_switch=9",
     .cycles = 17 + 9, true},
    {FOUR_JUMPS, .cycles = 4 * (1 + 5)},
    {FOUR_JUMPS "branch.btb_l1=64; branch.btb_l1_bubble=1", .cycles = 4 * (1 + 1)},
    {FOUR_JUMPS "branch.btb_l0=64", .cycles = 4 / 8.},
    /* Four multiplies wait for their misses, and a fifth load starts before its own is refused. */
    {"load 1< @+64; fp_mul 2<1", "core.iq=100; core.iq_fp=4%", .cycles = (1 + 144) / 5.},
    {"int_alu *8", "core.writeback_width=2", .cycles = 4, .needs_order_of_time = true},
    /* Its dispatch is followed by a cycle to issue and one to execute. */
    {"branch mispredicted", "branch.predictor=recorded; core.recovery_delay=30", .cycles = 30 + 2},
    /* The penalty is 10, and decode takes 5. */
    {"branch mispredicted",
     "branch.predictor=recorded; core.recovery_delay=30; core.serial_recovery=on",
     .cycles = 30 + 10 + 5 - 1 + 2},
    {"store @1; load @1 wide", "core.forward_fail_blocks=on", .cycles = 5 + 12},
    {"load 1<1 @1 split", "core.split_penalty=6", .cycles = 4 + 6},
    /* L1D has 16 lines of each offset. A second set is fetched again beside the first. */
    {"store @+4096%65536", CONFLICTS, .cycles = 1},
    {"store @+4096%69632", CONFLICTS, .cycles = 1 + 20},
    {"store @+2048%69632", CONFLICTS, .cycles = (1 + 1 + 20) / 2.},
    {"store @63 split", "core.split_penalty=2; core.page_split_penalty=20", .cycles = 1 + 20},
    {"load @1 split *4", "core.split_penalty=6", .cycles = 4},
    {"store @1; load 1<1 @65", "core.alias_penalty=5", .cycles = 4 + 5},
    {"store @1; load 1<1 @66", "core.alias_penalty=5", .cycles = 4},
    {"store @1 *2", "core.store_drain=single", .cycles = 2},
    {"store @1 *2", "core.store_drain=paired", .cycles = 1},
    {"store @1; store @2", "core.store_drain=paired", .cycles = 2},
    {"store @1 split", "core.store_drain=paired; core.page_split_penalty=20", .cycles = 2},
    {"store @63 split", "core.store_drain=paired; core.page_split_penalty=20", .cycles = 2 + 20},
    {"load @+64%8192", "l2.bandwidth=4", .cycles = 64 / 4.},
    {"load @+64%32768", "llc.bandwidth=2", .cycles = 64 / 2.},
    /* The walk caches leave one entry to read from L2, and in a virtual machine the host's too. */
    {TWO_PAGES "tlb.walkers=1", .cycles = 2 * (20 + 10)},
    {TWO_PAGES "tlb.walkers=2", .cycles = 20 + 10},
    {TWO_PAGES "tlb.walkers=1; tlb.host_page=4KiB", .cycles = 2 * (20 + 10 + 10)},
    /* Misses of 144 cycles reach DRAM at 0, 144, 288 and 432, and the fifth waits for the refresh.
     */
    {"load 1<1 @+64", "dram.refresh=500; dram.refresh_interval=1000", .cycles = 1000 / 4.},
    {FOUR_LINES, "core.fetch_buffer=on; core.ftq=1; l1i.latency=3", .cycles = 4 * 3},
    /* An entry is held from dispatch, through issue and execution, to commit. */
    {"int_alu", "core.rob=2; core.commit_delay=5", .cycles = (3 + 5) / 2.},
    {"store @1; store_data fused", "core.issue_width=1", .cycles = 2},
    {"store @1; store_data fused", "core.issue_width=1; core.micro_ops=whole_stores", .cycles = 1},
    {"load 2<1 @1; int_alu 1<2 fused", "core.micro_ops=whole", .cycles = 4},
    {"branch *4", "core.branch_chain=on", .cycles = 4},
    {"store @+64", "core.sq=1; core.posted_stores=on", .cycles = 1 + 3},
    /* The multiply finds its cycle taken by the additions that were issued after it. */
    {"int_mul 1<1; int_alu 2<2 *4", "core.writeback_width=1", .cycles = 5,
     .needs_order_of_time = true},
    /* The load is in the block of the store, whose address is late, and so waits for it. */
    {"int_mul 2<1; store <2 @1; load 1< @1 beside", "core.store_sets=16", .cycles = 3 + 1 + 4,
     .needs_order_of_time = true},
    {"int_mul 2<1; store <2 @1; load 1< @1 beside", "core.store_sets=8", .cycles = 1},
    /* Each line is read and written back, at 8 cycles a time. */
    {"load 1< @+64", "dram.banks=1; dram.column_cycle=20", .cycles = 20},
    {"store @+64", "dram.bandwidth=8; dram.turnaround=160", .cycles = 8 + 8 + 160 / 16.},
};

static uint64_t ordered_cycles(const lp_test_flows *flows, const lp_scenario *scenario)
{
    return run_in_order(flows, scenario).cycles;
}

static void assert_paces(uint64_t (*cycles_of)(const lp_test_flows *, const lp_scenario *))
{
    lp_scenario ideal = {.name = "ideal", .machine = lp_test_ideal_machine(LP_CORE_OOO)};
    ideal.machine.l1i_model = LP_MODEL_STATISTICAL;
    ideal.machine.l1i_hit_rate = 1;
    for (const paced_loop *loop = loops; loop < loops + LP_COUNT_OF(loops); loop++) {
        if (loop->needs_order_of_time && cycles_of == graph_cycles) continue;
        lp_scenario scenario;
        lp_error err;
        assert_ok(scenario_with(&ideal, loop->keys, &scenario, &err), &err);
        lp_test_flows once = loop_flows(loop->body, ITERATIONS, loop->straight),
                      twice = loop_flows(loop->body, 2 * ITERATIONS, loop->straight);
        double pace =
            (double)(cycles_of(&twice, &scenario) - cycles_of(&once, &scenario)) / ITERATIONS;
        if (fabs(pace / loop->cycles - 1) > 0.01)
            fail_msg("%s, with %s: %.2f cycles and not %.2f", loop->body, loop->keys, pace,
                     loop->cycles);
        lp_test_flows_free(&once);
        lp_test_flows_free(&twice);
        lp_scenario_release(&scenario);
    }
}

static void the_graph_keeps_each_pace(LP_UNUSED_STATE)
{
    assert_paces(graph_cycles);
}

static void a_lane_in_order_of_time_keeps_each_pace(LP_UNUSED_STATE)
{
    assert_paces(ordered_cycles);
}

static void the_simulator_keeps_each_pace(LP_UNUSED_STATE)
{
    assert_paces(simulated_cycles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_graph_keeps_each_pace),
                                       cmocka_unit_test(a_lane_in_order_of_time_keeps_each_pace),
                                       cmocka_unit_test(the_simulator_keeps_each_pace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
