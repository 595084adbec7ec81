/* Random bytes, PIDs, the date and standard output: real by default, and fixed on request. */
#include "base/names.h"
#include "tests/sim/guest/guests.h"
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *outside(void)
{
    return lp_test_guest("outside.c", "-w");
}

/* Adds each line to `seen`, and fails if it is there. */
static void assert_all_new(const char *output, lp_names *seen)
{
    enum { LEAST_LINES = 1 + 3 * 4 };
    size_t before = seen->texts.count;
    for (char *rest = (char *)lp_test_format("%s", output), *line; *(line = strsep(&rest, "\n"));) {
        if (lp_names_find(seen, line) >= 0) fail_msg("%s came twice:\n%s", line, output);
        lp_names_number(seen, line);
    }
    assert_true(seen->texts.count - before >= LEAST_LINES);
}

static void assert_real_and_replayed(const char *program)
{
    lp_names seen = {0};
    lp_test_job job = {.argv = LP_ARGV(program, "bytes"),
                       .varies = true,
                       .options.guest = {.values = true, .record_log = "log"}};
    assert_all_new(lp_test_count(job).output, &seen);
    lp_test_tally recorded = lp_test_count(job);
    assert_all_new(recorded.output, &seen);
    assert_false(recorded.repeatable);
    lp_names_free(&seen);

    job.options.guest.replay_log = "log";
    job.varies = false; /* The log says which it was. */
    lp_test_tally replayed = lp_test_count(job);
    assert_int_equal(replayed.digest, recorded.digest);
    assert_false(replayed.repeatable);
}

static void no_two_processes_share_bytes_or_a_pid_and_a_replay_has_the_same(LP_UNUSED_STATE)
{
    assert_real_and_replayed(outside());
    assert_real_and_replayed(lp_test_guest_for("aarch64", "outside.c"));
    assert_real_and_replayed(lp_test_guest_for("riscv64", "outside.c"));
}

static void repeatable_children_and_variants_still_differ(LP_UNUSED_STATE)
{
    lp_names seen = {0};
    for (uint32_t variant = 0; variant < 3; variant++) {
        lp_test_job job = {.argv = LP_ARGV(outside(), "bytes"), .variant = variant};
        lp_test_tally first = lp_test_count(job), second = lp_test_count(job);
        assert_true(first.repeatable);
        assert_string_equal(first.output, second.output);
        assert_int_equal(first.digest, second.digest);
        assert_all_new(first.output, &seen);
    }
    assert_true(lp_names_find(&seen, "5000000") >= 0);
    lp_names_free(&seen);
}

static void the_clock_starts_today_counts_instructions_and_sees_no_future_file(LP_UNUSED_STATE)
{
    long date[2], step[2], age[2];
    time_t before = time(NULL);
    for (int varies = 0; varies < 2; varies++) {
        lp_test_job job = {.argv = LP_ARGV(outside(), "clock"),
                           .varies = varies,
                           .options.guest = {.values = true, .record_log = "log"}};
        lp_test_tally recorded = lp_test_count(job);
        char *rest;
        date[varies] = strtol(recorded.output, &rest, 10);
        step[varies] = strtol(rest, &rest, 10);
        age[varies] = strtol(rest, &rest, 10);
        job.options.guest.replay_log = "log";
        assert_int_equal(lp_test_count(job).digest, recorded.digest);
    }
    assert_int_equal(date[0], (56 * 365 + 14) * 86400L); /* 2026 */
    assert_in_range(date[1], before, time(NULL) + 1);
    assert_int_equal(step[1], step[0]);
    assert_in_range(step[1], 1, 100);
    assert_in_range(age[1], 0, 100000000);
}

static void find_does_not_take_an_old_file_for_a_new_one(LP_UNUSED_STATE)
{
    assert_exits(lp_test_shell("mkdir d; touch d/new; touch -d '3 days ago' d/old"), 0);
    lp_test_job job = {.argv = LP_ARGV("find", "d", "-type", "f", "-mtime", "-1"), .varies = true};
    assert_string_equal(lp_test_count(job).output, "d/new\n");
}

/* The test's own time limit is shorter than the sleep. */
static void a_sleep_is_skipped_unless_the_program_then_looks_outside(LP_UNUSED_STATE)
{
    lp_test_job job = {.argv = LP_ARGV(outside(), "sleep"), .varies = true};
    assert_string_equal(lp_test_count(job).output, "0");

    lp_test_process process =
        lp_test_start((lp_test_command){LP_WORDS(LP_BINARY, "sim", "--format", "json", "--start-at",
                                                 "main", "--", outside(), "poll"),
                                        .environment = LP_WORDS("LONGPOLE_REPEATABLE=0")});
    lp_test_await_output(process, "ready");
    usleep(500000);
    lp_test_write("work/awaited", "");
    json_t *report = lp_test_json(assert_exits(lp_test_wait(process), 0).out);
    assert_int_equal(lp_test_number(report, "exit_status"), 0);
}

static void standard_output_is_the_file_that_it_is(LP_UNUSED_STATE)
{
    for (int varies = 0; varies < 2; varies++) {
        lp_test_job job = {.argv = LP_ARGV(outside(), "header"), .varies = varies};
        assert_string_equal(lp_test_count(job).output, "headbody");
    }
    /* Taking it for a pipe, cat would copy until the disk or this limit is full. */
    lp_test_shell(
        "echo line >f; ulimit -f 64; LONGPOLE_REPEATABLE=0 \"$LONGPOLE\" sim -- cat f >>f");
    assert_string_equal(lp_test_read("f", NULL), "line\n");
}

int main(void)
{
    if (chdir(lp_test_folder("work")) != 0) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_processes_share_bytes_or_a_pid_and_a_replay_has_the_same),
        cmocka_unit_test(repeatable_children_and_variants_still_differ),
        cmocka_unit_test(the_clock_starts_today_counts_instructions_and_sees_no_future_file),
        cmocka_unit_test(find_does_not_take_an_old_file_for_a_new_one),
        cmocka_unit_test(a_sleep_is_skipped_unless_the_program_then_looks_outside),
        cmocka_unit_test(standard_output_is_the_file_that_it_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
