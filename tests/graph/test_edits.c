/* add.KIND, `from` and the gate at fetch, on loops whose cycles follow from arithmetic. */
#include "scenarios/edits.h"
#include "scenarios/where.h"
#include "tests/graph/loop.h"
#include "tests/graph/run.h"
#include <math.h>
#include <string.h>

enum { ITERATIONS = 400 };

/* A multiply takes 3 cycles, a hit 4, a forward 5, and L2, the LLC and DRAM 10, 30 and 100 more. */
#define TWO_STEPS "int_mul 1<2; int_alu 2<1"
#define THROUGH_MEMORY "store @1; store_data <1 fused; load 1< @1"
#define MISPREDICTS "branch.predictor=recorded;"

static const struct {
    const char *body, *keys;
    double cycles;
} loops[] = {
    {TWO_STEPS, "add.int_mul=4", 3 + 4 + 1},
    {TWO_STEPS, "add.int_mul=4; scale.int_mul=2", 6 + 4 + 1},
    {TWO_STEPS, "add.int_alu=6; where=" FIRST_HALF, 4 + 6 / 2.},
    {TWO_STEPS, "add.data=2", 4 + 2 * 2},
    {TWO_STEPS, "add.data=100; from=class:int_mul", 4 + 100},
    {TWO_STEPS, "add.data=7; where=op:int_mul", 4 + 7},
    {TWO_STEPS, "add.data=7; from=op:int_mul; where=op:int_mul", 4},
    {TWO_STEPS, "remove=data; from=class:int_alu", 1},
    {TWO_STEPS "; int_div 3<; int_alu 4<3,2", "remove=data; from=class:int_div; latency.int_div=2",
     4},
    {"int_div", "add.divider=5", 20 + 5},
    {"load 1<1 @1", "add.l1d=3", 4 + 3},
    {"load 1<1 @1", "add.l2=3; add.dram=50", 4},
    {"load 1<1 @+64", "add.dram=50", 144 + 50},
    {"load 1<1 @1; load 1<1 @66", "tlb.dtlb=1; tlb.stlb_latency=20; add.tlb=6", 2 * (4 + 20 + 6)},
    {THROUGH_MEMORY, "add.store_forward=3", 1 + 5 + 3},
    {THROUGH_MEMORY, "add.l1d=3", 1 + 5},
    {THROUGH_MEMORY, "scale.store_forward=0.4; from=" FIRST_HALF, 1 + (2 + 5) / 2.},
    {THROUGH_MEMORY, "add.store_forward=3; from=class:load", 1 + 5},
    {THROUGH_MEMORY "; int_mul 2<2", "remove=store_forward; from=class:store; where=class:load", 3},
    /* Decode takes 5 cycles, the branch 2 from its dispatch, and the penalty 10. */
    {"branch mispredicted", MISPREDICTS "add.mispredict=9", 17 + 9},
    {"branch mispredicted", MISPREDICTS "add.decode=4", 17 + 4},
    {"branch mispredicted", MISPREDICTS "add.recovery=20", 2 + 20},
};

static lp_scenario scenario_of(const char *keys)
{
    lp_scenario ideal = {.name = "ideal", .machine = lp_test_ideal_machine(LP_CORE_OOO)}, scenario;
    ideal.machine.l1i_model = LP_MODEL_STATISTICAL, ideal.machine.l1i_hit_rate = 1;
    lp_error err;
    assert_ok(scenario_with(&ideal, keys, &scenario, &err), &err);
    return scenario;
}

static void each_edit_takes_the_cycles_that_arithmetic_gives(LP_UNUSED_STATE)
{
    for (size_t i = 0; i < LP_COUNT_OF(loops); i++) {
        lp_scenario scenario = scenario_of(loops[i].keys);
        uint64_t (*const timers[])(const lp_test_flows *,
                                   const lp_scenario *) = {graph_cycles, simulated_cycles, NULL};
        lp_test_flows few = loop_flows(loops[i].body, ITERATIONS, false),
                      more = loop_flows(loops[i].body, 2 * ITERATIONS, false);
        for (size_t t = 0; t < LP_COUNT_OF(timers); t++) {
            uint64_t added = timers[t] ? timers[t](&more, &scenario) - timers[t](&few, &scenario)
                                       : run_in_order(&more, &scenario).cycles -
                                             run_in_order(&few, &scenario).cycles;
            if (fabs((double)added / ITERATIONS / loops[i].cycles - 1) > 0.01)
                fail_msg("%s, timer %zu: %.2f cycles, not %.2f", loops[i].keys, t,
                         (double)added / ITERATIONS, loops[i].cycles);
        }
        lp_test_flows_free(&few);
        lp_test_flows_free(&more);
        lp_scenario_release(&scenario);
    }
}

static void added_cycles_are_blamed_on_their_kind(LP_UNUSED_STATE)
{
    lp_test_flows flows = loop_flows(TWO_STEPS, ITERATIONS, false);
    lp_scenario scenario = scenario_of("add.data=9; from=class:int_mul");
    const lp_lane_result results[] = {run_lane(&flows, &scenario), run_in_order(&flows, &scenario)};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(results[i].by_kind[LP_EDGE_DATA], 9 * ITERATIONS);
        assert_int_equal(results[i].by_kind[LP_EDGE_SEAM], 0);
    }
    assert_int_equal(results[0].edges_from_sources, ITERATIONS);
    lp_scenario_release(&scenario);
    lp_test_flows_free(&flows);
}

/* A fetch gate that lets nothing past leaves the wrong path unfetched, and one at dispatch does
 * not. */
static void a_gate_at_fetch_keeps_a_wrong_path_from_its_lines(LP_UNUSED_STATE)
{
    lp_test_flows flows =
        loop_flows("int_div 1<1; branch <1 mispredicted; nop far wrong *4", ITERATIONS, false);
    lp_scenario gated =
        scenario_of(MISPREDICTS "edit=wp_throttle; wp_throttle.stage=fetch; wp_throttle.limit=3");
    assert_int_equal(run_in_order(&flows, &gated).wrong_path_slots, 3 * ITERATIONS);
    assert_near((double)run_in_order(&flows, &gated).cycles /
                    (double)simulated_cycles(&flows, &gated),
                1, 0.002);
    lp_scenario_release(&gated);
    lp_test_flows_free(&flows);
}

static lp_scenario random_edits(uint64_t seed)
{
    static const char *const edits[] = {
        "add.data=3",
        "add.data=40; from=class:load",
        "remove=data; from=class:int_*; where=class:load",
        "add.store_forward=9; add.data=1; from=pc:0x400?[0-7]*",
        "remove=store_forward; from=pc:0x400?[0-7]*",
        "add.l2=7; add.dram=30; add.tlb=5; add.icache=3; where=pc:0x400?[0-7]*",
        "edit=wp_throttle; wp_throttle.stage=fetch; wp_throttle.gate=confidence; "
        "wp_throttle.limit=5",
        "edit=wp_throttle; wp_throttle.stage=fetch; wp_throttle.gate=occupancy; "
        "wp_throttle.occupancy=10%"};
    lp_scenario machine = random_scenario(seed), scenario;
    lp_where_free(machine.where);
    machine.where = NULL;
    machine.edits = 0;
    lp_error err;
    assert_ok(scenario_with(&machine, edits[seed % LP_COUNT_OF(edits)], &scenario, &err), &err);
    return scenario;
}

static void on_random_programs_they_agree_and_lanes_stay_independent(LP_UNUSED_STATE)
{
    enum { LANES = 16 };
    lp_test_flows flows = random_flows(5, 4000);
    lp_scenario lanes[LANES];
    for (uint64_t i = 0; i < LANES; i++) lanes[i] = random_edits(i);
    lp_graph_result *together = run_graph(&flows, lanes, LANES, (lp_graph_options){0}, 1000);
    for (size_t i = 0; i < LANES; i++) {
        assert_int_equal(together->lanes[i].cycles, graph_cycles(&flows, &lanes[i]));
        assert_near((double)run_in_order(&flows, &lanes[i]).cycles /
                        (double)simulated_cycles(&flows, &lanes[i]),
                    1, 0.02);
    }
    for (size_t i = 0; i < LANES; i++) lp_scenario_release(&lanes[i]);
    lp_graph_result_free(together);
    lp_test_flows_free(&flows);
}

static void an_edit_that_cannot_be_made_is_refused(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"add.rob=1", "no latency to add to"},
        {"add.data=-1", "whole number of cycles"},
        {"add.data=0.5", "whole number of cycles"},
        {"scale.dram=0.5; from=class:load", "dram edges have no source"},
        {"edit=ideal_branch; from=class:load", "ideal_branch has no source"},
        {"from=class:load", "there is none"},
        {"edit=fuse; where=class:load", "fuse needs from"},
        {"edit=replace", "replace needs a where"},
        {"add.data=1; where=class:lod", "load"},
        {"add.data=1; where=level:l4", "level"},
        {"add.data=1; where=critical:10", "critical:10%"}};
    const lp_scenario ideal = {.machine = lp_test_ideal_machine(LP_CORE_OOO)};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_scenario scenario;
        lp_error err;
        assert_int_equal(scenario_with(&ideal, cases[i][0], &scenario, &err), LP_BAD_INPUT);
        assert_contains(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_edit_takes_the_cycles_that_arithmetic_gives),
        cmocka_unit_test(added_cycles_are_blamed_on_their_kind),
        cmocka_unit_test(a_gate_at_fetch_keeps_a_wrong_path_from_its_lines),
        cmocka_unit_test(on_random_programs_they_agree_and_lanes_stay_independent),
        cmocka_unit_test(an_edit_that_cannot_be_made_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
