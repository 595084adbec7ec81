/* Every command through the shared library, against the command line. */
#include "longpole/call.h"
#include "longpole/whatif.h"
#include "tests/support/process.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0)
#define PROGRAM "--start-at=partition --count=4k --stop -- " LP_BUILD_DIR "/examples/sort"

/* An option is one word, so that these are easily given to either. */
static const char *const lines[] = {
    "run --repeatable --verify=top:1 --count=4k --stop -- ./bare",
    "whatif --core=zen4 --set=core.rob=64 --set=core.iq=32 run.mfir",
    "whatif --quick --format=csv run.mfir",
    "record --output=again.mfir run.mfir",
    "sim run.mfir",
    "path --by=line --paths=2 run.mfir",
    "tma --by=function run.mfir",
    "rank --top=1 run.mfir",
    "interact --count=500 run.mfir",
    "values --count=500 run.mfir",
    "diff --core=zen4 --fail-above=1% run.mfir run.mfir",
    "explore --scenarios=rob.ini --no-verify run.mfir",
    "campaign --scenarios=rob.ini suite.ini",
    "info run.mfir",
    "check run.mfir",
    "config skylake",
    "config --kinds",
    "sample --interval=1000 --output=run.sample run.mfir",
    "characterize run.mfir",
    "correlate --model run.mfir run.mfir",
    "calibrate --simulate --largest=64KiB",
    "profile " LP_SOURCE_DIR "/tests/tracer/host/profile-v1.json",
    "why run.mfir",
    "why --symptom=commit_stall run.mfir",
    "sql run.mfir SELECT/**/pc,text/**/FROM/**/instructions",
    "report --scenarios=rob.ini run.mfir"};

static int prepare(LP_UNUSED_STATE)
{
    if (chdir(lp_test_path(".")) != 0) return -1;
    lp_test_write("rob.ini", "[sweep rob]\ncore.rob = 16, 64\n");
    lp_test_write("suite.ini", "[workload w]\ntraces = run.mfir\n");
    /* The two runs have different environments, and this program never looks at its own. */
    lp_test_compile("bare", "volatile int i;\nvoid _start(void) { for (;;) i *= 3; }",
                    "-static -nostdlib");
    SHELL("\"$LONGPOLE\" record -c skylake -o run.mfir " PROGRAM);
    return 0;
}

static char **words_of(const char *line)
{
    char **words = lp_test_keep(calloc(16, sizeof *words)), *rest = lp_test_keep(strdup(line));
    for (size_t i = 0; (words[i] = strsep(&rest, " ")); i++) {
    }
    return words;
}

static lp_call *call_of(const char *line)
{
    char **word = words_of(line);
    lp_call *call;
    lp_error err;
    assert_ok(lp_call_new(*word, &call, &err), &err);
    while (*++word && strcmp(*word, "--") != 0) {
        char *value = *word + 2;
        const char *option = strncmp(*word, "--", 2) == 0 ? strsep(&value, "=") : NULL;
        if (option)
            assert_ok(lp_call_set(call, option, value, &err), &err);
        else
            lp_call_add_operand(call, *word);
    }
    if (*word) lp_call_set_program(call, word + 1);
    return call;
}

static const char *printed_by(const char *line)
{
    const char *words[20] = {LP_BINARY, NULL, "--format=json"};
    char **given = words_of(line);
    size_t count = 3;
    words[1] = *given;
    if (strcmp(*given, "report") == 0) words[count++] = "--output=-";
    while (*++given) words[count++] = *given;
    return assert_exits(lp_test_run((lp_test_command){.words = words}), 0).out;
}

static void the_library_gives_what_the_command_line_prints(LP_UNUSED_STATE)
{
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        lp_call *call = call_of(lines[i]);
        const lp_result *result;
        lp_error err;
        assert_ok(lp_call_run(call, &result, &err), &err);
        lp_test_write("library", result->text);
        lp_test_write("printed", printed_by(lines[i]));
        const char *difference = LP_RUN("diff", "library", "printed").out;
        if (*difference) fail_msg("%s: %.500s", lines[i], difference);
        assert_true(strlen(result->text) > 100);
        lp_call_free(call);
    }
}

static void no_command_that_reports_is_missing_above(LP_UNUSED_STATE)
{
    const char *listed = lp_test_read(LP_SOURCE_DIR "/cli/commands.def", NULL);
    size_t reporting = 0;
    while ((listed = strstr(listed, "\nCOMMAND("))) {
        listed += strlen("\nCOMMAND(");
        const char *name = lp_test_format("%.*s", (int)strcspn(listed, ","), listed);
        if (!strstr(LP_LONGPOLE("help", name).out, "--format table|json|csv")) continue;
        size_t i = 0;
        while (i < sizeof lines / sizeof *lines && strcmp(*words_of(lines[i]), name) != 0) i++;
        if (i == sizeof lines / sizeof *lines) fail_msg("no line asks for %s", name);
        reporting++;
    }
    assert_true(reporting >= 22);
}

static void a_command_that_only_writes_a_file_writes_the_same(LP_UNUSED_STATE)
{
    lp_call *call = call_of("export --to=kanata --output=ours.kanata run.mfir");
    const lp_result *result;
    lp_error err;
    assert_ok(lp_call_run(call, &result, &err), &err);
    assert_null(result->text);
    lp_call_free(call);
    SHELL("\"$LONGPOLE\" export --to kanata -o - run.mfir | cmp - ours.kanata");

    call = call_of("whatif --output=run.mfir run.mfir");
    assert_int_equal(lp_call_run(call, &result, &err), LP_BAD_USAGE);
    assert_contains(err.message, "would overwrite the input");
    lp_call_free(call);
}

typedef struct {
    lp_call *call;
    uint64_t done;
    size_t warnings;
} onlooker;

static void cancel_at_once(void *context, const lp_progress *progress)
{
    onlooker *self = context;
    /* Only once: a second request would end the second pass too. */
    if (!progress->phase || !progress->done || self->done) return;
    self->done = progress->done;
    lp_call_cancel(self->call);
}

static void count_warning(void *context, lp_message_kind kind, const char *text)
{
    ((onlooker *)context)->warnings += kind == LP_WARNING && *text;
}

static void a_cancel_keeps_what_was_measured_or_fails_as_interrupted(LP_UNUSED_STATE)
{
    const char *endless = lp_test_compile("endless", "int main(void) { for (;;); }", "-static");
    onlooker self = {.call = call_of(lp_test_format("run --scenarios=none -- %s", endless))};
    const lp_result *result;
    lp_error err;
    lp_call_observe(self.call, cancel_at_once, count_warning, &self);
    assert_ok(lp_call_run(self.call, &result, &err), &err);
    json_t *answer = lp_test_json(result->text);
    assert_true(json_is_true(lp_test_at(answer, "interrupted")));
    assert_true(self.done && lp_test_number(answer, "instructions") > 0);
    assert_true(self.warnings > 0);
    assert_int_equal(self.warnings, result->warning_count);
    assert_contains(lp_test_keep(json_dumps(lp_test_at(answer, "warnings"), 0)), "interrupted");
    lp_call_free(self.call);

    const char *const failing[] = {"tma run.mfir", "calibrate --simulate",
                                   lp_test_format("sim --count=1G -- %s", endless)};
    for (size_t i = 0; i < sizeof failing / sizeof *failing; i++) {
        self.done = 0;
        self.call = call_of(failing[i]);
        lp_call_observe(self.call, cancel_at_once, NULL, &self);
        assert_int_equal(lp_call_run(self.call, &result, &err), LP_INTERRUPTED);
        lp_call_free(self.call);
    }
}

static void a_wrong_request_is_a_message(LP_UNUSED_STATE)
{
    lp_call *call;
    const lp_result *result;
    lp_error err;
    assert_int_equal(lp_call_new("whatfi", &call, &err), LP_BAD_USAGE);
    assert_contains(err.message, "'whatif'");
    call = call_of("whatif");
    assert_int_equal(lp_call_set(call, "cuont", "5", &err), LP_BAD_USAGE);
    assert_contains(err.message, "'count'");
    assert_int_equal(lp_call_set(call, "count", NULL, &err), LP_BAD_USAGE);
    assert_int_equal(lp_call_set(call, "quick", "no", &err), LP_BAD_USAGE);
    assert_int_equal(lp_call_run(call, &result, &err), LP_BAD_USAGE);
    assert_contains(err.message, "needs an INPUT");
    assert_int_equal(lp_call_run(call, &result, &err), LP_BAD_USAGE);
    lp_call_free(call);
    const char *const refused[] = {"info --format=table run.mfir", "info -- true", "run --"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        call = call_of(refused[i]);
        assert_int_equal(lp_call_run(call, &result, &err), LP_BAD_USAGE);
        lp_call_free(call);
    }
}

static void a_job_without_a_machine_takes_that_of_a_recording(LP_UNUSED_STATE)
{
    lp_test_write("half.ini", "[scenario half]\ncore.rob = 0.1x\n");
    json_t *printed =
        lp_test_json(printed_by("whatif --core=skylake --scenarios=half.ini run.mfir"));
    lp_whatif *job;
    lp_error err;
    assert_ok(lp_whatif_new(NULL, NULL, &job, &err), &err);
    assert_ok(lp_whatif_add_scenario(job, "half", "core.rob = 0.1x", &err), &err);
    assert_ok(lp_whatif_run_input(job, "run.mfir", NULL, &err), &err);
    assert_int_equal(lp_whatif_answer_at(job, 0)->cycles,
                     lp_test_number(printed, "scenarios.0.cycles"));
    assert_int_equal(lp_whatif_answer_at(job, 1)->cycles,
                     lp_test_number(printed, "scenarios.1.cycles"));
    lp_whatif_free(job);
}

static void a_job_may_allow_its_files_plugins(LP_UNUSED_STATE)
{
    const char *machine = lp_test_write("m.ini", "[branch]\npredictor = plugin:mine.so\n");
    lp_whatif *job;
    lp_error err;
    assert_int_equal(lp_whatif_new(machine, NULL, &job, &err), LP_BAD_INPUT);
    assert_contains(err.message, "would run the code in");
    assert_ok(lp_whatif_new_with_plugins(machine, NULL, &job, &err), &err);
    lp_whatif_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_gives_what_the_command_line_prints),
        cmocka_unit_test(no_command_that_reports_is_missing_above),
        cmocka_unit_test(a_command_that_only_writes_a_file_writes_the_same),
        cmocka_unit_test(a_cancel_keeps_what_was_measured_or_fails_as_interrupted),
        cmocka_unit_test(a_wrong_request_is_a_message),
        cmocka_unit_test(a_job_without_a_machine_takes_that_of_a_recording),
        cmocka_unit_test(a_job_may_allow_its_files_plugins)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
