/* The textbook's sizing of a ROB, on the graph. By Little's law a core that sustains 2 instructions
 * a cycle needs 400 entries to hide a miss of 200 cycles; with 128 it stalls for 136 of them. */
#include "tests/engine/study/fixture.h"
#include <math.h>

enum { ITERATIONS = 12, LENGTH = 1000, IPC = 2, MISS_CYCLES = 200 };
/* With the caches' 44 cycles, and the 2 that a load spends in the ROB before and after. */
#define CORE "core.dispatch_width = 2\ndram.latency = 154\n"
#define AMPLE "core.int_regs = 4096\n"

static lp_test_flows flows;

/* A load from a new line, and then independent work. */
static int make_flows(LP_UNUSED_STATE)
{
    flows = lp_test_flows_new();
    for (uint64_t i = 0; i < LENGTH; i++)
        lp_test_declare(&flows, 0x1000 + 4 * i, i ? LP_OP_INT_ALU : LP_OP_LOAD, 1, LP_NO_REG,
                        LP_NO_REG);
    for (uint64_t i = 0; i < ITERATIONS; i++)
        for (uint32_t id = 0; id < LENGTH; id++)
            lp_test_execute(&flows, id, 0, 0x100000 + i * 4096);
    return 0;
}

static int free_flows(LP_UNUSED_STATE)
{
    lp_test_flows_free(&flows);
    return 0;
}

/* The score is the IPC, so that the tests can read cycles from it. */
static lp_status evaluate(void *context, const lp_scenario_set *set, bool verify, lp_score *scores,
                          lp_error *err)
{
    (void)context, (void)verify;
    lp_answers *answers;
    lp_status status = lp_answer_source(lp_test_source(&flows, 4096), set,
                                        &(lp_graph_options){.threads = 1}, &answers, err);
    if (status != LP_OK) return status;
    for (size_t i = 0; i < answers->count; i++)
        scores[i] = (lp_score){.speedup = answers->items[i].ipc};
    lp_answers_free(answers);
    return LP_OK;
}

static void sweep(fixture *self, const char *text)
{
    fixture_run(self, text, (lp_evaluator){evaluate, NULL}, (lp_study_options){.tie = 0.005});
}

static double cycles_at(const fixture *self, size_t value)
{
    return LENGTH / self->study.curves.items->speedups[LP_DRAM_AS_IS][value];
}

static double expected_cycles(double window)
{
    return (double)LENGTH / IPC + fmax(0, MISS_CYCLES - window / IPC);
}

static void the_stall_is_what_the_rob_cannot_cover(LP_UNUSED_STATE)
{
    fixture self;
    sweep(&self, "[sweep]\n" CORE AMPLE "core.rob = 64, 128, 256, 400, 512\n");
    assert_near(cycles_at(&self, 1) - (double)LENGTH / IPC, 136, 0.02);
    assert_near(cycles_at(&self, 2), expected_cycles(256), 0.01);
    assert_near(cycles_at(&self, 4), expected_cycles(512), 0.01);
    fixture_release(&self);
}

/* With DRAM 25% faster and slower the miss takes 162 and 239 cycles, which need 323 and 477. */
static void the_knee_is_at_ipc_times_latency_and_moves_with_dram(LP_UNUSED_STATE)
{
    fixture self;
    sweep(&self, "[sweep]\n" CORE AMPLE "core.rob = 80..720 step 80\n");
    const lp_curve *curve = self.study.curves.items;
    assert_string_equal(knee_of(&self, 0, LP_DRAM_AS_IS), "400");
    assert_string_equal(lp_curve_value(curve, curve->enough), "400");
    assert_string_equal(knee_of(&self, 0, LP_DRAM_FASTER), "320");
    assert_string_equal(knee_of(&self, 0, LP_DRAM_SLOWER), "480");
    assert_true(curve->knee_moves);
    fixture_release(&self);
}

static void a_rob_swept_alone_hides_what_a_balanced_sweep_shows(LP_UNUSED_STATE)
{
    fixture alone, balanced;
    sweep(&alone, "[sweep]\n" CORE "core.int_regs = 128\ncore.rob = 128, 256\n");
    sweep(&balanced, "[sweep]\n" CORE "core.rob, core.int_regs = 128, 256\n");
    assert_near(cycles_at(&alone, 1), cycles_at(&alone, 0), 0.001);
    assert_near(cycles_at(&balanced, 0) - cycles_at(&balanced, 1), (256.0 - 128) / IPC, 0.02);
    fixture_release(&alone);
    fixture_release(&balanced);
}

/* 16 entries cost 0.9% of the area, and save 8 of the 500 to 668 cycles: 1.2% or more. So each pays
 * for itself, up to the 400th. At 2% for 16 entries, none does. */
static void growth_pays_while_it_returns_a_percent_for_a_percent(LP_UNUSED_STATE)
{
    fixture cheap, dear;
    sweep(&cheap,
          "[sweep]\n" CORE AMPLE "core.rob = 80..560 step 80\n[area]\ncore.rob = 0.9 per 16\n");
    sweep(&dear,
          "[sweep]\n" CORE AMPLE "core.rob = 80..560 step 80\n[area]\ncore.rob = 2 per 16\n");
    const lp_curve *curve = cheap.study.curves.items;
    assert_near(curve->costs[4], 100 + 0.9 * (400 - 256) / 16, 1e-12);
    assert_string_equal(lp_curve_value(curve, curve->worthwhile), "400");
    assert_int_equal(dear.study.curves.items->worthwhile, 0);
    fixture_release(&cheap);
    fixture_release(&dear);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stall_is_what_the_rob_cannot_cover),
        cmocka_unit_test(the_knee_is_at_ipc_times_latency_and_moves_with_dram),
        cmocka_unit_test(a_rob_swept_alone_hides_what_a_balanced_sweep_shows),
        cmocka_unit_test(growth_pays_while_it_returns_a_percent_for_a_percent),
    };
    return cmocka_run_group_tests(tests, make_flows, free_flows);
}
