/* An output never takes the place of what its command reads, nor a name that misleads. */
#include "base/alloc.h"
#include "base/claim.h"
#include "tests/cli/programs/commands.h"
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define FLOWS LP_SOURCE_DIR "/tests/mfir/samples/flows-1.mfir"
#define TIMED LP_SOURCE_DIR "/tests/tracer/samples/story-1.mfir"
#define PROFILE LP_SOURCE_DIR "/tests/tracer/host/profile-v1.json"
#define PRECIOUS "[core]\nrob = 64\n"

static int prepare(void **state)
{
    if (prepare_guest(state) != 0) return -1;
    lp_test_write("child.ini", "[core]\nbase = data\n");
    lp_test_write("based.ini", "[scenario s]\nbase = data\n");
    lp_test_write("swept.ini", "[sweep s]\nbase = data, skylake\n");
    lp_test_write("traces.ini", "[workload w]\ntraces = dat[a]\n");
    lp_test_write("stdin.ini", "[workload w]\nprogram = ./guest append\nstdin = data\n");
    lp_test_write("machine.ini", "[campaign]\nmachine = data\n[workload w]\nprogram = ./guest a\n");
    lp_test_write("hidden.ini",
                  "[campaign]\nscenarios = none\n[workload w]\nprogram = ./guest r\n");
    lp_test_write("script", "./guest read\ntrue\n");
    return 0;
}

/* `data` must be as it was, and there must be nothing beside it unless the work was done. */
static void assert_refused(const char *setup, const char *line, bool is_late)
{
    assert_exits(
        lp_test_shell("rm -f data* alias* runs.log; printf '" PRECIOUS "' >data; %s", setup), 0);
    const char *before = lp_test_shell("cksum data").out;
    lp_test_result result = lp_test_shell("\"$LONGPOLE\" %s", line);
    if (result.status != 2 ||
        !strstr(result.err, is_late ? "is not overwritten" : "would overwrite"))
        fail_msg("%s: status %d\n%s", line, result.status, result.err);
    if (!strstr(line, "./guest write"))
        assert_string_equal(lp_test_shell("cksum data").out, before);
    assert_int_equal(lp_test_exists("data.new"), is_late);
    assert_false(lp_test_exists("runs.log"));
}

static void what_longpole_reads_is_refused_before_any_work(LP_UNUSED_STATE)
{
    static const char *const lines[] = {"run -c data -o data -- ./guest append",
                                        "run -c child.ini -o data -- ./guest append",
                                        "run -s based.ini -o data -- ./guest append",
                                        "record -c child.ini -o data -- ./guest append",
                                        "report -s based.ini -o data -- ./guest append",
                                        "explore -s swept.ini -o data -- ./guest append",
                                        "config -c data -o data",
                                        "config child.ini -o data",
                                        "calibrate -c data -o data",
                                        "export --to dot -c child.ini -o data " FLOWS,
                                        "sql --module data -o data " FLOWS " 'SELECT 1'",
                                        "sql -o data " FLOWS " <data",
                                        "whatif -o data - <data",
                                        "check --recover data - <data",
                                        "profile --folded data --diff data " PROFILE,
                                        "campaign traces.ini -o data",
                                        "campaign stdin.ini -o data",
                                        "campaign machine.ini -o data",
                                        "explore -s sweep.ini --campaign traces.ini -o data"};
    for (size_t i = 0; i < LP_COUNT_OF(lines); i++) assert_refused("", lines[i], false);
    assert_refused("cp two.ini data", "run -s data -o data -- ./guest append", false);
    assert_refused("echo '{\"ooo_cpu\": [{\"rob_size\": 64}]}' >data", "config data -o data",
                   false);
}

static void a_plug_in_is_an_input_too(LP_UNUSED_STATE)
{
    assert_exits(LP_RUN("cc", "-shared", "-fPIC", "-I" LP_SOURCE_DIR "/include", "-o", "gshare",
                        LP_SOURCE_DIR "/examples/plugins/gshare.c"),
                 0);
    lp_test_write("plugged.ini", "[branch]\npredictor = plugin:./data\n");
    lp_test_write("plugs.ini", "[scenario s]\nbranch.predictor = plugin:./data\n");
    static const char *const lines[] = {
        "sim --set branch.predictor=plugin:./data -o data -- ./guest append",
        "sim --allow-plugins -c plugged.ini -o data -- ./guest append",
        "run --allow-plugins -s plugs.ini -o data -- ./guest append"};
    for (size_t i = 0; i < LP_COUNT_OF(lines); i++)
        assert_refused("cp gshare data", lines[i], false);
}

static void what_the_program_is_given_is_refused_before_it_runs(LP_UNUSED_STATE)
{
    static const char *const lines[] = {"sim -o data -- ./guest append <data",
                                        "sim -o data -- ./guest append 3<data",
                                        "sim -o data -- ./guest append >>data",
                                        "sim -o data -- ./guest append ./data",
                                        "sim -o data -- ./guest append --input=./data",
                                        "sim -o data -- sh -c './guest append; cat <./data'",
                                        "profile --folded data -- ./guest append ./data"};
    for (size_t i = 0; i < LP_COUNT_OF(lines); i++) assert_refused("", lines[i], false);
    assert_refused("rm data; cp guest data", "sim -o data -- ./data append", false);
    const char *path = lp_test_format("%s", getenv("PATH"));
    setenv("PATH", lp_test_format("%s:%s", lp_test_path("."), path), 1);
    assert_refused("rm data; cp guest data", "record -o data -- data append", false);
    setenv("PATH", path, 1);
}

static void a_link_is_the_same_file(LP_UNUSED_STATE)
{
    assert_refused("ln data alias", "config -c child.ini -o alias", false);
    assert_refused("ln -s data alias", "config -c child.ini -o alias", false);
    assert_refused("ln -s data alias", "sim -o alias -- ./guest read", true);
}

static void what_a_program_opens_is_kept_and_so_is_the_result(LP_UNUSED_STATE)
{
    assert_refused("", "sim -o data -- ./guest read", true);
    assert_contains(lp_test_read("data.new", NULL), "Dispatch slots");
    assert_refused("", "record -o data -- ./guest read", true);
    assert_exits(LP_LONGPOLE("check", "data.new"), 0);
    assert_refused("", "run -s none --count 1k --start-at run -o data -- ./guest read", true);
    assert_refused("", "run -s none -o data -- sh script", true);
    assert_refused("", "campaign hidden.ini -o data", true);
}

static void what_a_replayed_or_reused_program_read_is_kept(LP_UNUSED_STATE)
{
    assert_refused("\"$LONGPOLE\" sample --interval 1000 -o of-reader -- ./guest read",
                   "run -s none --sample of-reader -o data -- ./guest read", false);
    assert_exits(lp_test_shell("mkdir away; cd away; \"$LONGPOLE\" run -s none --sample "
                               "../of-reader -o ../data -- ../guest read"),
                 2);
    /* Neither the program nor its arguments hold the name. */
    lp_test_write("reader", "read word <data\n:\n");
    lp_test_write("reused.ini",
                  "[campaign]\nscenarios = none\n[workload w]\nprogram = sh reader\n");
    assert_refused("\"$LONGPOLE\" campaign reused.ini", "campaign reused.ini -o data", true);
}

static void what_a_stopped_program_looks_likely_to_read_is_kept(LP_UNUSED_STATE)
{
    assert_refused("", "sim --count 5 --stop -o data -- ./guest read", true);
    assert_refused("", "record --functional --count 1k --stop -o data -- grep -fdata two.ini",
                   true);
    assert_refused("", "run -s none --count 1k --stop -o data -- grep -r word .", true);
    assert_refused("chmod +x data", "sim --count 1k --stop -o data -- true", true);
}

static void any_other_file_of_the_users_is_put_aside_if_the_program_is_stopped(LP_UNUSED_STATE)
{
    const char *const backups[] = {"mine.txt.old", "mine.txt.old2"};
    for (size_t i = 0; i < LP_COUNT_OF(backups); i++) {
        lp_test_write("mine.txt", backups[i]);
        for (int again = 0; again < 3; again++) {
            /* As on a file system that has none. */
            if (again == 2) removexattr("mine.txt", "user.longpole.output");
            assert_exits(
                LP_LONGPOLE("sim", "--count", "5", "--stop", "-o", "mine.txt", "--", "./guest"), 0);
            assert_contains(lp_test_read("mine.txt", NULL), "Dispatch slots");
        }
    }
    for (size_t i = 0; i < LP_COUNT_OF(backups); i++)
        assert_string_equal(lp_test_read(backups[i], NULL), backups[i]);
    assert_false(lp_test_exists("mine.txt.old3"));
}

static void what_a_program_writes_is_kept_too(LP_UNUSED_STATE)
{
    const char *const setups[] = {"", "rm data"};
    for (size_t i = 0; i < LP_COUNT_OF(setups); i++) {
        assert_refused(setups[i], "sim -o data -- ./guest write", true);
        assert_string_equal(lp_test_read("data", NULL), "ran\n");
    }
}

static void a_profile_keeps_the_file_and_both_its_outputs(LP_UNUSED_STATE)
{
    need_sampling();
    assert_refused("", "profile -o kept.json --folded data -- sh script", true);
    assert_true(lp_test_exists("kept.json"));
    assert_contains(
        assert_exits(LP_LONGPOLE("profile", "-o", "x", "--folded", "./x", PROFILE), 2).err,
        "another output");
}

static void the_last_report_is_replaced(LP_UNUSED_STATE)
{
    lp_test_write("append", PRECIOUS); /* The program's argument is a mere word. */
    for (int again = 0; again < 2; again++) {
        assert_exits(LP_LONGPOLE("sim", "-o", "append", "--", "./guest", "append"), 0);
        assert_contains(lp_test_read("append", NULL), "Dispatch slots");
    }
    assert_false(lp_test_exists("append.old") || lp_test_exists("append.new"));
}

/* Runs a program that waits for its standard input, and reads the earlier report meanwhile. */
static lp_test_result run_while_reading(const char *report)
{
    return lp_test_shell("rm -f ready; mkfifo ready; { read word <ready; cat %s >seen; echo; } | "
                         "\"$LONGPOLE\" sim --count 10M -o %s -- sh waiter",
                         report, report);
}

static void a_report_that_is_being_looked_at_is_replaced_and_kept(LP_UNUSED_STATE)
{
    lp_test_write("waiter", "echo >ready\nread word\n");
    assert_exits(LP_LONGPOLE("config", "--kinds", "--format", "csv", "-o", "viewed"), 0);
    if (!lp_is_own_output("viewed")) {
        print_message("skipped: this file system keeps no mark\n");
        skip();
    }
    for (int again = 0; again < 2; again++) {
        assert_contains(assert_exits(run_while_reading("viewed"), 0).err, "is kept as");
        assert_contains(lp_test_read("viewed", NULL), "Dispatch slots");
        assert_string_equal(lp_test_read(again ? "viewed.old2" : "viewed.old", NULL),
                            lp_test_read("seen", NULL));
    }
    assert_null(strstr(lp_test_read("viewed.old", NULL), "Dispatch slots"));

    /* Once it has been edited or named, it is as any other file. */
    assert_exits(lp_test_shell("echo a note >>viewed"), 0);
    assert_exits(run_while_reading("viewed"), 2);
    assert_refused("\"$LONGPOLE\" info -o data " FLOWS, "sim -o data -- ./guest read data", true);
    assert_refused("\"$LONGPOLE\" config -o data", "config child.ini -o data", false);
}

static void a_name_that_promises_another_format_is_refused(LP_UNUSED_STATE)
{
    static const struct {
        const char *words, *name;
        int status;
    } cases[] = {{"explore -s sweep.ini " FLOWS, "study.svg", 2},
                 {"whatif " FLOWS, "plot.PNG", 2},
                 {"whatif " FLOWS, "sheet.xlsx", 2},
                 {"whatif " FLOWS, "report.json.gz", 2},
                 {"whatif " FLOWS, "page.html", 2},
                 {"whatif " FLOWS, "run.mfir", 2},
                 {"whatif --format csv " FLOWS, "rows.json", 2},
                 {"whatif --format table " FLOWS, "rows.csv", 2},
                 {"explore -s sweep.ini --format json " FLOWS, "study.html", 2},
                 {"report " FLOWS, "report.pdf", 2},
                 {"record " FLOWS, "run.json", 2},
                 {"record " FLOWS, "run.txt", 2},
                 {"export --to dot " FLOWS, "graph.svg", 2},
                 {"export --to csv " FLOWS, "tables.parquet", 2},
                 {"profile " PROFILE, "flame.svg", 2},
                 {"info --format json " FLOWS, "info.txt", 0},
                 {"info " FLOWS, "info.v1.2", 0},
                 {"config", "mine.ini", 0},
                 {"export --to perfetto " TIMED, "trace.json", 0},
                 {"info " FLOWS, "INFO.JSON", 0}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_test_result result =
            lp_test_shell("\"$LONGPOLE\" %s -o %s", cases[i].words, cases[i].name);
        assert_exits(result, cases[i].status);
        assert_int_equal(lp_test_exists(cases[i].name), !cases[i].status);
        if (cases[i].status) assert_contains(result.err, "would be misnamed");
    }
    assert_true(json_is_object(lp_test_json(lp_test_read("INFO.JSON", NULL))));
    assert_exits(LP_LONGPOLE("profile", "--folded", "flame.svg", PROFILE), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_longpole_reads_is_refused_before_any_work),
        cmocka_unit_test(a_plug_in_is_an_input_too),
        cmocka_unit_test(what_the_program_is_given_is_refused_before_it_runs),
        cmocka_unit_test(a_link_is_the_same_file),
        cmocka_unit_test(what_a_program_opens_is_kept_and_so_is_the_result),
        cmocka_unit_test(what_a_replayed_or_reused_program_read_is_kept),
        cmocka_unit_test(what_a_stopped_program_looks_likely_to_read_is_kept),
        cmocka_unit_test(any_other_file_of_the_users_is_put_aside_if_the_program_is_stopped),
        cmocka_unit_test(what_a_program_writes_is_kept_too),
        cmocka_unit_test(a_profile_keeps_the_file_and_both_its_outputs),
        cmocka_unit_test(the_last_report_is_replaced),
        cmocka_unit_test(a_report_that_is_being_looked_at_is_replaced_and_kept),
        cmocka_unit_test(a_name_that_promises_another_format_is_refused)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
