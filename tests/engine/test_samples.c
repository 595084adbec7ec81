/* Files as users and earlier versions wrote them must go on being read. */
#include "engine/campaign/job.h"
#include "engine/campaign/outcome.h"
#include "tests/support/process.h"

#define SAMPLES LP_SOURCE_DIR "/tests/engine/samples/"

enum { MULTIPLIES = 3, SCENARIOS = 4 };

/* The machine's multiply takes 7 cycles at 2 GHz, and the last scenario's takes 13. */
static void a_machine_scenarios_and_an_edge_trace_are_read(LP_UNUSED_STATE)
{
    json_t *report = LP_LONGPOLE_JSON("whatif", "--format", "json", "-c", SAMPLES "machine.ini",
                                      "-s", SAMPLES "scenarios.ini", SAMPLES "multiplies.edge");
    assert_int_equal(json_array_size(lp_test_at(report, "scenarios")), SCENARIOS);
    double cycles = lp_test_number(report, "scenarios.0.cycles");
    assert_near(lp_test_number(report, "scenarios.0.seconds"), cycles / 2e9, 1e-6);
    assert_int_equal(lp_test_number(report, "scenarios.3.cycles") - cycles, MULTIPLIES * (13 - 7));
}

static void a_campaign_and_its_jobs_result_are_read(LP_UNUSED_STATE)
{
    lp_campaign_file file;
    lp_job_files files = {.result = SAMPLES "job.json", .log = ""};
    lp_stored_answers job;
    lp_error err;
    assert_ok(lp_campaign_file_load(SAMPLES "campaign.ini", &file, &err), &err);
    assert_ok(lp_job_result(&files, &file.workloads.items[0], SCENARIOS, &job, &err), &err);

    const lp_campaign_workload program = {.program.count = 1};
    assert_true(lp_job_ending(&program, &job).repeatable);

    lp_workload_result result = {.outcomes = LP_NEW_ARRAY(lp_outcome, SCENARIOS)};
    lp_workload_result_add(&result, &job, 1);
    lp_workload_result_finish(&result, SCENARIOS);
    assert_int_equal(result.instructions, 5);
    assert_near(result.outcomes[3].cpi - result.outcomes[0].cpi, MULTIPLIES * (13 - 7) / 5.0, 1e-9);
    lp_workload_result_release(&result, SCENARIOS);
    lp_stored_answers_release(&job);
    lp_campaign_file_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machine_scenarios_and_an_edge_trace_are_read),
        cmocka_unit_test(a_campaign_and_its_jobs_result_are_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
