/* `--verify`, and what it says of the wrong-path edits. */
#include "tests/support/process.h"
#include <math.h>

#define SEARCH LP_BUILD_DIR "/examples/search"
#define SHORT_SEARCH "--skip", "1M", "--count", "20k", "--format", "json"

static const char *lookups(void)
{
    static const char *program;
    if (!program)
        program = lp_test_compile(
            "lookups", lp_test_read(LP_SOURCE_DIR "/tests/engine/verify/programs/lookups.c", NULL),
            "");
    return program;
}

typedef struct {
    double projected, simulated; /* Speedups of the first scenario. */
} speedups;

static speedups speedups_in(json_t *report)
{
    assert_string_equal(lp_test_string(report, "scenarios.1.verified.mode"), "execution");
    speedups found = {lp_test_number(report, "scenarios.1.speedup"),
                      lp_test_number(report, "scenarios.0.verified.cycles") /
                          lp_test_number(report, "scenarios.1.verified.cycles")};
    print_message("projected %.3f, simulated %.3f\n", found.projected, found.simulated);
    return found;
}

static speedups on_lookups(const char *scenario, const char *mode)
{
    return speedups_in(
        LP_LONGPOLE_JSON("run", "--verify", "-s", lp_test_write("edit.ini", scenario), "--set",
                         "branch.ras_repair=none", "--set", "kernel.page_fault=0", "--start-at",
                         "look_up", "--count", "40k", "--format", "json", "--", lookups(), mode));
}

static const char ras_fix[] = "[scenario fix]\nedit = ras_fix\n";
static const char throttle[] = "[scenario throttle]\nedit = wp_throttle\nwp_throttle.limit = 4\n";

static void ras_fix_gains_on_a_recursive_search_and_the_simulator_agrees(LP_UNUSED_STATE)
{
    speedups fix =
        speedups_in(LP_LONGPOLE_JSON("run", "--verify", "-s", lp_test_write("fix.ini", ras_fix),
                                     "--set", "branch.ras_repair=none", "--skip", "1M", "--warmup",
                                     "100k", "--count", "200k", "--format", "json", "--", SEARCH));
    assert_true(fix.projected > 1.05);
    assert_true(fabs(fix.projected - fix.simulated) <= 0.02);
}

static void ras_fix_gains_nothing_on_a_loop_without_calls(LP_UNUSED_STATE)
{
    speedups fix = on_lookups(ras_fix, "apart");
    assert_true(fix.projected == 1 && fix.simulated == 1);
}

static void throttling_gains_where_wrong_paths_only_take_mshrs(LP_UNUSED_STATE)
{
    speedups throttled = on_lookups(throttle, "apart");
    assert_true(throttled.projected > 1.05 && throttled.simulated > 1.05);
}

static void throttling_loses_where_wrong_paths_prefetch(LP_UNUSED_STATE)
{
    speedups throttled = on_lookups(throttle, "shared");
    assert_true(throttled.projected < 0.95 && throttled.simulated < 0.95);
}

static void input_is_read_once_and_side_effects_happen_once(LP_UNUSED_STATE)
{
    const char *log = lp_test_path("appended"), *report = lp_test_path("report.json");
    lp_test_result run = lp_test_shell(
        "echo once | \"$LONGPOLE\" run --verify -j 2 -s '%s' --format json -o '%s' -- tee -a '%s'",
        lp_test_write("fix.ini", ras_fix), report, log);
    assert_string_equal(assert_exits(run, 0).out, "once\n");
    assert_string_equal(lp_test_read(log, NULL), "once\n");
    assert_true(speedups_in(lp_test_json(lp_test_read(report, NULL))).simulated == 1);
}

static void a_piped_trace_is_verified_as_sim_runs_it(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("search.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", SHORT_SEARCH, "-o", path, "--", SEARCH), 0);
    json_t *report = lp_test_json(
        assert_exits(
            lp_test_shell("cat '%s' | \"$LONGPOLE\" whatif --verify -s none --format json -", path),
            0)
            .out);
    double simulated = lp_test_number(LP_LONGPOLE_JSON("sim", "--format", "json", path), "cycles");
    assert_string_equal(lp_test_string(report, "scenarios.0.verified.mode"), "trace");
    assert_int_equal(lp_test_number(report, "scenarios.0.verified.cycles"), simulated);
    assert_near(1 + lp_test_number(report, "scenarios.0.verified.error"),
                lp_test_number(report, "scenarios.0.cycles") / simulated, 1e-9);
}

static bool has(json_t *report, size_t scenario, const char *key)
{
    return json_object_get(json_array_get(lp_test_at(report, "scenarios"), scenario), key) != NULL;
}

static void top_takes_the_baseline_and_the_largest_gains(LP_UNUSED_STATE)
{
    const char *set = lp_test_write(
        "two.ini", "[scenario slow]\ncore.width = 1\n[scenario fast]\nedit = ideal_branch\n");
    json_t *report =
        LP_LONGPOLE_JSON("run", "--verify=top:1", "-s", set, SHORT_SEARCH, "--", SEARCH);
    assert_true(has(report, 0, "verified") && !has(report, 1, "verified") &&
                has(report, 2, "verified"));
    assert_contains(assert_exits(LP_LONGPOLE("run", "--verify=top:0", "--", SEARCH), 2).err,
                    "top:N");
}

static void a_limit_lifted_in_one_function_is_verified(LP_UNUSED_STATE)
{
    const char *set =
        lp_test_write("local.ini", "[scenario local]\nremove = rob\nwhere = function:search\n");
    speedups lifted = speedups_in(LP_LONGPOLE_JSON("run", "--verify", "--set", "core.rob=24", "-s",
                                                   set, SHORT_SEARCH, "--", SEARCH));
    assert_true(lifted.projected > 1.02);
    assert_true(fabs(lifted.projected - lifted.simulated) <= 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ras_fix_gains_on_a_recursive_search_and_the_simulator_agrees),
        cmocka_unit_test(ras_fix_gains_nothing_on_a_loop_without_calls),
        cmocka_unit_test(throttling_gains_where_wrong_paths_only_take_mshrs),
        cmocka_unit_test(throttling_loses_where_wrong_paths_prefetch),
        cmocka_unit_test(input_is_read_once_and_side_effects_happen_once),
        cmocka_unit_test(a_piped_trace_is_verified_as_sim_runs_it),
        cmocka_unit_test(top_takes_the_baseline_and_the_largest_gains),
        cmocka_unit_test(a_limit_lifted_in_one_function_is_verified)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
