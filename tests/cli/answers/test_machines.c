/* Which machine a command models, and what it says of one that is not what it seems. */
#include "base/number.h"
#include "mfir/flow_writer.h"
#include "mfir/input.h"
#include "tests/support/process.h"
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0)
#define REFUSED(...) assert_exits(lp_test_shell(__VA_ARGS__), 1).err
#define LP "\"$LONGPOLE\" "
#define PROGRAM " --start-at partition --count 3k --stop -- " LP_BUILD_DIR "/examples/sort"
#define SMALL "-c skylake --set core.rob=24 "

static int prepare(LP_UNUSED_STATE)
{
    if (chdir(lp_test_path(".")) != 0) return -1;
    lp_test_write("rob.ini", "[sweep rob]\ncore.rob = 16, 64\n");
    lp_test_write("foreign.json", "{\"ooo_cpu\": [{\"branch_predictor\": \"my_predictor\"}]}");
    SHELL(LP "record " SMALL "-o small.mfir" PROGRAM " && gzip -k small.mfir");
    SHELL(LP "record --functional -o usual.mfir" PROGRAM);
    return 0;
}

static const char *answer(const char *before, const char *command, const char *words)
{
    return SHELL("%s" LP "%s --format csv %s", before, command, words).out;
}

static void every_command_times_a_recording_on_its_own_machine(LP_UNUSED_STATE)
{
    static const char *const commands[] = {"whatif -s rob.ini",
                                           "path",
                                           "sim",
                                           "rank --top 1",
                                           "interact --count 500",
                                           "values --count 500",
                                           "characterize",
                                           "why",
                                           "explore -s rob.ini --no-verify",
                                           "report -s none -o -"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const char *own = answer("", commands[i], "small.mfir");
        assert_string_equal(own, answer("", commands[i], SMALL "small.mfir"));
        assert_string_equal(own, answer("cat small.mfir.gz | ", commands[i], "-"));
        assert_string_not_equal(own, answer("", commands[i], "-c golden-cove small.mfir"));
    }
    assert_string_equal(SHELL(LP "export --to dot -o - small.mfir").out,
                        SHELL(LP "export " SMALL "--to dot -o - small.mfir").out);
    assert_string_equal(answer("", "correlate --model", "small.mfir small.mfir"),
                        answer("", "correlate", SMALL "small.mfir small.mfir"));
}

static void a_copy_of_a_recording_keeps_its_machine_and_its_edits(LP_UNUSED_STATE)
{
    SHELL(LP "record --set edit=ideal_branch -o edited.mfir small.mfir");
    SHELL(LP "record --functional -o - - <edited.mfir | cat >copy.mfir");
    assert_string_equal(answer("", "sim", "copy.mfir"),
                        answer("", "sim", SMALL "--set edit=ideal_branch small.mfir"));
    assert_contains(SHELL(LP "sim copy.mfir").err,
                    "has edit = ideal_branch, as copy.mfir was recorded");
}

static void a_functional_recording_keeps_the_machine_that_it_is_given(LP_UNUSED_STATE)
{
    static const char *const subjects[] = {"usual.mfir", "--no-wrong-path" PROGRAM};
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++) {
        SHELL(LP "record --functional " SMALL "-o given.mfir %s", subjects[i]);
        assert_string_equal(SHELL(LP "config given.mfir").out, SHELL(LP "config " SMALL).out);
    }
}

static void a_written_machine_is_read_back_and_checked_once_edited(LP_UNUSED_STATE)
{
    SHELL(LP "config --set l2.size=2048B --set l2.ways=2 -o written.ini && " LP
             "config written.ini");
    SHELL("sed '/^.l2/,/^size/s/^size.*/size = 2048/' written.ini >edited.ini");
    assert_contains(REFUSED(LP "config edited.ini"), "l2.size = 2048 has no unit");
}

static void c_takes_a_recording(LP_UNUSED_STATE)
{
    assert_string_equal(SHELL(LP "config -c small.mfir.gz").out, SHELL(LP "config " SMALL).out);
    assert_string_equal(answer("", "sim", "-c small.mfir usual.mfir"),
                        answer("", "sim", SMALL "usual.mfir"));
    SHELL(LP "record --functional --no-wrong-path -o plain.mfir" PROGRAM);
    assert_contains(REFUSED(LP "sim -c plain.mfir small.mfir"), "names no machine");
}

static void a_campaign_takes_the_machine_that_its_recordings_share(LP_UNUSED_STATE)
{
    lp_test_write("same.ini", "[workload w]\ntraces = small.mfir, small.mfir.gz\n");
    assert_string_equal(answer("", "campaign -s none", "same.ini"),
                        answer("", "campaign -s none", SMALL "same.ini"));
    lp_test_write("mixed.ini", "[workload w]\ntraces = small.mfir, usual.mfir\n");
    assert_contains(REFUSED(LP "campaign mixed.ini"), "recorded on different machines");
    SHELL(LP "campaign -s none -c zen4 mixed.ini");
}

/* No command writes a machine's key among the edits, but anyone can. */
static void forge(const char *path, const char *edits)
{
    FILE *file = fopen(path, "wb");
    lp_mfir_writer *writer = lp_mfir_writer_new(file, path);
    lp_source *source;
    lp_error err;
    lp_mfir_set_property(writer, LP_PROPERTY_MACHINE, "[core]\nrob = 64\n");
    lp_mfir_set_property(writer, LP_PROPERTY_EDITS, edits);
    assert_ok(lp_input_open_flows(&(lp_input){.path = "usual.mfir"}, NULL, &source, &err), &err);
    assert_ok(lp_write_flows(writer, source, &err), &err);
    assert_ok(lp_mfir_writer_finish(writer, &err), &err);
    lp_source_close(source);
    lp_mfir_writer_free(writer);
    fclose(file);
}

static void a_recording_or_a_campaign_needs_leave_for_a_plugin(LP_UNUSED_STATE)
{
    lp_test_compile(
        "marked.so",
        "#include \"" LP_SOURCE_DIR "/examples/plugins/gshare.c\"\n#include <stdio.h>\n"
        "__attribute__((constructor)) static void mark(void) { fclose(fopen(\"ran\", \"w\")); }\n",
        "-shared -fPIC -I" LP_SOURCE_DIR "/include");
    SHELL(LP "record --set branch.predictor=plugin:./marked.so -o plugged.mfir usual.mfir; rm ran");
    forge("forged.mfir", "branch.predictor=plugin:./marked.so\n");
    lp_test_write(
        "plugged.ini",
        "[workload w]\ntraces = usual.mfir\n[scenario s]\nbranch.predictor = plugin:marked.so\n");
    static const char *const commands[] = {"whatif -s none plugged.mfir",
                                           "why plugged.mfir",
                                           "sim forged.mfir",
                                           "sim -c plugged.mfir usual.mfir",
                                           "report -s none -o r.html forged.mfir",
                                           "campaign plugged.ini"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        assert_contains(REFUSED(LP "%s", commands[i]), "--allow-plugins");
        assert_false(lp_test_exists("ran"));
        SHELL(LP "%s --allow-plugins && rm ran", commands[i]);
    }
    lp_test_need("script");
    const char *shown = lp_test_shell("TERM=xterm script -qec '" LP_BINARY
                                      " view --lane core.rob=64 forged.mfir' /dev/null")
                            .out;
    assert_contains(shown, "--allow-plugins");
    assert_false(lp_test_exists("ran"));
}

static void every_command_warns_of_a_major_part_that_was_not_mapped(LP_UNUSED_STATE)
{
    lp_test_write("based.ini", "[scenario theirs]\nbase = foreign.json\n");
    lp_test_write("swept.ini", "[sweep theirs]\nbase = skylake, foreign.json\n");
    lp_test_write("theirs.ini",
                  "[campaign]\nmachine = foreign.json\n[workload w]\ntraces = usual.mfir\n");
    static const char *const commands[] = {"config foreign.json",
                                           "sim -c foreign.json usual.mfir",
                                           "why -c foreign.json small.mfir",
                                           "path --set base=foreign.json usual.mfir",
                                           "record -c foreign.json -o r.mfir usual.mfir",
                                           "whatif -s based.ini usual.mfir",
                                           "explore -s swept.ini --no-verify usual.mfir",
                                           "campaign -s none theirs.ini"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        assert_contains(SHELL(LP "%s", commands[i]).err,
                        "foreign.json: branch_predictor=my_predictor");
    assert_contains(SHELL(LP "whatif -s none -c foreign.json --format json usual.mfir").out,
                    "my_predictor");
}

static void a_setting_that_does_less_than_it_says_is_told_of(LP_UNUSED_STATE)
{
    assert_contains(SHELL(LP "sim --set core.width=6 usual.mfir").err, "and issue from 12");
    assert_null(strstr(SHELL(LP "sim --set core.scaled_width=6 usual.mfir").err, "narrows"));
    lp_test_result clamped =
        SHELL(LP "whatif -s none --format json --set core.rob=100x usual.mfir");
    assert_contains(clamped.err, "core.rob = 100x is out of range, so it is held at the limit of");
    assert_string_equal(lp_test_string(lp_test_json(clamped.out), "scenarios.0.name"), "baseline");
    assert_contains(assert_exits(LP_LONGPOLE("sim", "--count", "1.000", "usual.mfir"), 2).err,
                    lp_number_doubt("1.000"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_times_a_recording_on_its_own_machine),
        cmocka_unit_test(a_copy_of_a_recording_keeps_its_machine_and_its_edits),
        cmocka_unit_test(a_functional_recording_keeps_the_machine_that_it_is_given),
        cmocka_unit_test(a_written_machine_is_read_back_and_checked_once_edited),
        cmocka_unit_test(c_takes_a_recording),
        cmocka_unit_test(a_campaign_takes_the_machine_that_its_recordings_share),
        cmocka_unit_test(a_recording_or_a_campaign_needs_leave_for_a_plugin),
        cmocka_unit_test(every_command_warns_of_a_major_part_that_was_not_mapped),
        cmocka_unit_test(a_setting_that_does_less_than_it_says_is_told_of)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
