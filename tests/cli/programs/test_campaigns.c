/* How often a program runs, and how a campaign's programs run. */
#include "base/alloc.h"
#include "tests/cli/programs/commands.h"
#include "tests/support/browser.h"
#include <string.h>
#include <unistd.h>

#define SHELL(...) assert_exits(lp_test_shell(__VA_ARGS__), 0)
#define PLAIN "[campaign]\nscenarios = none\n"

static void assert_ran_once(void)
{
    assert_string_equal(lp_test_read("runs.log", NULL), "ran\n");
    unlink("runs.log");
}

static void every_command_runs_a_program_once(LP_UNUSED_STATE)
{
    for (const program_command *command = program_commands; command->words; command++) {
        SHELL("%s", command_line(command, "", "append"));
        assert_ran_once();
    }
    SHELL("\"$LONGPOLE\" report -s two.ini --verify -o page.html -- ./guest append");
    assert_ran_once();
}

/* The second program changes the file that its arguments name, and the third removes its input. */
static void a_study_of_a_campaign_runs_each_program_once(LP_UNUSED_STATE)
{
    lp_test_write("data", "first\n");
    lp_test_write("input", "first\n");
    lp_test_write("study.ini", "[campaign]\nscenarios = sweep.ini\n"
                               "[workload appends]\nprogram = ./guest append\n"
                               "[workload rewrites]\nprogram = ./guest write data\n"
                               "[workload removes]\nprogram = rm input\nstdin = input\n");
    lp_test_result result = SHELL("\"$LONGPOLE\" explore --format json --campaign study.ini");
    assert_ran_once();
    assert_true(strtol(strstr(result.err, "note: ") + strlen("note: "), NULL, 10) >= 2L * 3);
    json_t *report = lp_test_json(result.out);
    assert_true(lp_test_number(report, "studies.0.best.verified_speedup") > 0);
    assert_string_equal(lp_test_string(report, "ending"), "finished");
    assert_string_equal(SHELL("find study.results -name '*system-calls' -o -name '.*'").out, "");
}

static void a_resumed_study_runs_it_once_too(LP_UNUSED_STATE)
{
    lp_test_write("resumed.ini", "[campaign]\nscenarios = sweep.ini\n"
                                 "[workload w]\nprogram = ./guest append\n");
    SHELL("\"$LONGPOLE\" explore --no-verify --campaign resumed.ini");
    assert_ran_once();
    assert_null(strstr(SHELL("\"$LONGPOLE\" explore --campaign resumed.ini").err, " 0 reused"));
    assert_ran_once();
}

static void each_format_says_how_each_program_ended(LP_UNUSED_STATE)
{
    lp_test_write("ends.ini", PLAIN "[workload a]\nprogram = ./guest\n"
                                    "[workload b]\nprogram = ./guest\ncount = 3000\n"
                                    "[workload c]\nprogram = ./guest fail\n"
                                    "[workload d]\nprogram = ./guest fail\nexit_status = 3\n");
    const char *const endings[] = {"finished", "stopped", "failed", "finished"};
    json_t *report = lp_test_json(LP_LONGPOLE("campaign", "--format", "json", "ends.ini").out);
    for (size_t w = 0; w < LP_COUNT_OF(endings); w++)
        assert_string_equal(lp_test_string(report, lp_test_format("workloads.%zu.ending", w)),
                            endings[w]);
    const char *csv = LP_LONGPOLE("campaign", "--format", "csv", "ends.ini").out;
    const char *const rows[][2] = {{"workload,", ",ending,exit_status,"},
                                   {"\na,", ",finished,0,"},
                                   {"\nb,", ",stopped,,"},
                                   {"\nc,", ",failed,,"},
                                   {"\nd,", ",finished,3,"}};
    for (size_t i = 0; i < LP_COUNT_OF(rows); i++) {
        const char *row = strstr(csv, rows[i][0]);
        assert_non_null(row);
        assert_contains(lp_test_format("%.*s", (int)strcspn(row + 1, "\n"), row + 1), rows[i][1]);
    }
    const char *table = LP_LONGPOLE("campaign", "ends.ini").out;
    assert_contains(table, "stopped\n");
    assert_contains(table, "Programs that failed: 1 of 4.");
    assert_exits(LP_LONGPOLE("campaign", "-o", "ends.html", "ends.ini"), 1);
    assert_contains(json_string_value(lp_test_page("ends.html", "return document.body.innerText")),
                    "stopped");
}

static void results_are_reused_only_if_they_are_as_repeatable(LP_UNUSED_STATE)
{
    lp_test_write("open.ini", PLAIN "[workload w]\nprogram = ./guest\n");
    lp_test_write("fixed.ini", PLAIN "repeatable = yes\n[workload other]\nprogram = ./guest x\n"
                                     "[workload w]\nprogram = ./guest\n");
    lp_test_write("never.ini", PLAIN "repeatable = no\n[workload w]\nprogram = ./guest\n");
    static const struct {
        const char *variable, *words, *outcome;
    } runs[] = {{"0", "open.ini", "1 jobs run, 0 reused"},
                {"0", "--repeatable open.ini", "1 jobs run, 0 reused"},
                {"1", "open.ini", "0 jobs run, 1 reused"},
                {"0", "fixed.ini", "1 jobs run, 1 reused"},
                {"0", "--stop open.ini", "1 jobs run, 0 reused"}};
    for (size_t i = 0; i < LP_COUNT_OF(runs); i++)
        assert_contains(SHELL("LONGPOLE_REPEATABLE=%s \"$LONGPOLE\" campaign --results kept %s",
                              runs[i].variable, runs[i].words)
                            .err,
                        runs[i].outcome);
    json_t *report = LP_LONGPOLE_JSON("campaign", "--format", "json", "never.ini");
    assert_true(json_is_false(lp_test_at(report, "repeatable")));
}

static void a_job_runs_again_once_anything_that_it_read_has_changed(LP_UNUSED_STATE)
{
    lp_test_write("one.c", "int g(void) { return VALUE; }\n");
    lp_test_write("user.c", "#include <dirent.h>\n#include <stdio.h>\nint g(void);\n"
                            "int main(void) { readdir(opendir(\"listed\"));\n"
                            "    fopen(\"optional\", \"r\"); return !g(); }\n");
    SHELL("mkdir listed; cc -shared -DVALUE=1 -o libg.so one.c; cc -w -o user user.c -L. -lg "
          "-Wl,-rpath,\"$PWD\"");
    lp_test_write("reads.ini", PLAIN "[workload w]\nprogram = ./user\n");
    static const struct {
        const char *change, *outcome;
    } runs[] = {{":", "1 jobs run"},
                {"touch libg.so unrelated", "0 jobs run"},
                {"cc -shared -DVALUE=2 -o libg.so one.c", "1 jobs run"},
                {"touch listed/new", "1 jobs run"},
                {"echo text >optional", "1 jobs run"},
                {":", "0 jobs run"}};
    for (size_t i = 0; i < LP_COUNT_OF(runs); i++)
        assert_contains(SHELL("%s; \"$LONGPOLE\" campaign reads.ini", runs[i].change).err,
                        runs[i].outcome);
}

static void a_value_reaches_the_program_whole(LP_UNUSED_STATE)
{
    lp_test_write("sharp.ini", PLAIN "[workload w]\nprogram = sh -c 'echo \"$0 $1 $A\" >said' C#x "
                                     "a;b ; a comment\nenvironment = A=#1\ncount = \"50M\"\n");
    assert_null(strstr(SHELL("\"$LONGPOLE\" campaign sharp.ini").err, "holds no scenario"));
    assert_string_equal(lp_test_read("said", NULL), "C#x a;b #1\n");
}

/* Stand-ins note their arguments. The one for squeue lists a task once sbatch has been called. */
static void every_slurm_command_is_told_the_clusters(LP_UNUSED_STATE)
{
    lp_test_folder("bin");
    lp_test_write("bin/sbatch", "#!/bin/sh\necho \"$@\" >sbatch.words\n");
    lp_test_write("bin/scancel", "#!/bin/sh\necho \"$@\" >scancel.words\n");
    lp_test_write("bin/squeue",
                  "#!/bin/sh\necho \"$@\" >squeue.words\necho CLUSTER: far\n"
                  "if [ -e sbatch.words ]; then echo task:1_0; kill -INT $(cat pid); fi\n");
    lp_test_write("far.ini",
                  PLAIN "[slurm]\nclusters = far,near\n[workload w]\nprogram = ./guest\n");
    lp_test_result result = lp_test_shell(
        "chmod +x bin/*; echo $$ >pid; PATH=$PWD/bin:$PATH exec \"$LONGPOLE\" campaign --executor "
        "slurm far.ini");
    assert_contains(assert_exits(result, 1).err, "interrupted");
    const char *const notes[] = {"sbatch.words", "squeue.words", "scancel.words"};
    for (size_t i = 0; i < LP_COUNT_OF(notes); i++)
        assert_contains(lp_test_read(notes[i], NULL), "--clusters=far,near");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_runs_a_program_once),
        cmocka_unit_test(a_study_of_a_campaign_runs_each_program_once),
        cmocka_unit_test(a_resumed_study_runs_it_once_too),
        cmocka_unit_test(each_format_says_how_each_program_ended),
        cmocka_unit_test(results_are_reused_only_if_they_are_as_repeatable),
        cmocka_unit_test(a_job_runs_again_once_anything_that_it_read_has_changed),
        cmocka_unit_test(a_value_reaches_the_program_whole),
        cmocka_unit_test(every_slurm_command_is_told_the_clusters)};
    return cmocka_run_group_tests(tests, prepare_guest, NULL);
}
