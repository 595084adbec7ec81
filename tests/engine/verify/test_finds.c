/* What the hunt for disagreement has found, and how the second passes reach their inputs. */
#include "tests/support/process.h"
#include <math.h>

#define REGION "--start-at", "kernel", "--warmup", "40k", "--count", "20k", "--stop"

static const char *finds(void)
{
    static const char *program;
    if (!program)
        program = lp_test_compile(
            "finds", lp_test_read(LP_SOURCE_DIR "/tests/engine/verify/programs/finds.c", NULL),
            "-static");
    return program;
}

static json_t *assert_agree(const char *kernel, const char *machine, const char *scenarios)
{
    json_t *lanes = lp_test_at(LP_LONGPOLE_JSON("run", "--verify", "-c", machine, "-s",
                                                lp_test_write("finds.ini", scenarios), REGION,
                                                "--format", "json", "--", finds(), kernel),
                               "scenarios");
    for (size_t i = 0; i < json_array_size(lanes); i++) {
        json_t *lane = json_array_get(lanes, i), *cycles;
        const char *kind;
        json_int_t sum = 0;
        json_object_foreach(lp_test_at(lane, "critical_path"), kind, cycles) sum +=
            json_integer_value(cycles);
        assert_int_equal(sum, lp_test_number(lane, "cycles"));
        if (fabs(lp_test_number(lane, "verified.error")) > 0.02)
            fail_msg("%s is %+.1f%% off", lp_test_string(lane, "name"),
                     100 * lp_test_number(lane, "verified.error"));
    }
    return lanes;
}

static void stores_that_lose_their_lines_are_on_the_path(LP_UNUSED_STATE)
{
    json_t *lanes =
        assert_agree("columns", "golden-cove", "[scenario ideal]\nedit = ideal_memory\n");
    assert_true(lp_test_number(lanes, "0.critical_path.store_drain") >
                lp_test_number(lanes, "0.cycles") / 4);
    assert_true(json_is_true(lp_test_at(lanes, "0.in_order_of_time")));
    assert_true(json_is_false(lp_test_at(lanes, "1.in_order_of_time")));
}

static void streams_agree_in_dram_and_behind_a_backlog_of_prefetches(LP_UNUSED_STATE)
{
    assert_agree("streams", "microflow",
                 "[scenario oldest first]\ndram.scheduling = fcfs\n"
                 "[scenario eager]\nl2.prefetcher = next_line\nl2.prefetch_degree = 8\n"
                 "[scenario backlog]\nbase = cortex-a55\nl2.mshrs = 4\nl1d.prefetcher = "
                 "stride\nl1d.prefetch_distance = 32\nl2.prefetcher = stride\n");
}

static void reads_behind_write_backs_agree(LP_UNUSED_STATE)
{
    assert_agree("nodes", "generic",
                 "[sweep small]\nl2.size = 256KiB\nllc.size = 0\ntlb.placement = virtual\n"
                 "dram.channels = 1\ndram.row_cycle = 45ns\ndram.scheduling = open_row_first\n"
                 "dram.latency = 30ns, 60ns\n");
}

static void each_lane_of_a_search_has_its_own_wrong_paths(LP_UNUSED_STATE)
{
    json_t *lanes =
        assert_agree("searches", "golden-cove",
                     "[scenario gshare]\nbranch.predictor = gshare\nremove = dram, llc, l2, tlb\n"
                     "[scenario slow]\ndram.latency = 300ns\n[scenario zen5]\nbase = zen5\n"
                     "[scenario slow squash]\ncore.squash_width = 2\nedit = ideal_memory\n"
                     "[scenario in order]\ncore.kind = inorder\ntlb.dtlb = 32\n");
    assert_int_equal(lp_test_number(lanes, "1.wrong_path.mispredictions_without_path"), 0);
}

static void a_pipe_and_a_foreign_trace_are_timed_again_as_a_recording_is(LP_UNUSED_STATE)
{
    const char *recording = lp_test_path("columns.mfir"), *trace = lp_test_path("columns.champsim");
    const char *set = lp_test_write("two.ini", "[scenario small]\ncore.rob = 256\n");
    assert_exits(LP_LONGPOLE("record", "--functional", "--start-at", "kernel", "--count", "20k",
                             "--stop", "-o", recording, "--", finds(), "columns"),
                 0);
    assert_exits(LP_LONGPOLE("export", "--to", "champsim", "-o", trace, recording), 0);
    const char *const inputs[] = {recording, trace};
    for (size_t i = 0; i < 2; i++) {
        json_t *file =
            LP_LONGPOLE_JSON("whatif", "--verify", "-s", set, "--format", "json", inputs[i]);
        json_t *piped = lp_test_json(
            assert_exits(lp_test_shell("cat '%s' | \"$LONGPOLE\" whatif -s '%s' --format json -",
                                       inputs[i], set),
                         0)
                .out);
        assert_true(json_is_true(lp_test_at(file, "scenarios.1.in_order_of_time")));
        assert_true(fabs(lp_test_number(file, "scenarios.1.verified.error")) <= 0.02);
        assert_int_equal(lp_test_number(piped, "scenarios.1.cycles"),
                         lp_test_number(file, "scenarios.1.cycles"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_that_lose_their_lines_are_on_the_path),
        cmocka_unit_test(streams_agree_in_dram_and_behind_a_backlog_of_prefetches),
        cmocka_unit_test(reads_behind_write_backs_agree),
        cmocka_unit_test(each_lane_of_a_search_has_its_own_wrong_paths),
        cmocka_unit_test(a_pipe_and_a_foreign_trace_are_timed_again_as_a_recording_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
