/* The edits and selectors that rewrite the flows, on loops whose cycles follow from arithmetic. */
#include "engine/answers.h"
#include "engine/rewrite/rewrite.h"
#include "sim/core/simulator.h"
#include "tests/graph/loop.h"
#include "tests/support/kernels.h"
#include "tests/support/test.h"
#include <math.h>

enum { ITERATIONS = 600 };

/* A multiply takes 3 cycles, a hit 4, and a load from DRAM 144. */
#define TWO_STEPS "int_mul 1<2; int_alu 2<1"
#define FUSED "edit=fuse; from=op:int_mul; where=op:int_alu"
#define FAR_AND_NEAR "load 1<1 @+64; load 1<1 @1"
#define BODY "int_mul 1<2; int_mul 3<1; int_mul 4<3; "
#define REPLACED "edit=replace; where=op:int_mul; replace.latency=20;"

static const struct {
    const char *body, *keys;
    double cycles;
} loops[] = {
    {TWO_STEPS, FUSED, 3},
    {"int_mul 1<2; nop; int_alu 2<1", FUSED, 3 + 1},
    {"int_alu 1<2; load 2<1 @1", "edit=fuse; from=op:int_alu; where=op:load", 4},
    {"load 1<2 @1; int_alu 2<1", "edit=fuse; from=op:load; where=op:int_alu", 4},
    {"load 1<2 @1; int_mul 2<1", "edit=fuse; from=op:load; where=op:int_mul", 4 + 3},
    {"int_alu 1<; int_alu 2<; nop *2", "core.width=1; edit=fuse; from=op:int_alu; where=op:int_alu",
     3},
    /* A prefetch starts with the load beside it, so 1 + 4 misses are in flight. */
    {"load 1<1 @+64", "edit=prefetch; prefetch.distance=4", 144 / 5.},
    {"load 1<1 @+64", "edit=prefetch; prefetch.distance=16; l1d.mshrs=2", 144 / 2.},
    {BODY "int_alu 2<4", REPLACED, 20 + 1},
    {BODY "int_alu 5<4", REPLACED, 20},
    {BODY "int_alu 5<4", REPLACED "replace.interval=6", 6},
    {BODY "int_alu 5<4", REPLACED "replace.interval=50", 50},
    {FAR_AND_NEAR, "edit=ideal_memory; where=level:dram", 4 + 4},
    {FAR_AND_NEAR, "add.l1d=30; where=level:l1d", 144 + 4 + 30},
    {"load 1<1 @+64; int_alu 1<1", "remove=data; from=level:dram; core.rob=2", 144 + 2},
    /* Decode takes 5 cycles, the branch 1 to be ready and 1 to execute, and the penalty 10. */
    {"branch mispredicted; branch", "branch.predictor=recorded; add.int_alu=5; where=mispredicted",
     17 + 5},
    {"int_mul 1<2; int_alu 2<1; int_alu 3<", "add.data=10; where=critical:30%", 4 + 10},
};

/* The graph's cycles, with which the simulator's must agree. */
static double cycles_of(const char *body, const char *keys, unsigned iterations)
{
    lp_test_flows flows = loop_flows(body, iterations, false);
    lp_scenario ideal = {.name = "ideal", .machine = lp_test_ideal_machine(LP_CORE_OOO)}, scenario;
    ideal.machine.l1i_model = LP_MODEL_STATISTICAL, ideal.machine.l1i_hit_rate = 1;
    lp_scenario_set *set = lp_scenario_set_new(&ideal);
    lp_error err;
    assert_ok(scenario_with(&ideal, keys, &scenario, &err), &err);
    LP_PUSH(set->scenarios, scenario);
    lp_answers *answers;
    lp_source *source = lp_test_source(&flows, 1000);
    source->facts.holds |= LP_HOLDS_PREDICTIONS;
    assert_ok(lp_answer_source(source, set, &(lp_graph_options){.threads = 1}, &answers, &err),
              &err);
    double cycles = (double)answers->items[1].figures.cycles;

    lp_criticality criticality = lp_criticality_of(answers->graph, 0, flows.code);
    source = lp_test_source(&flows, 1000);
    lp_sim_counters counters;
    assert_ok(lp_rewrite(&source, &scenario, &criticality, &err), &err);
    assert_ok(lp_simulate_source(source, &scenario, &(lp_sim_options){0}, &counters, &err), &err);
    assert_int_equal(counters.instructions, flows.flows.count);
    assert_near(cycles / (double)counters.cycles, 1, 0.02);
    lp_source_close(source);
    lp_map_free(&criticality.ahead);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    lp_test_flows_free(&flows);
    return cycles;
}

static void each_takes_the_cycles_that_arithmetic_gives(LP_UNUSED_STATE)
{
    for (size_t i = 0; i < LP_COUNT_OF(loops); i++) {
        double each = (cycles_of(loops[i].body, loops[i].keys, 2 * ITERATIONS) -
                       cycles_of(loops[i].body, loops[i].keys, ITERATIONS)) /
                      ITERATIONS;
        if (fabs(each / loops[i].cycles - 1) > 0.02)
            fail_msg("%s: %.2f cycles, not %.2f", loops[i].keys, each, loops[i].cycles);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_takes_the_cycles_that_arithmetic_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
