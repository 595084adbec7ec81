/* EDGE blocks timed on paper, from the text trace to the report. */
#include "graph/explicit.h"
#include "mfir/input.h"
#include "tests/graph/run.h"
#include "tests/support/process.h"

/* 20 bytes, of which 10 are bases. At 4 bytes a cycle and 2 cycles of decode:
 *
 *   format        mov ends at  issues at     the multiply completes  the block commits
 *   four_segment  10 + 2       2 + 3 = 5     5 + 1 + 3 = 9           10
 *   two_segment   10 + 8 + 2   2 + 5 = 7     11                      12
 *   contiguous    2 + 10 + 4   2 + 4 = 6     10                      11 */
#define BLOCK(exit) \
    "block 0x1000\n" \
    "  read t0 <- r1\n" \
    "  alu r3 <- t0 immediate=8 skipped\n" \
    "  mov t1 <- t0 targets=2\n" \
    "  int_mul r2 <- t1\n" \
    "  branch " exit "\n"

static json_t *answer(const char *blocks, const char *keys)
{
    const char *machine = lp_test_write(
        "machine.ini",
        "[core]\nbase = edge\n[edge]\nfetch_bytes = 4\n[branch]\npredictor = recorded\n");
    const char *scenario = lp_test_write(
        "scenario.ini", lp_test_format("[scenario s]\nedit = ideal_fetch\n%s\n", keys));
    const char *trace = lp_test_write("trace", lp_test_format("edge-trace 1\n%s", blocks));
    return lp_test_at(
        LP_LONGPOLE_JSON("whatif", "-c", machine, "-s", scenario, "--format", "json", trace),
        "scenarios.1");
}

#define assert_cycles(blocks, keys, cycles) \
    assert_int_equal(lp_test_number(answer(blocks, keys), "cycles"), cycles)

static void a_block_matches_in_each_format(LP_UNUSED_STATE)
{
    assert_cycles(BLOCK(""), "edge.format = four_segment", 10);
    assert_cycles(BLOCK(""), "edge.format = two_segment", 12);
    json_t *contiguous = answer(BLOCK(""), "edge.format = contiguous");
    assert_int_equal(lp_test_number(contiguous, "cycles"), 11);
    assert_int_equal(lp_test_number(contiguous, "critical_path.block_format"), 3);
    assert_int_equal(lp_test_number(contiguous, "critical_path.block_mov"), 1);
    assert_cycles(BLOCK(""), "remove = block_mov", 9);
}

static void a_block_follows_the_fetch_the_window_and_the_exit_of_the_one_before(LP_UNUSED_STATE)
{
    assert_cycles(BLOCK("") BLOCK(""), "", 20 / 4 + 10);
    assert_cycles(BLOCK("") BLOCK(""), "edge.blocks = 1", 10 + 10);
    /* The branch ends at byte 10, so it completes at 2 + 3 + 1. */
    assert_cycles(BLOCK("mispredicted") BLOCK(""), "branch.penalty = 7", 6 + 7 + 10);
}

static void a_commit_waits_for_outputs_only_and_for_the_writes_before_it(LP_UNUSED_STATE)
{
    assert_cycles("block 0x1000\n branch\n int_div t0 <-\n", "", 2 + 1 + 1 + 1);
    const char *writes = "block 0x1000\n alu r1 <-\n alu r2 <-\n alu r3 <-\n branch\n"
                         "block 0x2000\n branch\n";
    assert_cycles(writes, "edge.fetch_bytes = 64\ncore.commit_width = 1", 5 + 3);
}

static void a_mistake_is_named_with_its_line(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {{"block 1\n jump\n", "`jump` is not"},
                                           {"block 1\n alu t0 <- r1\n", "only `read`"},
                                           {"block 1\n alu t0 <- t1\n", "no earlier instruction"},
                                           {"block 1\nblock 2\n", "no branch executed"}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        const char *trace = lp_test_write("bad", lp_test_format("edge-trace 1\n%s", cases[i][0]));
        const char *message = assert_exits(LP_LONGPOLE("info", trace), 1).err;
        assert_contains(message, "bad:3:");
        assert_contains(message, cases[i][1]);
    }
}

static void the_example_agrees_with_igraph_after_a_stay_in_mfir(LP_UNUSED_STATE)
{
    const char *stored = lp_test_path("sum.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", "-o", stored,
                             LP_SOURCE_DIR "/examples/edge/sum.edge"),
                 0);
    lp_scenario scenario = {.name = "edge"};
    lp_source *source;
    lp_graph_result *result;
    uint64_t *times;
    lp_error err;
    assert_ok(lp_machine_load("edge", &scenario.machine, &err), &err);
    scenario.machine.edge_blocks = 2;
    lp_explicit *graph = lp_explicit_new(0, LP_MAX_EXPLICIT_UOPS);
    lp_graph_sink sink = lp_explicit_sink(graph);
    assert_ok(lp_input_open_flows(&(lp_input){.path = stored}, NULL, &source, &err), &err);
    assert_ok(lp_graph_run(source, &scenario, 1, &(lp_graph_options){.sink = &sink}, &result, &err),
              &err);
    assert_ok(lp_explicit_longest_paths(graph, &times, &err), &err);
    assert_int_equal(result->instructions, 8 * 10);
    assert_int_equal(times[lp_explicit_count(graph) * LP_STAGE_COUNT - 1], result->lanes[0].cycles);
    assert_int_equal(result->lanes[0].by_kind[LP_EDGE_SEAM], 0);
    free(times);
    lp_explicit_free(graph);
    lp_graph_result_free(result);
    lp_source_close(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_matches_in_each_format),
        cmocka_unit_test(a_block_follows_the_fetch_the_window_and_the_exit_of_the_one_before),
        cmocka_unit_test(a_commit_waits_for_outputs_only_and_for_the_writes_before_it),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(the_example_agrees_with_igraph_after_a_stay_in_mfir),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
