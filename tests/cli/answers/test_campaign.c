/* Campaigns: on local cores, on a real Slurm, and after being killed. */
#include "tests/cli/answers/guest.h"
#include "tests/support/browser.h"
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* If any of this were run or expanded, the jobs would not find their files. */
#define ODD_FOLDER "it's \"a\" $HOME `id` %j [x]*"
enum { JOBS = 4, CANNOT_START_SLURM = 77 };

static const char suite_text[] =
    "[campaign]\nwarmup = 2k\ncount = 10k\n"
    "[slurm]\ntime = 5\n"
    "[workload multiplies]\nprogram = ./guest multiply 'a $b' input\nstart_at = multiply\n"
    "[workload branches]\nprogram = ./guest branch\nstart_at = branch\n"
    "[workload mixed]\ntraces = load.mfir, mul*.mfir\nweights = 0.25, 0.75\n"
    "[scenario slow multiply]\nlatency.int_mul = 6\n"
    "[scenario own machine]\nbase = quick loads.ini\n";

static const char *in_suite(const char *name)
{
    return lp_test_path(lp_test_format("%s/%s", ODD_FOLDER, name));
}

static const char *write_in_suite(const char *name, const char *text)
{
    return lp_test_write(lp_test_format("%s/%s", ODD_FOLDER, name), text);
}

static const char *suite, *expected;

static int run_reference(LP_UNUSED_STATE)
{
    const char *folder = lp_test_folder(ODD_FOLDER);
    assert_exits(
        LP_RUN("cp", guest_program(), guest_recording("load"), guest_recording("multiply"), folder),
        0);
    write_in_suite("input", "one");
    write_in_suite("quick loads.ini", "[l1d]\nlatency = 2\n");
    suite = write_in_suite("suite.ini", suite_text);
    expected = assert_exits(LP_LONGPOLE("campaign", "--format", "json", suite), 0).out;
    return 0;
}

static void workloads_combine_as_arithmetic_says(LP_UNUSED_STATE)
{
    json_t *root = lp_test_json(expected);
    double loads = 0.25 * 5 / LOAD_LENGTH, multiplies = 0.75 * 3 / MULTIPLY_LENGTH;
    assert_near(lp_test_number(root, "workloads.2.scenarios.0.cpi"), loads + multiplies, 0.01);
    assert_near(lp_test_number(root, "workloads.2.scenarios.1.cpi"), loads + 2 * multiplies, 0.01);
    assert_near(lp_test_number(root, "workloads.2.scenarios.2.cpi"), loads * 2 / 5 + multiplies,
                0.01);
    double product = 1;
    for (int w = 0; w < 3; w++)
        product *= lp_test_number(root, lp_test_format("workloads.%d.scenarios.1.speedup", w));
    assert_near(lp_test_number(root, "scenarios.1.speedup"), cbrt(product), 1e-9);
    assert_string_equal(lp_test_string(root, "scenarios.1.worst.workload"), "multiplies");
    assert_near(lp_test_number(root, "scenarios.1.worst.speedup"), 0.5, 0.01);
}

/* Of the mixed workload, whose chain of multiplies has three quarters of the weight. */
static void results_carry_their_keys_misses_and_critical_path(LP_UNUSED_STATE)
{
    json_t *root = lp_test_json(expected), *slow = lp_test_at(root, "workloads.2.scenarios.1"),
           *cycles;
    assert_string_equal(
        json_string_value(json_object_get(lp_test_at(slow, "settings"), "latency.int_mul")), "6");
    assert_near(lp_test_number(slow, "critical_path.int_mul"), 0.75 * 6 / MULTIPLY_LENGTH, 0.01);
    double sum = 0;
    const char *kind;
    json_object_foreach(lp_test_at(slow, "critical_path"), kind, cycles) sum +=
        json_number_value(cycles);
    assert_near(sum, lp_test_number(slow, "cpi"), 1e-9);
    assert_true(lp_test_number(root, "workloads.1.scenarios.0.mpki.branch") > 10);
    assert_true(lp_test_number(slow, "mpki.branch") < 1);

    const char *csv = assert_exits(LP_LONGPOLE("campaign", "--format", "csv", suite), 0).out;
    assert_contains(csv, "workload,scenario,cpi,ipc,speedup,verified_speedup,unanswerable,ending,"
                         "exit_status,latency.int_mul,core.base,branch_mpki,");
    assert_contains(csv, ",path.int_mul,");
    assert_contains(strstr(csv, "mixed,slow multiply,"), ",6,,");
}

static void only_work_whose_inputs_changed_runs_again(LP_UNUSED_STATE)
{
    write_in_suite("input", "one");
    lp_test_result again = assert_exits(LP_LONGPOLE("campaign", suite), 0);
    assert_contains(again.err, "0 jobs run, 4 reused");
    assert_contains(again.out, "geomean");
    write_in_suite("input", "two");
    assert_contains(assert_exits(LP_LONGPOLE("campaign", suite), 0).err, "1 jobs run, 3 reused");
}

static void the_page_has_a_cell_for_each_scenario_on_each_workload(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("suite.html");
    assert_exits(LP_LONGPOLE("campaign", "-o", page, suite), 0);
    assert_int_equal(json_integer_value(lp_test_page(
                         page, "return document.querySelectorAll('#matrix rect').length")),
                     2 * 3);
    assert_true(lp_test_page_downloads(page) > 20);
}

static size_t count_results(const char *folder)
{
    glob_t found = {0};
    glob(lp_test_format("%s/*-*.json", folder), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void a_killed_campaign_resumes_to_the_same_results(LP_UNUSED_STATE)
{
    const char *results = lp_test_path("killed");
    lp_test_command command = {.words = LP_WORDS(LP_BINARY, "campaign", "-j1", "--format", "json",
                                                 "--results", results, suite)};
    lp_test_process process = lp_test_start(command);
    for (int waits = 0; !count_results(results) && waits < 60000; waits++) usleep(1000);
    kill(process.pid, SIGKILL);
    lp_test_wait(process);
    lp_test_result resumed = assert_exits(lp_test_run(command), 0);
    assert_null(strstr(resumed.err, " 0 reused"));
    assert_string_equal(resumed.out, expected);
}

static void slurm_gives_the_results_of_local_cores(LP_UNUSED_STATE)
{
    const char *results = in_suite("on slurm");
    lp_test_result result =
        LP_RUN(LP_SOURCE_DIR "/tests/cli/with-slurm", LP_BINARY, "campaign", "--executor", "slurm",
               "--format", "json", "--results", results, suite);
    if (result.status == CANNOT_START_SLURM) {
        print_message("%s", result.err);
        skip();
    }
    assert_contains(assert_exits(result, 0).err, lp_test_format("%d jobs run", JOBS));
    assert_string_equal(result.out, expected);
}

static void a_failed_workload_is_reported_and_spoils_no_other(LP_UNUSED_STATE)
{
    write_in_suite("junk.trace", "this is no trace\n");
    const char *spoilt = write_in_suite(
        "spoilt.ini",
        lp_test_format(
            "%s[workload absent]\nprogram = ./absent\n[workload junk]\ntraces = junk.trace\n"
            "[workload exits]\nprogram = ./guest x\nwarmup = 0\ncount = 1M\n",
            suite_text));
    lp_test_result result = assert_exits(
        LP_LONGPOLE("campaign", "--format", "json", "--results", in_suite("suite.results"), spoilt),
        1);
    assert_contains(result.err, "cannot find the program ./absent");
    assert_contains(result.err, "junk failed: ");
    assert_contains(result.err, "exits failed: the program exited with status 3");
    json_t *root = lp_test_json(result.out);
    assert_int_equal(lp_test_number(root, "failures"), 3);
    assert_true(
        json_equal(lp_test_at(root, "scenarios"), lp_test_at(lp_test_json(expected), "scenarios")));
}

static void a_study_scores_machines_over_the_whole_campaign(LP_UNUSED_STATE)
{
    const char *study = write_in_suite(
        "study.ini", "[campaign]\ncount = 4k\n[workload m]\ntraces = multiply.mfir\n"
                     "[workload l]\ntraces = load.mfir\n[sweep s]\nl1d.latency = 2, 5\n");
    json_t *best = lp_test_at(LP_LONGPOLE_JSON("explore", "--format", "json", "--campaign", study),
                              "studies.0.best");
    assert_near(lp_test_number(best, "speedup"), sqrt(5.0 / 2), 0.02);
    assert_near(lp_test_number(best, "verified_speedup"), sqrt(5.0 / 2), 0.02);
}

static void the_watchdog_ends_a_job_that_would_never_end(LP_UNUSED_STATE)
{
    if (LP_LONGPOLE("profile", "--", "true").status != 0) skip();
    const char *endless = write_in_suite(
        "endless.ini", "[watchdog]\nwatch = *\nfor = 300ms\n[scenario s]\ncore.rob = 64\n"
                       "[workload endless]\nprogram = ./guest multiply\n");
    assert_contains(assert_exits(LP_LONGPOLE("campaign", "-j1", endless), 1).err,
                    "endless failed: watchdog: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workloads_combine_as_arithmetic_says),
        cmocka_unit_test(results_carry_their_keys_misses_and_critical_path),
        cmocka_unit_test(only_work_whose_inputs_changed_runs_again),
        cmocka_unit_test(the_page_has_a_cell_for_each_scenario_on_each_workload),
        cmocka_unit_test(a_killed_campaign_resumes_to_the_same_results),
        cmocka_unit_test(slurm_gives_the_results_of_local_cores),
        cmocka_unit_test(a_failed_workload_is_reported_and_spoils_no_other),
        cmocka_unit_test(a_study_scores_machines_over_the_whole_campaign),
        cmocka_unit_test(the_watchdog_ends_a_job_that_would_never_end),
    };
    return cmocka_run_group_tests(tests, run_reference, NULL);
}
