/* Reading a campaign's file, and combining its results. */
#include "engine/campaign/file.h"
#include "engine/campaign/outcome.h"
#include "engine/campaign/words.h"
#include "tests/support/scratch.h"
#include <math.h>

/* A job of two scenarios at 1 GHz. */
static void add_job(lp_workload_result *result, double weight, int instructions, double cpi,
                    double other_cpi)
{
    double count = (double)instructions;
    lp_stored_answer answers[] = {
        {.cycles = cpi * count, .seconds = cpi * count / 1e9},
        {.cycles = other_cpi * count, .seconds = other_cpi * count / 1e9}};
    const lp_stored_answers job = {.instructions = (uint64_t)instructions,
                                   .answers = {answers, 2, 2}};
    if (!result->outcomes) result->outcomes = LP_NEW_ARRAY(lp_outcome, 2);
    lp_workload_result_add(result, &job, weight);
}

static void traces_combine_by_weighted_cpi_whatever_their_length(LP_UNUSED_STATE)
{
    lp_workload_result result = {0};
    add_job(&result, 0.75, 1000, 1, 1);
    add_job(&result, 0.25, 9000, 5, 1);
    lp_workload_result_finish(&result, 2);
    assert_near(result.outcomes[0].cpi, 0.75 * 1 + 0.25 * 5, 1e-12);
    assert_near(result.outcomes[1].score.speedup, 2, 1e-12);
    lp_workload_result_release(&result, 2);
}

/* A job at a CPI of 2 and 1, of which a tenth was modelled. */
static void add_sampled_job(lp_workload_result *result, double weight, double baseline_margin,
                            double margin, double speedup_margin)
{
    lp_stored_answer answers[] = {
        {.cycles = 2000, .seconds = 2e-6, .cycles_margin = baseline_margin},
        {.cycles = 1000,
         .seconds = 1e-6,
         .cycles_margin = margin,
         .speedup_margin = speedup_margin}};
    const lp_stored_answers job = {
        .instructions = 1000, .sampled_instructions = 100, .answers = {answers, 2, 2}};
    if (!result->outcomes) result->outcomes = LP_NEW_ARRAY(lp_outcome, 2);
    lp_workload_result_add(result, &job, weight);
}

/* The mean of four that are sampled apart has half the margin of each. */
static void margins_add_as_squares_over_traces_and_workloads(LP_UNUSED_STATE)
{
    lp_workload_result results[2] = {0};
    for (int trace = 0; trace < 4; trace++) add_sampled_job(results, 0.25, 0.10, 0.12, 0.04);
    add_job(&results[1], 1, 5000, 2, 1);
    for (size_t w = 0; w < 2; w++) lp_workload_result_finish(&results[w], 2);
    assert_near(lp_cpi_margin_of(results[0].outcomes), 2 * 0.10 / 2, 1e-9);
    assert_near(results[0].outcomes[1].score.margin, 0.04 / 2, 1e-9);
    assert_true(isnan(lp_speedup_margin_of(&results[1].outcomes[1].score)));
    const lp_suite_outcome suite = lp_suite_outcome_of(results, 2, 1);
    assert_near(suite.score.margin, 0.04 / 2 / 2, 1e-9);
    assert_int_equal(suite.score.sampled_instructions, 4 * 100 + 5000);
    for (size_t w = 0; w < 2; w++) lp_workload_result_release(&results[w], 2);
}

/* The textbook's feature: a mean gain of 4% that hides a regression of 9%. */
static void a_mean_gain_comes_with_its_worst_regression(LP_UNUSED_STATE)
{
    const double speedups[] = {1.04, 0.91, 1.04 * 1.04 / 0.91, 100};
    lp_workload_result results[4] = {[3].failure = lp_strdup("it counts for nothing")};
    for (size_t w = 0; w < 4; w++) {
        add_job(&results[w], 1, 1000000, speedups[w], 1);
        lp_workload_result_finish(&results[w], 2);
    }
    lp_suite_outcome suite = lp_suite_outcome_of(results, 4, 1);
    assert_int_equal(suite.answered, 3);
    assert_near(suite.score.speedup, 1.04, 1e-9);
    assert_int_equal(suite.worst, 1);
    assert_int_equal(suite.best, 2);
    for (size_t w = 0; w < 4; w++) lp_workload_result_release(&results[w], 2);
}

static void a_command_splits_as_in_a_shell_and_expands_nothing(LP_UNUSED_STATE)
{
    const char *const expected[] = {"a b", "", "it's", "$HOME", "*", "say \"x\"", "c d", "\\n"};
    lp_ini_list words = {0};
    lp_error err;
    assert_ok(lp_split_command("'a b' \"\"  \"it's\" $HOME * \"say \\\"x\\\"\" c\\ d '\\n'", &words,
                               &err),
              &err);
    assert_int_equal(words.count, LP_COUNT_OF(expected));
    for (size_t i = 0; i < words.count; i++) assert_string_equal(words.items[i], expected[i]);
    lp_ini_list_free(&words);
}

static lp_status load(const char *text, lp_campaign_file *file, lp_error *err)
{
    lp_test_write("t9.trace", "");
    lp_test_write("t10.trace", "");
    return lp_campaign_file_load(lp_test_write("suite.ini", text), file, err);
}

static void simpoint_weights_follow_a_globs_natural_order(LP_UNUSED_STATE)
{
    lp_campaign_file file;
    lp_error err;
    lp_test_write("t.weights", "0.75 0\r\n0.25 1\r\n");
    assert_ok(load("[campaign]\ncount = 1M\n[workload w]\ntraces = t*.trace\nweights = t.weights\n"
                   "[workload lost]\ntraces = absent*\n",
                   &file, &err),
              &err);
    const lp_campaign_workload *workload = file.workloads.items;
    assert_contains(workload->traces.items[0], "t9.trace");
    assert_near(workload->weights[0], 0.75, 1e-12);
    assert_string_equal(workload->options.items[0], "--count=1M");
    assert_contains(workload[1].obstacle, "suite.ini:7: no file matches");
    lp_campaign_file_release(&file);
}

static void assert_refused(const char *text, const char *message)
{
    lp_campaign_file file;
    lp_error err;
    assert_int_equal(load(text, &file, &err), LP_BAD_INPUT);
    assert_contains(err.message, message);
    lp_campaign_file_release(&file);
}

static void mistakes_get_their_line_and_cause(LP_UNUSED_STATE)
{
    assert_refused("[workload w]\ntraces = t*.trace\nweights = 0.5, 0.3\n",
                   "suite.ini:3: the weights sum to 0.8");
    assert_refused("[workload w]\nprogram = true\nenvironment = A=1, B=2\n", "the comma");
    assert_refused("[workload w]\nprogram = true\nstop = never\n", "stop takes yes or no");
    assert_refused("[campaign]\ncount = 1.000\n[workload w]\nprogram = true\n",
                   "suite.ini:2: count = 1.000 is not a count");
    assert_refused("[workload w]\ntraces = t*.trace\nweights = 100%\n", "1 weights for 2 traces");
    assert_refused("[workload w]\nprogam = true\n",
                   "suite.ini:2: [workload] has no key progam; did you mean program?");
    assert_refused("[workload w]\nprogram = gzip < data\n", "stdin = FILE");
    assert_refused("[workload w]\nprogram = true\nweights = 1\n",
                   "weights does not go with a program");
    assert_refused("[workload w]\nprogram = true\ncount = many\n",
                   "suite.ini:3: count = many is not a count");
    assert_refused("[workload w]\nprogram = true\n[workload w]\nprogram = true\n", "used twice");
    assert_refused("[worklaod w]\n", "did you mean [workload]?");
    assert_refused("[campaign]\n", "has no [workload NAME]");
}

static void a_comment_is_cut_from_a_number_and_no_command_is(LP_UNUSED_STATE)
{
    lp_campaign_file file;
    lp_error err;
    assert_ok(load("[workload w]\nprogram = true {} \\; ; a comment\ncount = 5k;few\nexit_status = "
                   "3#odd\nstop = yes;\n",
                   &file, &err),
              &err);
    const lp_campaign_workload *workload = file.workloads.items;
    assert_int_equal(workload->program.count, 3);
    assert_string_equal(workload->program.items[2], ";");
    assert_string_equal(workload->options.items[0], "--count=5k");
    assert_int_equal(workload->exit_status, 3);
    lp_campaign_file_release(&file);
    static const char *const doubtful[] = {
        "[workload w]\nprogram = ./a; ./b\n", "[workload w]\nprogram = true ; /bin/sh x\n",
        "[workload w]\nprogram = true ;sync\n", "[workload w]\nprogram = true ; rm out\n",
        "[watchdog]\naction = sync; date\n[workload w]\nprogram = true\n"};
    for (size_t i = 0; i < LP_COUNT_OF(doubtful); i++) {
        assert_int_equal(load(doubtful[i], &file, &err), LP_BAD_INPUT);
        assert_contains(err.message, "suite.ini:2: `; ");
        assert_contains(err.message, "could be a comment or a further command");
        lp_campaign_file_release(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comment_is_cut_from_a_number_and_no_command_is),
        cmocka_unit_test(traces_combine_by_weighted_cpi_whatever_their_length),
        cmocka_unit_test(margins_add_as_squares_over_traces_and_workloads),
        cmocka_unit_test(a_mean_gain_comes_with_its_worst_regression),
        cmocka_unit_test(a_command_splits_as_in_a_shell_and_expands_nothing),
        cmocka_unit_test(simpoint_weights_follow_a_globs_natural_order),
        cmocka_unit_test(mistakes_get_their_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
