/* In a folder, only what Longpole wrote is replaced; and what holds a program's data is private. */
#include "base/alloc.h"
#include "tests/cli/programs/commands.h"
#include <string.h>
#include <sys/stat.h>

#define FLOWS LP_SOURCE_DIR "/tests/mfir/samples/flows-1.mfir"
#define SAMPLE \
    "\"$LONGPOLE\" sample --interval 1000 --periodic --regions 2 --warmup 100 --checkpoint-gap 1 "

static int prepare(void **state)
{
    umask(0);
    return prepare_guest(state);
}

static const char *output_of(lp_test_result result)
{
    return result.out;
}

#define SHELL(...) output_of(assert_exits(lp_test_shell(__VA_ARGS__), 0))

static void assert_private(const char *path)
{
    assert_string_equal(SHELL("find %s -type d ! -perm 700 -o -type f ! -perm 600", path), "");
}

static unsigned mode_of(const char *path)
{
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    return file.st_mode & ACCESSPERMS;
}

static const char *contents_of(const char *folder)
{
    return SHELL("find %s | sort; find %s -type f -exec cksum {} + | sort", folder, folder);
}

static void a_folder_that_only_looks_like_a_sample_is_left_alone(LP_UNUSED_STATE)
{
    static const char *const setups[] = {
        "echo '{\"version\": 1}' >sample.json; mkdir checkpoints; echo mine >checkpoints/epoch1",
        "echo mine >sample.json",
        "echo mine >sample.bb",
        "cp " LP_SOURCE_DIR "/tests/engine/sample/version1/* .; echo mine >system-calls",
        "cp " LP_SOURCE_DIR "/tests/engine/sample/version1/* .; ln -s .. checkpoints",
        "cp " LP_SOURCE_DIR "/tests/engine/sample/version1/* .; mkdir checkpoints; "
        "echo mine >checkpoints/100.checkpoint"};
    for (size_t i = 0; i < LP_COUNT_OF(setups); i++) {
        SHELL("rm -rf theirs runs.log; mkdir theirs; cd theirs; %s", setups[i]);
        const char *before = contents_of("theirs");
        assert_contains(assert_exits(lp_test_shell(SAMPLE "-o theirs -- ./guest append"), 1).err,
                        "would be lost");
        assert_string_equal(contents_of("theirs"), before);
        assert_false(lp_test_exists("runs.log"));
    }
}

static void sampling_again_keeps_the_users_files_among_the_checkpoints(LP_UNUSED_STATE)
{
    SHELL(SAMPLE "-o mixed -- ./guest");
    assert_true(lp_test_count_entries("mixed/checkpoints") > 0);
    lp_test_write("mixed/checkpoints/notes", "mine");
    json_t *again = lp_test_json(SHELL(SAMPLE "--seed 2 --format json -o mixed -- ./guest"));
    assert_int_equal(lp_test_count_entries("mixed/checkpoints"),
                     lp_test_number(again, "checkpoints") + 1);
    SHELL("\"$LONGPOLE\" run -s none --sample mixed -- ./guest");
    SHELL(SAMPLE "--no-checkpoints -o mixed -- ./guest");
    assert_string_equal(SHELL("cat mixed/checkpoints/*"), "mine");
}

static void a_sample_does_not_replace_what_it_is_made_from(LP_UNUSED_STATE)
{
    SHELL(SAMPLE "-o source -- ./guest");
    const char *before = contents_of("source");
    assert_exits(LP_LONGPOLE("sample", "--vectors", "source/sample.bb", "-o", "source"), 2);
    assert_exits(lp_test_shell(SAMPLE "-o source -- ./guest <source/sample.json"), 2);
    assert_string_equal(contents_of("source"), before);
}

static void what_the_program_puts_in_the_way_is_kept_and_so_is_the_sample(LP_UNUSED_STATE)
{
    const char *program = "sh -c 'echo mine >late/sample.bb'";
    assert_contains(assert_exits(lp_test_shell(SAMPLE "-o late -- %s", program), 1).err,
                    "The new sample is in late/sample.new");
    assert_string_equal(lp_test_read("late/sample.bb", NULL), "mine\n");
    SHELL("\"$LONGPOLE\" run -s none --sample late/sample.new -- %s", program);
    assert_private("late/sample.new");
}

static void an_export_replaces_only_an_export(LP_UNUSED_STATE)
{
    const char *export = "\"$LONGPOLE\" export --to csv " FLOWS " -o";
    SHELL("%s tables && %s tables && cp -r tables copy && %s copy", export, export, export);
    lp_test_write("tables/functions.csv", "name,owner\nmain,me\n");
    const char *before = contents_of("tables");
    assert_contains(assert_exits(lp_test_shell("%s tables", export), 2).err, "would be lost");
    assert_string_equal(contents_of("tables"), before);
}

static void a_campaign_does_not_take_another_file_for_its_own(LP_UNUSED_STATE)
{
    lp_test_write("one.ini", "[campaign]\nscenarios = none\n[workload w]\nprogram = ./guest\n");
    lp_test_folder("shared");
    lp_test_write("shared/digests.json", "{\"release.tar\": \"0123\"}");
    assert_contains(assert_exits(LP_LONGPOLE("campaign", "--results", "shared", "one.ini"), 1).err,
                    "would be lost");
    assert_string_equal(SHELL("cat shared/*"), "{\"release.tar\": \"0123\"}");

    SHELL("mv shared/digests.json shared/notes; \"$LONGPOLE\" campaign --results shared one.ini");
    assert_int_equal(mode_of("shared"), 0777);
    assert_int_equal(mode_of("shared/notes"), 0666);
    assert_private("shared/w-*");
}

static void a_sample_is_private(LP_UNUSED_STATE)
{
    SHELL(SAMPLE "-o new -- ./guest");
    assert_private("new");
    SHELL("chmod -R a+rX new; " SAMPLE "-o new -- ./guest");
    assert_private("new");

    SHELL("mkdir project; touch project/mine; " SAMPLE "-o project -- ./guest");
    assert_int_equal(mode_of("project"), 0777);
    assert_private("project/[cs]*");
}

static void a_campaigns_jobs_are_private_and_its_programs_files_are_not(LP_UNUSED_STATE)
{
    lp_test_write("secret.ini",
                  "[campaign]\nscenarios = none\n"
                  "[workload w]\nprogram = ./guest write\nenvironment = KEY=secret\n");
    SHELL("rm -f data; \"$LONGPOLE\" campaign -o suite.txt secret.ini");
    assert_contains(SHELL("cat secret.results/*.sh"), "KEY=secret");
    assert_private("secret.results");
    assert_int_equal(mode_of("data"), 0644); /* As the program asked. */
    assert_int_equal(mode_of("suite.txt"), 0666);

    SHELL("chmod -R a+rX secret.results; \"$LONGPOLE\" campaign secret.ini");
    assert_private("secret.results");
}

static void the_watchdogs_command_line_does_not_show_the_environment(LP_UNUSED_STATE)
{
    need_sampling();
    lp_test_write("watched.ini", "[campaign]\nscenarios = none\n[watchdog]\nfor = 1h\n"
                                 "[workload w]\nprogram = ./guest\nenvironment = KEY=secret\n");
    SHELL("\"$LONGPOLE\" campaign watched.ini");
    assert_private("watched.results");
    json_t *profile = lp_test_json(SHELL("cat watched.results/*.profile.json"));
    assert_null(strstr(lp_test_string(profile, "command"), "secret"));
}

/* The program itself looks, while the log is being written. */
static void a_temporary_log_is_private(LP_UNUSED_STATE)
{
    lp_test_folder("tmp");
    const char *modes = SHELL("TMPDIR=$PWD/tmp \"$LONGPOLE\" run -s none --verify -- "
                              "sh -c 'stat -c \"%%a %%A\" tmp/* tmp/*/*; :' | sort -u");
    assert_string_equal(modes, "600 -rw-------\n700 drwx------\n");
}

static void a_recording_with_loaded_values_is_private_wherever_it_goes(LP_UNUSED_STATE)
{
    SHELL("\"$LONGPOLE\" record -o plain.mfir -- ./guest");
    assert_int_equal(mode_of("plain.mfir"), 0666);
    SHELL("\"$LONGPOLE\" record --values -o plain.mfir -- ./guest");
    assert_private("plain.mfir");

    static const char *const copies[] = {"record -o", "record --functional -o",
                                         "export --to mfir -o", "check --recover"};
    for (size_t i = 0; i < LP_COUNT_OF(copies); i++) {
        SHELL("rm -f copy.mfir; chmod 644 plain.mfir; \"$LONGPOLE\" %s copy.mfir plain.mfir",
              copies[i]);
        assert_private("copy.mfir");
    }
    SHELL("chmod 600 plain.mfir; \"$LONGPOLE\" export --to sqlite -o plain.db plain.mfir");
    assert_private("plain.db");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_that_only_looks_like_a_sample_is_left_alone),
        cmocka_unit_test(sampling_again_keeps_the_users_files_among_the_checkpoints),
        cmocka_unit_test(a_sample_does_not_replace_what_it_is_made_from),
        cmocka_unit_test(what_the_program_puts_in_the_way_is_kept_and_so_is_the_sample),
        cmocka_unit_test(an_export_replaces_only_an_export),
        cmocka_unit_test(a_campaign_does_not_take_another_file_for_its_own),
        cmocka_unit_test(a_sample_is_private),
        cmocka_unit_test(a_campaigns_jobs_are_private_and_its_programs_files_are_not),
        cmocka_unit_test(the_watchdogs_command_line_does_not_show_the_environment),
        cmocka_unit_test(a_temporary_log_is_private),
        cmocka_unit_test(a_recording_with_loaded_values_is_private_wherever_it_goes)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
