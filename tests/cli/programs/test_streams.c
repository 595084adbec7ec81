/* A program's standard output is its own, unless JSON or CSV is to go there. */
#include "tests/cli/programs/commands.h"
#include <string.h>

static lp_test_result run(const program_command *command, const char *options)
{
    return assert_exits(lp_test_shell("%s", command_line(command, options, "")), 0);
}

static void a_table_goes_to_standard_error(LP_UNUSED_STATE)
{
    for (const program_command *command = program_commands; command->words; command++) {
        lp_test_result result = run(command, "");
        assert_string_equal(result.out, GUEST_OUTPUT);
        assert_contains(result.err, command->heading);
    }
}

static void json_and_csv_have_standard_output_to_themselves(LP_UNUSED_STATE)
{
    for (const program_command *command = program_commands; command->words; command++) {
        lp_test_result json = run(command, "--format json"), csv = run(command, "--format csv");
        assert_true(json_is_object(lp_test_json(json.out)));
        assert_contains(json.err, GUEST_OUTPUT);
        assert_non_null(strchr(csv.out, ','));
        assert_null(strstr(csv.out, GUEST_OUTPUT));
        assert_contains(csv.err, GUEST_OUTPUT);
    }
}

static void with_a_file_for_the_report_nothing_is_moved(LP_UNUSED_STATE)
{
    for (const program_command *command = program_commands; command->words; command++) {
        if (command->product) continue;
        lp_test_result table = run(command, "-o report.txt");
        assert_string_equal(table.out, GUEST_OUTPUT);
        assert_null(strstr(table.err, command->heading));
        assert_contains(lp_test_read("report.txt", NULL), command->heading);
        assert_string_equal(run(command, "-o report.json").out, GUEST_OUTPUT);
    }
    const program_command page = {.words = "report -s none"};
    assert_string_equal(run(&page, "-o page.html").out, GUEST_OUTPUT);
    assert_string_equal(run(&page, "-o page.json").out, GUEST_OUTPUT);
    const program_command sample = {.words = "sample --interval 1000"};
    assert_string_equal(run(&sample, "-o folder.json").out, GUEST_OUTPUT);
}

static void an_archive_that_is_redirected_is_whole(LP_UNUSED_STATE)
{
    lp_test_write("text", "some text\n");
    lp_test_result result = assert_exits(
        lp_test_shell("\"$LONGPOLE\" run -s none -- gzip -nc text >out.gz && gzip -nc text | "
                      "cmp - out.gz"),
        0);
    assert_contains(result.err, "Critical path");
}

static void a_profiled_command_keeps_its_output_too(LP_UNUSED_STATE)
{
    need_sampling();
    const program_command profile = {.words = "profile"};
    const char *const options[] = {"", "-o saved.json", "-o page.html", "--folded stacks"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        lp_test_result result = run(&profile, options[i]);
        assert_string_equal(result.out, GUEST_OUTPUT);
        assert_contains(result.err, "samples in");
    }
    assert_true(json_is_object(lp_test_json(run(&profile, "--format json").out)));
}

static void the_name_of_a_descriptor_is_written_through_and_not_replaced(LP_UNUSED_STATE)
{
    const char *const redirections[] = {"/dev/stderr 2>>log", "/dev/fd/3 3>>log",
                                        "/proc/self/fd/1 >>log"};
    for (size_t i = 0; i < sizeof redirections / sizeof *redirections; i++) {
        lp_test_write("log", "earlier\n");
        assert_exits(lp_test_shell("\"$LONGPOLE\" config -o %s", redirections[i]), 0);
        const char *log = lp_test_read("log", NULL);
        assert_memory_equal(log, "earlier\n", strlen("earlier\n"));
        assert_contains(log, "[core]");
    }
    const program_command sim = {.words = "sim"};
    assert_true(json_is_object(lp_test_json(run(&sim, "--format json -o /dev/fd/1").out)));
}

static void a_table_that_cannot_be_written_is_a_failure(LP_UNUSED_STATE)
{
    assert_exits(lp_test_shell("\"$LONGPOLE\" sim -- ./guest 2>/dev/full"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_goes_to_standard_error),
        cmocka_unit_test(json_and_csv_have_standard_output_to_themselves),
        cmocka_unit_test(with_a_file_for_the_report_nothing_is_moved),
        cmocka_unit_test(an_archive_that_is_redirected_is_whole),
        cmocka_unit_test(a_profiled_command_keeps_its_output_too),
        cmocka_unit_test(the_name_of_a_descriptor_is_written_through_and_not_replaced),
        cmocka_unit_test(a_table_that_cannot_be_written_is_a_failure)};
    return cmocka_run_group_tests(tests, prepare_guest, NULL);
}
