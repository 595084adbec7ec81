/* Predictors and plug-ins from end to end, through the `longpole` binary. */
#include "tests/costs/helpers.h"

/* Branches that history predicts, then a chain of loads through more lines than L2 holds. */
static const char workload[] = "static long cells[1 << 19];\n"
                               "int main(void) {\n"
                               "    volatile long sum = 0;\n"
                               "    for (unsigned i = 0; i < 12000; i++) {\n"
                               "        if (i * i % 29 > 13) sum++;\n"
                               "        if (i % 7 == 0) sum--;\n"
                               "    }\n"
                               "    volatile long *cell = cells;\n"
                               "    for (long at = 0; at < 1 << 17; at += 8 + cell[at])\n"
                               "        for (int i = 0; i < 3; i++) sum += at;\n"
                               "    return 0;\n"
                               "}\n";

static json_t *answers_to(const char *scenarios, const char *option)
{
    static const char *program;
    if (!program) program = lp_test_compile("workload", workload, "");
    return LP_LONGPOLE_JSON("run", "--format", "json", "--only", "main", "--allow-plugins", option,
                            "-s", lp_test_write("questions.ini", scenarios), "--", program);
}

static double figure(json_t *answers, int scenario, const char *path)
{
    return lp_test_number(answers, lp_test_format("scenarios.%d.%s", scenario, path));
}

/* The championship's README gives 1,140 for its own, on conditional branches alone. */
static void tage_sc_l_is_within_a_tenth_of_the_published_mispredictions(LP_UNUSED_STATE)
{
    json_t *answers = LP_LONGPOLE_JSON("whatif", "--format", "json", "-s", "none", "--set",
                                       "branch.predictor=tage_sc_l", "--set", "branch.size=64KiB",
                                       lp_test_shared("traces/fp.cbp2025.gz"));
    assert_in_range(figure(answers, 0, "mispredictions"), 1140 / 2, 1140 * 1.1);
}

static void the_gshare_plugin_gives_the_built_ins_cycles_in_both_models(LP_UNUSED_STATE)
{
    json_t *answers = answers_to(
        lp_test_format("[sweep both]\nbranch.size = 1KiB\nbranch.predictor = gshare, %s\n",
                       example_plugin("gshare")),
        "--verify");
    assert_int_not_equal(figure(answers, 1, "mispredictions"),
                         figure(answers, 0, "mispredictions"));
    assert_int_equal(figure(answers, 1, "cycles"), figure(answers, 2, "cycles"));
    assert_int_equal(figure(answers, 1, "verified.cycles"), figure(answers, 2, "verified.cycles"));
}

static void each_lane_of_a_plugins_sweep_equals_that_lane_alone(LP_UNUSED_STATE)
{
    static const char *const sizes[] = {"16", "256", "4096"};
    const char *start = lp_test_format(
        "[sweep table]\nbranch.predictor = %s\nbranch.plugin.entries = ", example_plugin("gshare"));
    json_t *swept = answers_to(lp_test_format("%s16..4096 times 16\n", start), "--all");
    assert_true(figure(swept, 1, "cycles") > figure(swept, 3, "cycles"));
    for (int i = 0; i < 3; i++) {
        json_t *alone = answers_to(lp_test_format("%s%s\n", start, sizes[i]), "--all");
        assert_int_equal(figure(alone, 1, "cycles"), figure(swept, i + 1, "cycles"));
    }
}

static void a_prefetchers_gain_is_within_2_points_of_the_simulators(LP_UNUSED_STATE)
{
    json_t *answers =
        answers_to(lp_test_format("[sweep l2]\nl1d.prefetcher = none\nl2.prefetcher = none, %s\n",
                                  example_plugin("stream")),
                   "--verify");
    double projected = figure(answers, 1, "cycles") / figure(answers, 2, "cycles");
    double simulated =
        figure(answers, 1, "verified.cycles") / figure(answers, 2, "verified.cycles");
    assert_true(simulated > 1.5);
    assert_near(projected, simulated, 0.02 / simulated);
    /* The walk uses every line, and the plug-in needs only the first few of each page to see that.
     */
    assert_true(figure(answers, 2, "prefetchers.l2.accuracy") > 0.95);
    assert_true(figure(answers, 2, "prefetchers.l2.coverage") > 0.9);
    assert_true(figure(answers, 2, "prefetchers.l2.lateness") > 0);
}

static void assert_named(const char *library, const char *cause)
{
    static const char *const keys[] = {"branch.predictor", "l2.prefetcher"}, *const commands[] = {
                                                                                 "run", "sim"};
    for (int i = 0; i < 4; i++) {
        lp_test_result result =
            LP_LONGPOLE(commands[i / 2], "--set",
                        lp_test_format("%s=plugin:%s", keys[i % 2], library), "--", "true");
        assert_contains(assert_exits(result, 1).err, library);
        assert_contains(result.err, cause);
    }
}

static void a_missing_file_a_missing_symbol_and_another_version_are_named(LP_UNUSED_STATE)
{
    assert_named(lp_test_path("absent.so"), "No such file");
    assert_named(lp_test_compile("bare.so", "int other;", "-shared -fPIC"), "longpole_plugin");
    assert_named(
        lp_test_compile("future.so", "const unsigned longpole_plugin[32] = {99};", "-shared -fPIC"),
        "version 99");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tage_sc_l_is_within_a_tenth_of_the_published_mispredictions),
        cmocka_unit_test(the_gshare_plugin_gives_the_built_ins_cycles_in_both_models),
        cmocka_unit_test(each_lane_of_a_plugins_sweep_equals_that_lane_alone),
        cmocka_unit_test(a_prefetchers_gain_is_within_2_points_of_the_simulators),
        cmocka_unit_test(a_missing_file_a_missing_symbol_and_another_version_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
