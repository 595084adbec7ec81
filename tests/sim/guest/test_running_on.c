/* A program is not left half way through a change to a file, and the user's signals reach it. */
#include "mfir/file.h"
#include "tests/sim/guest/guests.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define REGION "--start-at work --count 1000"

enum { STATUS = 7 }; /* Of programs/changing.c. */

static const char *changing(void)
{
    unlink("finished");
    lp_test_write("work/data", "text");
    return lp_test_guest("changing.c", "-w");
}

static bool finishes(const char *command, const char *arguments)
{
    assert_exits(
        lp_test_shell("\"$LONGPOLE\" >/dev/null %s -- '%s' %s", command, changing(), arguments), 0);
    return lp_test_exists("finished");
}

static void sort_leaves_its_file_whole(LP_UNUSED_STATE)
{
    assert_exits(
        lp_test_shell("seq 1 20000 >d; sort -r d >want; \"$LONGPOLE\" run -s none --skip 1M "
                      "--count 1k -- sort -r -o d d && cmp d want"),
        0);
}

static void each_kind_of_change_has_it_run_on_and_nothing_else_does(LP_UNUSED_STATE)
{
    static const char *const changes[] = {"open",        "create", "truncate",     "rename",
                                          "unlink",      "chmod",  "print >>data", "print 1<>data",
                                          "map 5<>data", "child"};
    static const char *const others[] = {"read", "read 5<data", "fail",
                                         "null", "memory",      "complain 2>>data"};
    for (size_t i = 0; i < LP_COUNT_OF(changes); i++)
        if (!finishes("sim " REGION, changes[i])) fail_msg("%s was stopped", changes[i]);
    for (size_t i = 0; i < LP_COUNT_OF(others); i++)
        if (finishes("sim " REGION, others[i])) fail_msg("%s ran on", others[i]);
}

static void output_that_someone_awaits_is_whole(LP_UNUSED_STATE)
{
    assert_exits(lp_test_shell("seq 1 2000 >d; lp() { \"$LONGPOLE\" sim --count 1k -- \"$@\"; }; "
                               "lp gzip -c d >d.gz && gzip -dc d.gz | cmp - d && "
                               "test $(lp sort -r d | wc -l) = 2000"),
                 0);
}

static void only_the_programs_own_output_is_awaited(LP_UNUSED_STATE)
{
    static const struct {
        const char *options, *rest;
        bool runs_on;
    } cases[] = {{"", ">out", true},
                 {"", ">out 2>&1", true},
                 {"", "5<>data", true},
                 {"", "3>out", true},
                 {"--repeatable", ">out", true},
                 {"--format json -o report.json", ">out", true},
                 {"--format json", "3>out", true},
                 {"--stop", ">out", false},
                 {"--format json", ">out 2>messages 3>&1", false},
                 {"-o -", ">out", false},
                 {"-o /dev/fd/3", "3>out", false},
                 {"", "3>&2", false}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++)
        if (finishes(lp_test_format("sim %s " REGION, cases[i].options),
                     lp_test_format("read %s", cases[i].rest)) != cases[i].runs_on)
            fail_msg("%s -- ... %s", cases[i].options, cases[i].rest);
    assert_false(finishes("sim " REGION, "close >out"));
    /* The pipe's reader has gone by the time that the FIFO opens. */
    assert_exits(lp_test_shell("mkfifo gone; { : <gone; \"$LONGPOLE\" sim " REGION
                               " -- '%s' read; } | { exec <&-; : >gone; }",
                               changing()),
                 0);
    assert_false(lp_test_exists("finished"));
}

static void every_command_lets_it_unless_told_to_stop(LP_UNUSED_STATE)
{
    static const char *const commands[] = {"run -s none --verify", "record -o timed.mfir",
                                           "record --functional -o flows.mfir",
                                           "sample --interval 1000 -o sample"};
    for (size_t i = 0; i < LP_COUNT_OF(commands); i++) {
        assert_true(finishes(lp_test_format("%s " REGION, commands[i]), "open"));
        assert_false(finishes(lp_test_format("%s --stop " REGION, commands[i]), "open"));
    }
}

static void the_facts_tell_of_it_in_each_pass_and_in_a_recording(LP_UNUSED_STATE)
{
    lp_test_job job = {
        .argv = LP_ARGV(changing(), "open"),
        .region = {.start_at = "work"},
        .options.guest = {.spans = &(lp_span){100, 0, 100}, .span_count = 1, .record_log = "log"}};
    for (int pass = 0; pass < 2; pass++) {
        lp_test_tally tally = lp_test_count(job);
        assert_int_equal(tally.instructions, 100);
        assert_int_equal(tally.exit_status, STATUS);
        assert_true(tally.ran_on);
        assert_int_equal(unlink("finished"), pass ? -1 : 0);
        job.options.guest.replay_log = "log";
    }
    job.options.guest.replay_log = NULL;
    job.stop = true;
    lp_test_tally stopped = lp_test_count(job);
    assert_int_equal(stopped.exit_status, -1);
    assert_contains(stopped.warnings, "stopped after it had begun to change");

    assert_true(finishes("record --repeatable --functional -o flows.mfir " REGION, "open"));
    lp_mfir_file *file;
    lp_error err;
    assert_ok(lp_mfir_open("flows.mfir", &file, &err), &err);
    const lp_source_facts *facts = lp_mfir_facts(file);
    assert_true(facts->exited && facts->ran_on && facts->repeatable);
    assert_int_equal(facts->exit_status, STATUS);
    lp_mfir_close(file);
}

static void closing_the_source_early_lets_it_too(LP_UNUSED_STATE)
{
    for (int changes = 0; changes < 2; changes++) {
        lp_program program = {.argv = LP_ARGV(changing(), changes ? "open" : "read")};
        lp_source *source;
        const lp_batch *batch;
        lp_error err;
        assert_ok(lp_program_open(&program, NULL, &(lp_region){.start_at = "work"},
                                  &(lp_program_options){0}, &source, &err),
                  &err);
        assert_ok(lp_source_next(source, &batch, &err), &err);
        lp_source_close(source);
        assert_int_equal(lp_test_exists("finished"), changes);
    }
}

static void so_does_a_failure_of_longpoles(LP_UNUSED_STATE)
{
    static const char *const failures[] = {
        "$RUN run -s none --start-at main -- $PROGRAM ptrace",
        "$RUN sim --stuck-cycles 2 --start-at work -- $PROGRAM",
        "trap '' XFSZ; ulimit -f 64; $RUN record --start-at work -o large.mfir -- $PROGRAM"};
    for (size_t i = 0; i < LP_COUNT_OF(failures); i++) {
        assert_exits(lp_test_shell("RUN=$LONGPOLE PROGRAM='%s open'; %s", changing(), failures[i]),
                     1);
        assert_true(lp_test_exists("finished"));
    }
    /* SIGPIPE kills Longpole. The last reader of the pipe ends when the program has. */
    lp_test_shell(
        "{ \"$LONGPOLE\" record --start-at work -o - -- '%s' open | head -c 100k; } 2>&1 | wc",
        changing());
    assert_true(lp_test_exists("finished"));
}

static lp_test_process start(const char *change, const char *then)
{
    lp_test_process process = lp_test_start(
        (lp_test_command){LP_WORDS(LP_BINARY, "run", "-s", "none", "--format", "json", "--start-at",
                                   "main", "--", changing(), change, then),
                          .environment = LP_WORDS("LONGPOLE_REPEATABLE=0"), .timeout_seconds = 30});
    lp_test_await_output(process, "ready");
    return process;
}

static void each_request_to_stop_reaches_the_handler_once(LP_UNUSED_STATE)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < 2 * LP_COUNT_OF(signals); i++) {
        lp_test_process process = start("read", i == 1 ? "pause" : "catch");
        usleep(20000);
        kill(i % 2 ? process.pid : -process.pid, signals[i / 2]);
        lp_test_result result = lp_test_wait(process);
        assert_string_equal(lp_test_read("finished", NULL), "1");
        assert_exits(result, signals[i / 2] == SIGHUP ? 128 + SIGHUP : 0);
        if (result.status) continue;
        json_t *report = lp_test_json(result.out);
        assert_int_equal(lp_test_number(report, "exit_status"), STATUS);
        assert_true(json_is_true(lp_test_at(report, "interrupted")));
    }
}

static void a_signal_to_the_program_alone_does_not_end_the_region(LP_UNUSED_STATE)
{
    lp_test_process process = lp_test_start(
        (lp_test_command){LP_WORDS(LP_BINARY, "sim", "--format", "json", "--start-at", "creat",
                                   "--", changing(), "read", "pause"),
                          .environment = LP_WORDS("LONGPOLE_REPEATABLE=0"), .timeout_seconds = 30});
    lp_test_await_output(process, "ready");
    usleep(20000);
    kill((pid_t)strtol(lp_test_read(process.err_path, NULL) + strlen("ready"), NULL, 10), SIGHUP);
    json_t *report = lp_test_json(assert_exits(lp_test_wait(process), 0).out);
    assert_int_equal(lp_test_number(report, "exit_status"), STATUS);
}

static void a_second_ctrl_c_ends_a_program_that_goes_on(LP_UNUSED_STATE)
{
    lp_test_process process = start("open", "persist");
    kill(-process.pid, SIGINT);
    usleep(1500000);
    assert_int_equal(kill(-process.pid, SIGINT), 0);
    lp_test_result result = assert_exits(lp_test_wait(process), 0);
    assert_true(json_is_null(lp_test_at(lp_test_json(result.out), "exit_status")));
    assert_contains(result.err, "data, which may be incomplete");

    process = start("read", "ignore");
    kill(-process.pid, SIGINT);
    assert_exits(lp_test_wait(process), 0);
}

int main(void)
{
    if (chdir(lp_test_folder("work")) != 0) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sort_leaves_its_file_whole),
        cmocka_unit_test(each_kind_of_change_has_it_run_on_and_nothing_else_does),
        cmocka_unit_test(output_that_someone_awaits_is_whole),
        cmocka_unit_test(only_the_programs_own_output_is_awaited),
        cmocka_unit_test(every_command_lets_it_unless_told_to_stop),
        cmocka_unit_test(the_facts_tell_of_it_in_each_pass_and_in_a_recording),
        cmocka_unit_test(closing_the_source_early_lets_it_too),
        cmocka_unit_test(so_does_a_failure_of_longpoles),
        cmocka_unit_test(each_request_to_stop_reaches_the_handler_once),
        cmocka_unit_test(a_signal_to_the_program_alone_does_not_end_the_region),
        cmocka_unit_test(a_second_ctrl_c_ends_a_program_that_goes_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
