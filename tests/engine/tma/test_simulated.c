/* Top-down analysis of the simulator's recordings. */
#include "scenarios/where.h"
#include "tests/engine/tma/analysis.h"
#include "tests/graph/run.h"
#include "tests/sim/core/simulate.h"
#include <math.h>

enum { SEEDS = 10, FLOWS = 3000, DATA = 0x100000, FAR = 1 << 20, WRONG = LP_FLOW_WRONG_PATH };
enum { WIDTH = 8, MISS = 4 + 10 + 30 + 100 };

/* Frees the flows. Level 1 must be what the simulator counted. */
static analysis simulate(lp_test_flows *flows, const lp_scenario *scenario)
{
    const char *path = lp_test_path("run.mfir");
    lp_sim_counters counters = lp_test_record(flows, scenario, path);
    lp_sim_top_down top = lp_sim_top_down_of(&counters);
    lp_test_flows_free(flows);
    analysis result = analyse(path);
    const lp_tma_slots *slots = &result.tma->slots;
    assert_int_equal(slots->instructions, counters.instructions);
    assert_int_equal(slots->counted[LP_TMA_RETIRING], top.retiring);
    assert_int_equal(slots->counted[LP_TMA_BAD_SPECULATION], top.bad_speculation);
    assert_int_equal(slots->counted[LP_TMA_FRONTEND], top.frontend_bound);
    assert_int_equal(slots->counted[LP_TMA_BACKEND], top.backend_bound);
    return result;
}

/* Whatever the causes are said to cost, each gets that and every sum holds. */
static void assert_any_shares_are_met(lp_tma *tma, uint64_t seed)
{
    lp_bottlenecks found = {.is_known = true};
    double left = 1 - lp_share_of(tma->slots.counted[LP_TMA_RETIRING], tma->slots.total);
    for (lp_tma_node node = LP_TMA_BAD_SPECULATION; node < LP_TMA_NODE_COUNT; node++)
        if (lp_bottleneck_words(node))
            left -= found.share[node] = left * (double)(lp_test_random(&seed) % 4) / 8;
    lp_tma_reattribute(tma, &found);
    assert_slots_sum(tma);
    assert_int_equal(tma->slots.reattributed[LP_TMA_RETIRING], tma->slots.counted[LP_TMA_RETIRING]);
    for (lp_tma_node node = LP_TMA_BAD_SPECULATION; node < LP_TMA_NODE_COUNT; node++)
        if (lp_bottleneck_words(node))
            assert_true(fabs((double)tma->slots.reattributed[node] -
                             found.share[node] * (double)tma->slots.total) <= 1);
}

static void slots_sum_and_match_the_simulator_on_random_machines(LP_UNUSED_STATE)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        print_message("seed %d\n", (int)seed);
        lp_test_flows flows = random_flows(seed, FLOWS);
        lp_scenario scenario = random_scenario(seed);
        analysis result = simulate(&flows, &scenario);
        assert_any_shares_are_met(result.tma, seed);
        analysis_free(&result);
        lp_where_free(scenario.where);
    }
}

static void one_instruction_and_a_run_of_mispredictions_add_up(LP_UNUSED_STATE)
{
    static const unsigned branches[] = {1, 200};
    for (size_t i = 0; i < LP_COUNT_OF(branches); i++) {
        lp_scenario core = lp_test_scripted_core();
        lp_test_flows flows = lp_test_flows_new();
        for (unsigned branch = 0; branch < branches[i]; branch++) {
            lp_test_append(&flows, LP_FLOW_MISPREDICTED, LP_OP_BRANCH, 0, 0, 0);
            lp_test_append(&flows, WRONG, LP_OP_INT_ALU, 1, 0, 0);
        }
        analysis result = simulate(&flows, &core);
        assert_int_equal(result.tma->slots.counted[LP_TMA_RETIRING], branches[i]);
        analysis_free(&result);
    }
}

static void with_a_perfect_predictor_nothing_moves(LP_UNUSED_STATE)
{
    uint64_t clears = 0;
    for (uint64_t seed = 1; seed <= SEEDS / 2; seed++) {
        lp_test_flows flows = random_flows(seed, FLOWS);
        lp_scenario scenario = random_scenario(seed);
        lp_error err;
        assert_ok(lp_machine_set(&scenario.machine, "branch.predictor", "perfect", &err), &err);
        analysis result = simulate(&flows, &scenario);
        const lp_tma_slots *slots = &result.tma->slots;
        assert_memory_equal(slots->counted, slots->reattributed, sizeof slots->counted);
        assert_int_equal(result.tma->proximity.slots, 0);
        clears += slots->counted[LP_TMA_MEMORY_ORDER];
        analysis_free(&result);
        lp_where_free(scenario.where);
    }
    assert_true(clears > 0); /* So it holds with squashes of other kinds too. */
}

typedef struct {
    lp_tma_node node;
    lp_op_class op_class;
    lp_reg source; /* 1 makes a chain. */
    uint64_t stride, lines;
} bottleneck;

static void each_bottleneck_takes_most_of_the_lost_slots(LP_UNUSED_STATE)
{
    static const bottleneck kernels[] = {{LP_TMA_EXECUTION, LP_OP_INT_MUL, 1, 0, 1},
                                         {LP_TMA_PORTS, LP_OP_INT_MUL, 0, 0, 1},
                                         {LP_TMA_DIVIDER, LP_OP_INT_DIV, 1, 0, 1},
                                         {LP_TMA_L1, LP_OP_LOAD, 1, 0, 1},
                                         {LP_TMA_L2, LP_OP_LOAD, 1, LP_LINE_BYTES, 80},
                                         {LP_TMA_DRAM, LP_OP_LOAD, 1, LP_LINE_BYTES, FAR},
                                         {LP_TMA_MSHRS, LP_OP_LOAD, 0, LP_LINE_BYTES, FAR},
                                         {LP_TMA_STORES, LP_OP_STORE, 0, LP_LINE_BYTES, FAR},
                                         {LP_TMA_ICACHE, LP_OP_NOP, 0, 0, 1}};
    for (const bottleneck *kernel = kernels; kernel < kernels + LP_COUNT_OF(kernels); kernel++) {
        lp_scenario core = lp_test_scripted_core();
        core.machine.core_rob = core.machine.core_sq = 32;
        core.machine.l1d_mshrs = 2;
        if (kernel->node == LP_TMA_ICACHE) core.edits = 0;
        lp_test_flows flows = lp_test_flows_new();
        for (uint64_t i = 0; i < 4000; i++)
            lp_test_append(&flows, 0, kernel->op_class, 1, kernel->source,
                           DATA + i % kernel->lines * kernel->stride);
        analysis result = simulate(&flows, &core);
        const lp_tma_slots *slots = &result.tma->slots;
        double share = lp_share_of(slots->counted[kernel->node],
                                   slots->total - slots->counted[LP_TMA_RETIRING]);
        print_message("%s: %.2f\n", lp_tma_node_terms[kernel->node].name, share);
        assert_true(share > 0.75);
        analysis_free(&result);
    }
}

/* A branch that completes in cycle 27, one wrong-path operation that issues in 6, and the same
 * operation on the right path, ready in 43, with enough behind it to fill the ROB. */
static analysis after_misprediction(lp_scenario *core, lp_op_class op_class)
{
    core->machine.core_rob = 4;
    lp_test_flows flows = lp_test_flows_new();
    lp_test_append(&flows, 0, LP_OP_INT_DIV, 1, 0, 0);
    lp_test_append(&flows, LP_FLOW_MISPREDICTED, LP_OP_BRANCH, 0, 1, 0);
    lp_test_append(&flows, WRONG, op_class, 2, 0, DATA + FAR);
    lp_test_append(&flows, 0, op_class, 2, 0, DATA);
    for (int i = 0; i < 4; i++) lp_test_append(&flows, 0, LP_OP_NOP, 0, 0, 0);
    return simulate(&flows, core);
}

static void a_wait_for_an_mshr_that_a_wrong_path_held_is_bad_speculation(LP_UNUSED_STATE)
{
    lp_scenario core = lp_test_scripted_core();
    core.machine.l1d_mshrs = 1;
    analysis result = after_misprediction(&core, LP_OP_LOAD);
    const lp_tma *tma = result.tma;
    assert_int_equal(tma->moves[LP_TMA_MSHRS][LP_MOVE_MSHR], (6 + MISS - 43) * WIDTH);
    assert_int_equal(tma->moves[LP_TMA_FRONTEND][LP_MOVE_FETCH], (27 - 5) * WIDTH - 3);
    /* From the squash to the next dispatch, less the one cycle of recovery. */
    assert_int_equal(tma->moves[LP_TMA_FRONTEND][LP_MOVE_REFILL], (42 - 27 - 1) * WIDTH);
    assert_int_equal(tma->slots.counted[LP_TMA_CONDITIONAL], 1 + WIDTH);

    lp_tma_leader worst;
    lp_symptom_tally all;
    assert_int_equal(lp_tma_leaders(tma, LP_TMA_SYMPTOM_DATA_CACHE, &worst, 1, &all), 1);
    assert_int_equal(worst.instruction, 3);
    assert_int_equal(worst.tally.worst_cycle, 43);
    assert_int_equal(worst.tally.worst_cycles, 6 + 2 * MISS - 43);
    const double *stack = tma->accounts.items[3]->stacks.at_commit;
    assert_int_equal(stack[LP_PART_MSHRS], 6 + MISS - 43);
    assert_int_equal(stack[LP_PART_DRAM], MISS + 1);
    analysis_free(&result);
}

static void a_wait_for_a_divider_that_a_wrong_path_held_is_bad_speculation(LP_UNUSED_STATE)
{
    enum { INTERVAL = 100 };
    lp_scenario core = lp_test_scripted_core();
    core.machine.ports[LP_OP_FP_DIV] = 1;
    core.machine.latency[LP_OP_FP_DIV] = INTERVAL;
    analysis result = after_misprediction(&core, LP_OP_FP_DIV);
    assert_int_equal(result.tma->moves[LP_TMA_DIVIDER][LP_MOVE_DIVIDER],
                     (6 + INTERVAL - 43) * WIDTH);
    analysis_free(&result);
}

/* The same execution with its wrong paths says what a real core counts. */
static void a_trace_without_wrong_paths_is_counted_as_if_it_had_them(LP_UNUSED_STATE)
{
#define SORT_REGION "--skip", "1M", "--count", "30k", "--", LP_BUILD_DIR "/examples/sort"
    const char *flows = lp_test_path("sort.mfir"), *trace = lp_test_path("sort.champsim"),
               *timed = lp_test_path("timed.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", "-o", flows, SORT_REGION), 0);
    assert_exits(LP_LONGPOLE("export", "--to", "champsim", "-o", trace, flows), 0);
    assert_exits(LP_LONGPOLE("record", "-o", timed, trace), 0);
    json_t *tma = LP_LONGPOLE_JSON("tma", "--format", "json", timed),
           *real = LP_LONGPOLE_JSON("sim", "--format", "json", flows);
    assert_true(
        json_equal(lp_test_at(tma, "level1"),
                   lp_test_at(LP_LONGPOLE_JSON("sim", "--format", "json", trace), "level1")));
    assert_near(lp_test_number(tma, "level1.bad_speculation") / lp_test_number(tma, "slots"),
                lp_test_number(real, "level1.bad_speculation") / lp_test_number(real, "slots"),
                0.3);
    analysis result = analyse(timed);
    analysis_free(&result);
}

/* At half of the width, a ROB of 100 is full after 200 slots. */
static void a_missing_path_fills_the_rob_and_then_is_back_end_bound(LP_UNUSED_STATE)
{
    const lp_dispatch_rate half = {30, 60};
    assert_int_equal(lp_count_missing_path(80, half, 100).bad_speculation, 40);
    assert_int_equal(lp_count_missing_path(80, half, 100).backend_bound, 0);
    assert_int_equal(lp_count_missing_path(900, half, 100).bad_speculation, 100);
    assert_int_equal(lp_count_missing_path(900, half, 100).backend_bound, 700);
}

static void a_program_is_divided_among_its_functions(LP_UNUSED_STATE)
{
#define SEARCH_REGION \
    "--skip", "1M", "--warmup", "50k", "--count", "30k", "--format", "json", "--", \
        LP_BUILD_DIR "/examples/search"
    const char *path = lp_test_path("search.mfir");
    assert_exits(LP_LONGPOLE("record", "-o", path, SEARCH_REGION), 0);
    analysis result = analyse(path);
    analysis_free(&result);
    json_t *report = LP_LONGPOLE_JSON("tma", "--by", "function", "--format", "json", path);
    assert_true(json_equal(lp_test_at(report, "level1"),
                           lp_test_at(LP_LONGPOLE_JSON("sim", SEARCH_REGION), "level1")));
    assert_string_equal(lp_test_string(report, "places.0.name"), "search");
    assert_contains(assert_exits(LP_LONGPOLE("tma", path), 0).out, "refill after a misprediction");
    assert_contains(assert_exits(LP_LONGPOLE("tma", "--stacks", "--by", "line", path), 0).out,
                    "search.c:");
    assert_contains(
        assert_exits(LP_LONGPOLE("tma", "--by", "time", "--format", "csv", path), 0).out,
        "first_cycle,end_cycle,ipc,slots");

    assert_exits(LP_LONGPOLE("record", "--functional", "-o", path, SEARCH_REGION), 0);
    assert_contains(assert_exits(LP_LONGPOLE("tma", path), 1).err, "longpole record");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_sum_and_match_the_simulator_on_random_machines),
        cmocka_unit_test(one_instruction_and_a_run_of_mispredictions_add_up),
        cmocka_unit_test(with_a_perfect_predictor_nothing_moves),
        cmocka_unit_test(each_bottleneck_takes_most_of_the_lost_slots),
        cmocka_unit_test(a_wait_for_an_mshr_that_a_wrong_path_held_is_bad_speculation),
        cmocka_unit_test(a_wait_for_a_divider_that_a_wrong_path_held_is_bad_speculation),
        cmocka_unit_test(a_trace_without_wrong_paths_is_counted_as_if_it_had_them),
        cmocka_unit_test(a_missing_path_fills_the_rob_and_then_is_back_end_bound),
        cmocka_unit_test(a_program_is_divided_among_its_functions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
