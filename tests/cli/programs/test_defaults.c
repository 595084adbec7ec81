/* What commands and campaigns do to a program by default, and what the user can choose instead. */
#include "tests/cli/programs/commands.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0)

static int prepare(void **state)
{
    return unsetenv("LONGPOLE_REPEATABLE") || prepare_guest(state);
}

static json_t *report_of(const program_command *command, const char *options, const char *mode)
{
    const char *all = lp_test_format("--format json %s", options);
    return lp_test_json(SHELL("%s", command_line(command, all, mode)).out);
}

static void every_command_lets_a_writer_finish_unless_told_to_stop(LP_UNUSED_STATE)
{
    for (const program_command *command = program_commands; command->words; command++) {
        json_t *report = report_of(command, "--count 3000", "write");
        assert_string_equal(lp_test_string(report, "ending"), "finished");
        assert_true(json_is_true(lp_test_at(report, "ran_on")));
        assert_true(json_is_false(lp_test_at(report, "repeatable")));

        report = report_of(command, "--count 3000 --stop --repeatable", "write");
        assert_string_equal(lp_test_string(report, "ending"), "stopped");
        assert_true(json_is_false(lp_test_at(report, "ran_on")));
        assert_true(json_is_true(lp_test_at(report, "repeatable")));
    }
}

static void a_program_that_ran_on_was_not_measured_whole(LP_UNUSED_STATE)
{
    lp_test_result result =
        SHELL("\"$LONGPOLE\" run -s none --warmup 0 --count 3000 -- ./guest write");
    assert_contains(result.err, "The program ran on unmeasured, and finished.");
    assert_contains(result.err, "a cold start");
    assert_null(
        strstr(SHELL("\"$LONGPOLE\" run -s none --warmup 0 -- ./guest write").err, "a cold start"));

    SHELL(
        "\"$LONGPOLE\" record --functional --warmup 0 --count 3000 -o part.mfir -- ./guest write");
    assert_contains(SHELL("\"$LONGPOLE\" whatif -s none part.mfir").err, "a cold start");
    assert_string_equal(
        lp_test_string(LP_LONGPOLE_JSON("info", "--format", "json", "part.mfir"), "ending"),
        "finished");
}

static void a_campaign_stops_a_writer_only_where_it_says_so(LP_UNUSED_STATE)
{
    lp_test_write("stops.ini", "[campaign]\nscenarios = none\ncount = 3000\n"
                               "[workload a]\nprogram = ./guest write\n"
                               "[workload b]\nprogram = ./guest write\nstop = yes\n");
    json_t *report = LP_LONGPOLE_JSON("campaign", "--format", "json", "stops.ini");
    assert_true(json_is_true(lp_test_at(report, "workloads.0.ran_on")));
    assert_string_equal(lp_test_string(report, "workloads.1.ending"), "stopped");
}

static const char draws_source[] = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                                   "int main(void) {\n"
                                   "    unsigned long drawn;\n"
                                   "    FILE *file = fopen(getenv(\"TO\"), \"w\");\n"
                                   "    return getentropy(&drawn, sizeof drawn) || fprintf(file, "
                                   "\"%d\\n%lx\\n\", getpid(), drawn) < 0;\n"
                                   "}\n";

/* Runs two jobs side by side, which must differ in PID and in bytes, and gives what both drew. */
static const char *draw(const char *setting)
{
    lp_test_write("draws.ini",
                  lp_test_format("[campaign]\nscenarios = none\n%s\n"
                                 "[workload a]\nprogram = ./draws\nenvironment = TO=a\n"
                                 "[workload b]\nprogram = ./draws\nenvironment = TO=b\n",
                                 setting));
    json_t *report = lp_test_json(
        SHELL("rm -rf draws.results; \"$LONGPOLE\" campaign -j2 --format json draws.ini").out);
    assert_int_equal(json_is_true(lp_test_at(report, "repeatable")), *setting != '\0');
    assert_string_equal(SHELL("sort -u a b | wc -l").out, "4\n");
    return SHELL("cat a b").out;
}

static void jobs_differ_from_each_other_and_repeat_only_when_asked(LP_UNUSED_STATE)
{
    lp_test_compile("draws", draws_source, "-static");
    assert_string_not_equal(draw(""), draw(""));
    assert_string_equal(draw("repeatable = yes"), draw("repeatable = yes"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_lets_a_writer_finish_unless_told_to_stop),
        cmocka_unit_test(a_program_that_ran_on_was_not_measured_whole),
        cmocka_unit_test(a_campaign_stops_a_writer_only_where_it_says_so),
        cmocka_unit_test(jobs_differ_from_each_other_and_repeat_only_when_asked)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
