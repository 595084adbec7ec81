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

/* Each load waits for the one before, and is a line beyond it. So a prefetch of the next line
 * is late, and one from far enough ahead is not. */
static json_t *streaming_with(const char *scenarios)
{
    static const char *program;
    if (!program)
        program = lp_test_compile("streaming",
                                  "static volatile long cells[1 << 17];\n"
                                  "int main(void) { unsigned long sum = 1;\n"
                                  "    for (long at = 0; at < 1 << 17; at += 8) {\n"
                                  "        sum += cells[at + (sum == 0)] + 1;\n"
                                  "        sum *= sum | 1; sum *= sum | 1; sum *= sum | 1; }\n"
                                  "    return sum == 0; }\n",
                                  "");
    return LP_LONGPOLE_JSON("run", "--repeatable", "-c", "generic", "--format", "json", "--only",
                            "main", "--allow-plugins", "--set", "l1d.prefetcher=none", "--verify",
                            "-s", lp_test_write("questions.ini", scenarios), "--", program);
}

static void a_plugin_that_reads_the_clock_learns_to_be_in_time_in_each_lane(LP_UNUSED_STATE)
{
    const char *timed = example_plugin("best_offset");
    const char *untimed =
        lp_test_compile("untimed.so",
                        "#include <longpole/plugin.h>\n#define LP_PLUGIN_READS_CLOCK 0\n"
                        "#include \"" LP_SOURCE_DIR "/examples/plugins/best_offset.c\"\n",
                        "-shared -fPIC -I" LP_SOURCE_DIR "/include");
    const char *lane = lp_test_format("[scenario timed]\nl2.prefetcher = %s\n", timed);
    json_t *among =
        streaming_with(lp_test_format("%s[scenario untimed]\nl2.prefetcher = plugin:%s\n"
                                      "[scenario slow]\nl2.prefetcher = %s\ndram.latency = 200ns\n",
                                      lane, untimed, timed));
    assert_true(figure(among, 1, "prefetchers.l2.lateness") <
                figure(among, 2, "prefetchers.l2.lateness") / 2);
    assert_true(figure(among, 1, "cycles") < figure(among, 2, "cycles") / 1.5);
    assert_near(figure(among, 1, "cycles"), figure(among, 1, "verified.cycles"), 0.05);
    assert_int_equal(figure(streaming_with(lane), 1, "cycles"), figure(among, 1, "cycles"));
}

static void assert_not_built(const char *champsim, const char *source, const char *cause)
{
    lp_test_write("module/module.cc", source);
    lp_test_result result = LP_RUN(LP_SOURCE_DIR "/integrations/champsim/build-module", champsim,
                                   lp_test_path("module"), lp_test_write("kept.so", "earlier"));
    assert_contains(assert_exits(result, 1).err, cause);
    assert_string_equal(lp_test_read(lp_test_path("kept.so"), NULL), "earlier");
}

static void a_champsim_module_that_cannot_be_built_is_refused_with_the_cause(LP_UNUSED_STATE)
{
    const char *champsim = lp_test_folder("champsim");
    lp_test_folder("module");
    assert_not_built(champsim, "", "has no inc/modules.h");
    lp_test_folder("champsim/inc");
    lp_test_write("champsim/inc/modules.h", "");
    assert_not_built(champsim, "// find_victim()\n", "no .cc or .h file");
    assert_not_built(champsim, "void btb_prediction();\n", "is a BTB");
    assert_not_built(champsim, "void find_victim();\n", "module did not build");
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
        cmocka_unit_test(a_plugin_that_reads_the_clock_learns_to_be_in_time_in_each_lane),
        cmocka_unit_test(a_champsim_module_that_cannot_be_built_is_refused_with_the_cause),
        cmocka_unit_test(a_missing_file_a_missing_symbol_and_another_version_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
