/* Every report of a program says whether it finished, failed or was stopped. */
#include "base/alloc.h"
#include "base/text.h"
#include "tests/cli/programs/commands.h"
#include "tests/support/browser.h"
#include <signal.h>
#include <string.h>

typedef struct {
    const char *options, *mode;
    const char *name, *sentence, *exit_status; /* The last as in CSV. */
} ending;

static const ending endings[] = {
    {"", "", "finished", "The program finished.", "0"},
    {"", "fail", "failed", "The program failed. It exited with status 3.", "3"},
    {"--count 3000 --stop", "", "stopped", "The program was stopped before its end.", ""}};

static lp_test_result run(const program_command *command, const ending *end, const char *options)
{
    const char *all = lp_test_format("%s %s", end->options, options);
    return assert_exits(lp_test_shell("%s", command_line(command, all, end->mode)), 0);
}

static void assert_json_tells(json_t *report, const ending *end)
{
    assert_string_equal(lp_test_string(report, "ending"), end->name);
    if (*end->exit_status)
        assert_int_equal(lp_test_number(report, "exit_status"), *end->exit_status - '0');
    else
        assert_true(json_is_null(lp_test_at(report, "exit_status")));
}

/* Python reads it, so that a row that lacks a field is seen. */
static void assert_csv_tells(const char *csv, const ending *end)
{
    const char *script = "import csv, sys; print(*{row['ending'] + ',' + row['exit_status'] "
                         "for row in csv.DictReader(sys.stdin)})";
    lp_test_result read = lp_test_run(
        (lp_test_command){.words = LP_WORDS("python3", "-S", "-c", script), .input = csv});
    assert_string_equal(read.out, lp_test_format("%s,%s\n", end->name, end->exit_status));
}

/* Each command meets each ending and each format, and each format each ending. */
static void tables_json_and_csv_tell_it(LP_UNUSED_STATE)
{
    size_t turn = 0;
    for (const program_command *command = program_commands; command->words; command++, turn++) {
        const ending *table = &endings[turn % 3], *json = &endings[(turn + 1) % 3],
                     *csv = &endings[(turn + 2) % 3];
        assert_contains(run(command, table, "").err, table->sentence);
        assert_json_tells(lp_test_json(run(command, json, "--format json").out), json);
        assert_csv_tells(run(command, csv, "--format csv").out, csv);
    }
}

static const char *text_of_page(const char *path)
{
    return json_string_value(lp_test_page(path, "return document.body.innerText"));
}

static void pages_tell_it(LP_UNUSED_STATE)
{
    const program_command report = {.words = "report -s none"},
                          study = {.words = "explore -s sweep.ini"};
    run(&report, &endings[1], "-o report.json");
    json_t *data = lp_test_json(lp_test_read("report.json", NULL));
    assert_json_tells(data, &endings[1]);
    assert_json_tells(lp_test_at(data, "characterize"), &endings[1]);
    run(&report, &endings[1], "-o report.csv");
    assert_csv_tells(lp_test_read("report.csv", NULL), &endings[1]);

    run(&report, &endings[2], "-o report.html");
    assert_true(lp_ends_with(lp_test_read("report.html", NULL), "</html>\n"));
    assert_contains(text_of_page("report.html"), endings[2].sentence);
    run(&study, &endings[0], "-o study.html");
    assert_contains(text_of_page("study.html"), endings[0].sentence);
}

static void a_sample_remembers_it(LP_UNUSED_STATE)
{
    const program_command sample = {.words = "sample --interval 1000 -o kept"},
                          ask = {.words = "run -s none --sample kept --format json"};
    for (const ending *end = endings; end < endings + LP_COUNT_OF(endings); end++) {
        run(&sample, end, "");
        assert_json_tells(lp_test_json(lp_test_shell("%s", command_line(&ask, "", end->mode)).out),
                          end);
    }
}

static void a_trace_has_no_ending(LP_UNUSED_STATE)
{
    const char *trace = LP_SOURCE_DIR "/tests/engine/samples/multiplies.edge";
    const char *machine = LP_SOURCE_DIR "/tests/engine/samples/machine.ini";
    json_t *report = LP_LONGPOLE_JSON("whatif", "-c", machine, "--format", "json", trace);
    assert_true(json_is_null(lp_test_at(report, "ending")));
    assert_null(
        strstr(assert_exits(LP_LONGPOLE("whatif", "-c", machine, trace), 0).out, "program"));
}

static lp_test_result profile(const char *options, const char *script)
{
    need_sampling();
    return lp_test_shell("\"$LONGPOLE\" profile %s -- sh -c '%s'", options, script);
}

static void a_profile_tells_it_too(LP_UNUSED_STATE)
{
    const char *const scripts[] = {"true", "exit 3", "exec sleep 60"};
    for (size_t i = 0; i < LP_COUNT_OF(endings); i++) {
        const char *options = i == 2 ? "--duration 100ms -o saved.json" : "-o saved.json";
        assert_contains(profile(options, scripts[i]).err, endings[i].sentence);
        assert_json_tells(lp_test_json(lp_test_read("saved.json", NULL)), &endings[i]);
        assert_contains(LP_LONGPOLE("profile", "saved.json").out, endings[i].sentence);
    }
    assert_exits(LP_LONGPOLE("profile", "saved.json", "-o", "saved.html"), 0);
    assert_contains(text_of_page("saved.html"), endings[2].sentence);
}

/* It goes on once the test has made the file `go`. */
#define WRITER "exec 3>result; until [ -e go ]; do sleep 0.01; done; echo whole >&3"

static void a_profiled_command_that_is_writing_a_file_runs_on(LP_UNUSED_STATE)
{
    need_sampling();
    lp_test_process process = lp_test_start((lp_test_command){
        .words = LP_WORDS(LP_BINARY, "profile", "--duration", "500ms", "--", "sh", "-c", WRITER)});
    lp_test_await_output(process, "is writing");
    lp_test_write("go", "");
    assert_contains(assert_exits(lp_test_wait(process), 0).err, "ran on unmeasured, and finished");
    assert_string_equal(lp_test_read("result", NULL), "whole\n");

    assert_exits(LP_RUN("rm", "go"), 0);
    assert_contains(profile("--duration 500ms --stop", WRITER).err, endings[2].sentence);
    assert_string_equal(lp_test_read("result", NULL), "");
}

static void a_command_that_the_watchdog_ends_is_stopped(LP_UNUSED_STATE)
{
    lp_test_result result = profile("--watch '*' --for 0.2 --signal KILL", "while :; do :; done");
    assert_contains(assert_exits(result, 128 + SIGKILL).err, "it is sent the signal KILL");
    assert_contains(result.err, endings[2].sentence);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_json_and_csv_tell_it),
        cmocka_unit_test(pages_tell_it),
        cmocka_unit_test(a_sample_remembers_it),
        cmocka_unit_test(a_trace_has_no_ending),
        cmocka_unit_test(a_profile_tells_it_too),
        cmocka_unit_test(a_profiled_command_that_is_writing_a_file_runs_on),
        cmocka_unit_test(a_command_that_the_watchdog_ends_is_stopped)};
    return cmocka_run_group_tests(tests, prepare_guest, NULL);
}
