/* Long runs, with a sample so small that half a million instructions are long. */
#include "tests/support/process.h"
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define SMALL "--sample-size", "40k"
#define JSON "--format", "json"
#define RUN(...) LP_LONGPOLE_JSON("run", JSON, "--repeatable", __VA_ARGS__)
#define NO_KERNEL "--set", "kernel.call=0", "--set", "kernel.page_fault=0", "--set", "kernel.copy=0"
#define CYCLES "scenarios.0.cycles"
#define STORED LP_SOURCE_DIR "/tests/mfir/samples/windows-2.mfir"

enum { UNIT_CYCLES = 3 * 50000 }; /* Of programs/work.c. */

static int prepare(LP_UNUSED_STATE)
{
    lp_test_compile("work",
                    lp_test_read(LP_SOURCE_DIR "/tests/engine/sample/programs/work.c", NULL),
                    "-static -pthread");
    lp_test_write("ideas.ini", "[scenario multiply]\nlatency.int_mul = 6\n"
                               "[scenario small]\nl2.size = 128KiB\n");
    lp_test_write("gshare.ini", "[scenario gshare]\nbranch.predictor = gshare\n");
    return chdir(lp_test_path("."));
}

static json_t *row_named(json_t *rows, const char *name)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (strcmp(lp_test_string(json_array_get(rows, i), "name"), name) == 0)
            return json_array_get(rows, i);
    fail_msg("no row is named %s", name);
    return NULL;
}

static void assert_brackets(json_t *sampled, json_t *exact, const char *row, const char *figure)
{
    const char *interval = lp_test_format("%s.confidence_95.%s", row, figure);
    const double value = lp_test_number(exact, lp_test_format("%s.%s", row, figure));
    const double low = lp_test_number(sampled, lp_test_format("%s.0", interval));
    const double high = lp_test_number(sampled, lp_test_format("%s.1", interval));
    if (value < low || value > high || high - low > 0.3 * value)
        fail_msg("%s is %g to %g, for %g", interval, low, high, value);
}

static void a_long_run_is_answered_from_windows_of_all_its_phases(LP_UNUSED_STATE)
{
#define PHASES "--", "./work", "phases"
    json_t *sampled = RUN(SMALL, "-s", "ideas.ini", "--verify", PHASES);
    json_t *exact = RUN("--exact", "-s", "ideas.ini", PHASES);
    assert_null(json_object_get(exact, "sampled_instructions"));
    assert_int_equal(lp_test_number(sampled, "instructions"),
                     lp_test_number(exact, "instructions"));
    assert_near(lp_test_number(sampled, "sampled_instructions"), 40000, 0.15);
    assert_brackets(sampled, exact, "scenarios.0", "cycles");
    assert_brackets(sampled, exact, "scenarios.1", "speedup");
    assert_brackets(sampled, exact, "scenarios.2", "speedup");
    assert_true(fabs(lp_test_number(sampled, "scenarios.2.verified.error")) < 0.03);
    assert_int_equal(lp_test_number(RUN(SMALL, "-s", "none", PHASES), CYCLES),
                     lp_test_number(sampled, CYCLES));
}

/* The program has only a few serializing instructions, and no window need meet one. */
static void an_interval_allows_for_what_no_window_has_met(LP_UNUSED_STATE)
{
    const char *ideas = lp_test_write("rare.ini", "[scenario rare]\nlatency.system = 110\n");
    json_t *sampled = RUN(SMALL, "-s", ideas, PHASES), *exact = RUN("--exact", "-s", ideas, PHASES);
    assert_true(lp_test_number(exact, "scenarios.1.speedup") < 1);
    assert_brackets(sampled, exact, "scenarios.1", "speedup");
}

static void a_count_is_modelled_whole_and_a_region_is_sampled_within(LP_UNUSED_STATE)
{
    json_t *outer = RUN(SMALL, "-s", "none", "--only", "outer", "--", "./work", "phases");
    assert_true(lp_test_number(outer, "sampled_instructions") < 50000);
    assert_near(lp_test_number(outer, CYCLES), 3 * UNIT_CYCLES, 0.02);
    assert_contains(assert_exits(LP_LONGPOLE("run", SMALL, "--count", "1M", "--", "./work"), 2).err,
                    "leave out --sample-size");
    /* Without the count, this many would be sampled. */
    json_t *counted = RUN("-s", "none", "--count", "20100k", "--", "./work", "long");
    assert_int_equal(lp_test_number(counted, "instructions"), 20100000);
    assert_null(json_object_get(counted, "sampled_instructions"));
}

static void a_region_starts_as_warm_as_it_is_in_the_whole_run(LP_UNUSED_STATE)
{
    json_t *whole = RUN("-s", "none", "--", "./work", "chase");
    const double in_place =
        lp_test_number(row_named(lp_test_at(whole, "functions"), "chase"), "cycles");
    json_t *warm = RUN("-s", "none", "--only", "chase", "--", "./work", "chase");
    json_t *cold = RUN("-s", "none", "--only", "chase", "--warmup", "0", "--", "./work", "chase");
    assert_near(lp_test_number(warm, CYCLES), in_place, 0.05);
    assert_true(lp_test_number(cold, CYCLES) > 4 * in_place);
}

static void every_thread_and_child_counts_and_has_a_row(LP_UNUSED_STATE)
{
    const char *const modes[] = {"threads", "fork"};
    for (size_t i = 0; i < 2; i++) {
        json_t *all = RUN(SMALL, NO_KERNEL, "-s", "none", "--", "./work", modes[i]);
        assert_int_equal(lp_test_number(all, "threads.1.process"), i);
        assert_int_equal(lp_test_number(all, "instructions"),
                         lp_test_number(all, "threads.0.instructions") +
                             lp_test_number(all, "threads.1.instructions"));
        assert_near(lp_test_number(row_named(lp_test_at(all, "functions"), "multiply"), "cycles"),
                    4 * UNIT_CYCLES, 0.1);
        assert_true(lp_test_number(all, "threads.1.cycles") > 2.7 * UNIT_CYCLES);
        assert_contains(lp_test_keep(json_dumps(lp_test_at(all, "assumptions"), 0)), "contention");
    }
    json_t *one = RUN(SMALL, NO_KERNEL, "-s", "none", "--thread", "1", "--", "./work", "threads");
    assert_near(lp_test_number(one, CYCLES), 3 * UNIT_CYCLES, 0.05);
}

static void the_kernel_is_charged_for_calls_copies_and_first_touches(LP_UNUSED_STATE)
{
    lp_test_write("kernel.ini", "[scenario call]\nkernel.call = 1000\n"
                                "[scenario copy]\nkernel.copy = 1000\n"
                                "[scenario fault]\nkernel.page_fault = 1000\n");
    json_t *answer = RUN(NO_KERNEL, "-s", "kernel.ini", "--only", "use_kernel", "--verify", "--",
                         "./work", "kernel");
    const double pieces[] = {100, 100 * 16, 300};
    for (size_t i = 0; i < 3; i++) {
        json_t *row = json_array_get(lp_test_at(answer, "scenarios"), i + 1);
        assert_near(lp_test_number(row, "critical_path.kernel"), 1000 * pieces[i], 0.02);
        assert_true(fabs(lp_test_number(row, "verified.error")) < 0.02);
    }
    /* A sample counts them all, though few fall in its windows. */
    json_t *sampled =
        RUN(SMALL, NO_KERNEL, "--set", "kernel.copy=1000", "-s", "none", "--", "./work", "Kernel");
    assert_true(lp_test_number(sampled, "sampled_instructions") < 50000);
    assert_near(lp_test_number(sampled, "scenarios.0.critical_path.kernel"), 1000 * 1600, 0.03);
}

static void callers_have_their_shares_in_a_sample(LP_UNUSED_STATE)
{
    json_t *path = LP_LONGPOLE_JSON("path", JSON, "--repeatable", "--sample-size", "80k", "--by",
                                    "caller", "--", "./work", "phases");
    json_t *rows = lp_test_at(path, "breakdown");
    assert_near(lp_test_number(row_named(rows, "outer"), "inclusive_cycles"), 3 * UNIT_CYCLES,
                0.05);
    assert_near(lp_test_number(row_named(rows, "inner"), "inclusive_cycles"), UNIT_CYCLES, 0.1);
    /* Both its faults and its calls come between windows. */
    json_t *busy =
        LP_LONGPOLE_JSON("path", JSON, "--repeatable", SMALL, "--set", "kernel.call=10000", "--set",
                         "kernel.page_fault=10000", "--set", "kernel.copy=0", "--by", "caller",
                         "--", "./work", "Kernel");
    rows = lp_test_at(busy, "breakdown");
    const double kernel_cycles = lp_test_number(row_named(rows, "use_kernel"), "inclusive_cycles");
    assert_near(kernel_cycles, (100 + 300) * 10000, 0.05);
    assert_true(lp_test_number(row_named(rows, "main"), "inclusive_cycles") > kernel_cycles);
}

static void a_recording_keeps_its_windows_and_no_trace_is_made_of_them(LP_UNUSED_STATE)
{
    json_t *live = RUN(SMALL, "-s", "none", "--", "./work", "phases");
    assert_exits(
        LP_LONGPOLE("record", "--repeatable", SMALL, "-o", "made.mfir", "--", "./work", "phases"),
        0);
    assert_exits(LP_LONGPOLE("check", "made.mfir"), 0);
    json_t *stored = LP_LONGPOLE_JSON("whatif", JSON, "-s", "none", "made.mfir");
    assert_int_equal(lp_test_number(stored, "instructions"), lp_test_number(live, "instructions"));
    assert_near(lp_test_number(stored, CYCLES), lp_test_number(live, CYCLES), 0.01);
    assert_contains(assert_exits(LP_LONGPOLE("tma", "made.mfir"), 0).err, "of a sample");
    const char *why = assert_exits(LP_LONGPOLE("why", "made.mfir"), 0).out;
    assert_contains(why, "chase");
    assert_contains(why, "The cycles go to: ");
    assert_contains(
        assert_exits(LP_LONGPOLE("export", "--to", "champsim", "-o", "t", "made.mfir"), 1).err,
        "only a sample");
    json_t *other = LP_LONGPOLE_JSON("whatif", JSON, "-s", "gshare.ini", "made.mfir");
    assert_contains(lp_test_string(other, "scenarios.1.unanswerable"), "whole run");
}

static void a_long_trace_is_sampled_too(LP_UNUSED_STATE)
{
    assert_exits(LP_LONGPOLE("record", "--functional", "--exact", "-o", "whole.mfir", "--",
                             "./work", "phases"),
                 0);
    json_t *exact = LP_LONGPOLE_JSON("whatif", JSON, "-s", "none", "whole.mfir");
    json_t *sampled = lp_test_json(
        assert_exits(lp_test_shell("cat whole.mfir | \"$LONGPOLE\" whatif --format json "
                                   "--sample-size 40k -s gshare.ini -"),
                     0)
            .out);
    assert_brackets(sampled, exact, "scenarios.0", "cycles");
    assert_near(lp_test_number(sampled, "scenarios.1.speedup"), 1, 0.05);
}

static void an_interruption_gives_the_answer_so_far(LP_UNUSED_STATE)
{
    lp_test_process process = lp_test_start(
        (lp_test_command){.words = LP_WORDS(LP_BINARY, "run", JSON, SMALL, NO_KERNEL, "-s", "none",
                                            "--", "./work", "endless")});
    lp_test_await_output(process, "under way");
    kill(-process.pid, SIGINT);
    json_t *answer = lp_test_json(lp_test_wait(process).out);
    assert_true(json_is_true(lp_test_at(answer, "interrupted")));
    assert_true(lp_test_number(answer, CYCLES) > 2.7 * UNIT_CYCLES);
    assert_non_null(lp_test_at(answer, "scenarios.0.confidence_95"));
}

/* Two copies of a sample, if their errors were independent, would have 1/sqrt(2) of its margin. */
static void a_campaign_gives_the_intervals_of_its_samples(LP_UNUSED_STATE)
{
    assert_exits(
        LP_LONGPOLE("record", "--functional", SMALL, "-o", "a.mfir", "--", "./work", "phases"), 0);
    lp_test_write("two.ini",
                  "[campaign]\nscenarios = none\n[workload w]\ntraces = a.mfir, b.mfir\n");
    assert_exits(LP_RUN("cp", "a.mfir", "b.mfir"), 0);
    json_t *one = LP_LONGPOLE_JSON("whatif", JSON, "-s", "none", "a.mfir");
    json_t *two = lp_test_at(LP_LONGPOLE_JSON("campaign", JSON, "two.ini"), "workloads.0");
    assert_int_equal(lp_test_number(two, "sampled_instructions"),
                     2 * lp_test_number(one, "sampled_instructions"));
    assert_near(
        lp_test_number(two, "scenarios.0.confidence_95.cpi.1") /
                lp_test_number(two, "scenarios.0.cpi") -
            1,
        (lp_test_number(one, "scenarios.0.confidence_95.cycles.1") / lp_test_number(one, CYCLES) -
         1) /
            sqrt(2),
        1e-6);
    assert_contains(LP_LONGPOLE("campaign", "two.ini").out, "+/-");
}

static void a_bad_temporary_folder_is_no_reason_to_fail(LP_UNUSED_STATE)
{
    static const char *const lines[] = {
        "$LONGPOLE run -s none --sample-size 40k -o - -- ./work outer",
        "$LONGPOLE record --functional --exact -o - -- ./work outer | "
        "$LONGPOLE whatif -s none --sample-size 40k -"};
    for (size_t i = 0; i < 2; i++)
        assert_contains(assert_exits(lp_test_shell("export TMPDIR=absent; %s", lines[i]), 0).out,
                        "Sampled ");
}

static void a_short_run_is_answered_from_its_flows_when_its_log_is_lost(LP_UNUSED_STATE)
{
    const char *command =
        "\"$LONGPOLE\" run --format json --repeatable -s gshare.ini --verify -- ./work zeros";
    json_t *replayed = lp_test_json(assert_exits(lp_test_shell("%s", command), 0).out);
    json_t *captured = lp_test_json(
        assert_exits(lp_test_shell("trap '' XFSZ; ulimit -f 16384; %s", command), 0).out);
    assert_near(lp_test_number(captured, CYCLES), lp_test_number(replayed, CYCLES), 0.01);
    assert_true(fabs(lp_test_number(captured, "scenarios.1.verified.error")) < 0.02);
}

static void equal_children_take_equal_cycles(LP_UNUSED_STATE)
{
    json_t *answer = RUN(NO_KERNEL, "-s", "none", "--verify", "--", "./work", "Triplets");
    const double first = lp_test_number(answer, "threads.1.cycles");
    assert_near(lp_test_number(answer, "threads.2.cycles"), first, 0.02);
    assert_near(lp_test_number(answer, "threads.3.cycles"), first, 0.02);
    assert_near(first,
                lp_test_number(RUN(NO_KERNEL, "-s", "none", "--", "./work", "chase"), CYCLES), 0.1);
    assert_true(fabs(lp_test_number(answer, "scenarios.0.verified.error")) < 0.05);
}

static void the_first_write_after_a_fork_faults_and_copies_in_both_processes(LP_UNUSED_STATE)
{
#define KERNEL "scenarios.0.critical_path.kernel"
#define PAGE_COSTS "-s", "none", "--set", "kernel.page_fault=7000", "--set", "kernel.copy=3000"
    const char *const sizes[] = {"40k", "4M"};
    for (size_t i = 0; i < 2; i++) {
        json_t *one = RUN("--sample-size", sizes[i], PAGE_COSTS, "--", "./work", "write");
        json_t *all = RUN("--sample-size", sizes[i], PAGE_COSTS, "--", "./work", "Write");
        assert_near(lp_test_number(all, KERNEL) - lp_test_number(one, KERNEL),
                    2 * 299 * (7000 + 3000), 0.05);
    }
}

static void a_row_is_scaled_by_its_own_flows_or_has_no_figure(LP_UNUSED_STATE)
{
    json_t *sampled = RUN(SMALL, "-s", "none", "--", "./work", "unequal");
    json_t *exact = RUN("-s", "none", "--", "./work", "unequal");
    for (int child = 1; child <= 6; child++) {
        const char *cycles = lp_test_format("threads.%d.cycles", child);
        if (child % 2)
            assert_near(lp_test_number(sampled, cycles), lp_test_number(exact, cycles), 0.05);
        else
            assert_true(json_is_null(lp_test_at(sampled, cycles)));
    }
}

static void kept_windows_are_known_by_their_ledger(LP_UNUSED_STATE)
{
#define FORK "-s", "none", "--", "./work", "fork"
    json_t *first = RUN(SMALL, "--record-log", "kept", FORK);
    assert_int_equal(lp_test_number(RUN(SMALL, "--replay-log", "kept", FORK), CYCLES),
                     lp_test_number(first, CYCLES));
    json_t *other = RUN(SMALL, "--replay-log", "kept", "--set", "branch.predictor=gshare", FORK);
    assert_contains(lp_test_keep(json_dumps(lp_test_at(other, "warnings"), 0)), "predictor");
    assert_contains(
        assert_exits(LP_LONGPOLE("run", "--repeatable", "--exact", "--replay-log", "kept", FORK), 1)
            .err,
        "another --exact");
    RUN(SMALL, "--record-log", "kept", FORK);

    assert_exits(lp_test_shell("mkdir other.windows && echo mine >other.windows/ledger"), 0);
    assert_contains(assert_exits(LP_LONGPOLE("run", "--record-log", "other", FORK), 1).err,
                    "other.windows");
    assert_string_equal(lp_test_read("other.windows/ledger", NULL), "mine\n");
}

static void batches_of_messages_and_splices_are_charged_for_their_bytes(LP_UNUSED_STATE)
{
    json_t *answer = RUN(NO_KERNEL, "--set", "kernel.copy=10000", "-s", "none", "--only",
                         "pass_messages", "--", "./work", "messages");
    assert_near(lp_test_number(answer, KERNEL), 10 * 4 * 4 * 10000, 0.02);
}

/* It is `record --functional --sample-size 20k --only outer` of `work outer`. */
static void a_stored_sample_of_version_2_is_read(LP_UNUSED_STATE)
{
    json_t *answer = LP_LONGPOLE_JSON("whatif", JSON, "-s", "none", STORED);
    assert_near(lp_test_number(answer, "sampled_instructions"), 20000, 0.15);
    assert_near(lp_test_number(answer, CYCLES), 3 * UNIT_CYCLES, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_run_is_answered_from_windows_of_all_its_phases),
        cmocka_unit_test(an_interval_allows_for_what_no_window_has_met),
        cmocka_unit_test(a_count_is_modelled_whole_and_a_region_is_sampled_within),
        cmocka_unit_test(a_region_starts_as_warm_as_it_is_in_the_whole_run),
        cmocka_unit_test(every_thread_and_child_counts_and_has_a_row),
        cmocka_unit_test(the_kernel_is_charged_for_calls_copies_and_first_touches),
        cmocka_unit_test(callers_have_their_shares_in_a_sample),
        cmocka_unit_test(a_recording_keeps_its_windows_and_no_trace_is_made_of_them),
        cmocka_unit_test(a_long_trace_is_sampled_too),
        cmocka_unit_test(an_interruption_gives_the_answer_so_far),
        cmocka_unit_test(a_campaign_gives_the_intervals_of_its_samples),
        cmocka_unit_test(a_bad_temporary_folder_is_no_reason_to_fail),
        cmocka_unit_test(a_short_run_is_answered_from_its_flows_when_its_log_is_lost),
        cmocka_unit_test(equal_children_take_equal_cycles),
        cmocka_unit_test(the_first_write_after_a_fork_faults_and_copies_in_both_processes),
        cmocka_unit_test(a_row_is_scaled_by_its_own_flows_or_has_no_figure),
        cmocka_unit_test(kept_windows_are_known_by_their_ledger),
        cmocka_unit_test(batches_of_messages_and_splices_are_charged_for_their_bytes),
        cmocka_unit_test(a_stored_sample_of_version_2_is_read),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
