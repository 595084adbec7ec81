/* Rewriting a program's flows from the command line. */
#include "base/alloc.h"
#include "tests/support/process.h"
#include <math.h>

enum { CALLS = 1000 };

static const char *calls(void)
{
    static const char *program;
    if (!program)
        program = lp_test_compile(
            "calls", lp_test_read(LP_SOURCE_DIR "/tests/engine/rewrite/programs/calls.c", NULL),
            "-static");
    return program;
}

#define ASK(text, chained) \
    "run", "--verify", "-s", lp_test_write("edits.ini", text), "--only", "kernel", "--format", \
        "json", "--", calls(), chained

static void assert_cycles_a_call(json_t *lane, double cycles)
{
    assert_near(lp_test_number(lane, "cycles") / CALLS, cycles, cycles / 20);
    assert_true(fabs(lp_test_number(lane, "verified.error")) <= 0.02);
}

static void replaced_calls_overlap_unless_one_needs_another(LP_UNUSED_STATE)
{
    const char *text = "[sweep unit]\nedit = replace\nwhere = calls:scramble | function:scramble\n"
                       "replace.latency = 100\nreplace.interval = 20\n";
    json_t *apart = LP_LONGPOLE_JSON(ASK(text, "0")), *chained = LP_LONGPOLE_JSON(ASK(text, "1"));
    assert_cycles_a_call(lp_test_at(apart, "scenarios.1"), 20);
    assert_cycles_a_call(lp_test_at(apart, "scenarios.2"), 20);
    assert_cycles_a_call(lp_test_at(chained, "scenarios.1"), 100);
    assert_near(lp_test_number(chained, "scenarios.1.critical_path.replaced"), 100 * CALLS, CALLS);
}

/* Each call has a chain of eight multiplies, all in the function that it calls. */
static void calls_cover_the_callees_and_a_function_does_not(LP_UNUSED_STATE)
{
    json_t *lanes = lp_test_at(
        LP_LONGPOLE_JSON(
            ASK("[sweep slow]\nadd.int_mul = 10\nwhere = calls:scramble | function:scramble | "
                "calls:kernel and not calls:square\n",
                "1")),
        "scenarios");
    const double baseline = lp_test_number(lanes, "0.cycles") / CALLS;
    assert_cycles_a_call(lp_test_at(lanes, "1"), baseline + 8 * 10);
    assert_cycles_a_call(lp_test_at(lanes, "2"), baseline);
    assert_cycles_a_call(lp_test_at(lanes, "3"), baseline);
}

static void a_selector_that_chooses_nothing_is_an_error_with_its_line(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"where = calls:scrambel", "edits.ini:3: where = calls:scrambel matches no measured "
                                   "instruction; the nearest is calls:scramble"},
        {"where = op:vpmul*", "edits.ini:3: where = op:vpmul* matches no"},
        {"where = level:llc and class:int_mul",
         "edits.ini:3: where = level:llc and class:int_mul matches no"},
        {"from = class:fp_div", "edits.ini:3: from = class:fp_div matches no"}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, "[scenario none]\nadd.data = 1\n%s\n", cases[i][0]);
        assert_contains(assert_exits(LP_LONGPOLE(ASK(text, "0")), 1).err, cases[i][1]);
    }
}

static void selectors_that_share_no_edge_change_nothing_and_warn(LP_UNUSED_STATE)
{
    const char *errors =
        assert_exits(
            LP_LONGPOLE(
                ASK("[scenario edges]\nadd.data = 9\nfrom = class:int_mul\nwhere = class:branch\n"
                    "[scenario pairs]\nedit = fuse\nfrom = class:int_mul\nwhere = class:branch\n"
                    "[scenario both]\nedit = ideal_branch\nadd.data = 9\nfrom = "
                    "class:int_mul\nwhere = class:branch\n",
                    "1")),
            0)
            .err;
    assert_contains(errors,
                    "edits.ini:3: from = class:int_mul and where = class:branch share no edge");
    assert_contains(errors, "share no edge, so add, scale and remove change nothing");
    assert_contains(errors, "edits.ini:7: fuse changes nothing");
}

static void the_simulator_takes_such_an_edit_alone(LP_UNUSED_STATE)
{
    json_t *counters = LP_LONGPOLE_JSON("sim", "--set", "edit=replace", "--set",
                                        "where=calls:scramble", "--set", "replace.latency=100",
                                        "--only", "kernel", "--format", "json", "--", calls(), "1");
    assert_near(lp_test_number(counters, "cycles") / CALLS, 100, 5);
}

static const char *long_calls(void)
{
    return lp_test_compile(
        "long_calls",
        lp_test_read(LP_SOURCE_DIR "/tests/engine/rewrite/programs/long_calls.c", NULL), "-static");
}

static double speedup_of(const char *text, const char *sample_size)
{
    return lp_test_number(LP_LONGPOLE_JSON("run", "--repeatable", "--sample-size", sample_size,
                                           "--set", "kernel.page_fault=0", "-s",
                                           lp_test_write("edits.ini", text), "--only", "kernel",
                                           "--format", "json", "--", long_calls()),
                          "scenarios.1.speedup");
}

/* A call outlasts several windows, and the load comes only a few times in each. */
static void a_sample_gains_what_the_whole_run_does(LP_UNUSED_STATE)
{
    static const char *const edits[] = {
        "[scenario unit]\nedit = replace\nwhere = function:digest\nreplace.latency = 10\n",
        "[scenario ahead]\nedit = prefetch\nwhere = function:probe and class:load\n"};
    for (size_t i = 0; i < LP_COUNT_OF(edits); i++) {
        const double whole = speedup_of(edits[i], "1M");
        assert_true(whole > 1.2);
        assert_near(speedup_of(edits[i], "150k"), whole, whole / 4);
    }
}

static void a_region_within_a_call_is_one_operation(LP_UNUSED_STATE)
{
    const char *ini = lp_test_write(
        "edits.ini",
        "[scenario unit]\nedit = replace\nwhere = calls:main\nreplace.latency = 5000\n");
    json_t *answer = LP_LONGPOLE_JSON("run", "-s", ini, "--start-at", "square", "--count", "5k",
                                      "--format", "json", "--", calls());
    assert_near(lp_test_number(answer, "scenarios.1.cycles"), 5000, 1000);
}

static void an_edit_that_does_nothing_gains_nothing(LP_UNUSED_STATE)
{
    const char *ini =
        lp_test_write("edits.ini", "[scenario idle]\nadd.data = 0\nwhere = level:l1d\n");
    json_t *answer = LP_LONGPOLE_JSON("run", "-s", ini, "--skip", "3M", "--count", "30k", "--stop",
                                      "--format", "json", "--", LP_BUILD_DIR "/examples/hash");
    assert_true(json_is_true(lp_test_at(answer, "scenarios.1.in_order_of_time")));
    assert_near(lp_test_number(answer, "scenarios.1.speedup"), 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replaced_calls_overlap_unless_one_needs_another),
        cmocka_unit_test(calls_cover_the_callees_and_a_function_does_not),
        cmocka_unit_test(a_selector_that_chooses_nothing_is_an_error_with_its_line),
        cmocka_unit_test(selectors_that_share_no_edge_change_nothing_and_warn),
        cmocka_unit_test(a_sample_gains_what_the_whole_run_does),
        cmocka_unit_test(a_region_within_a_call_is_one_operation),
        cmocka_unit_test(an_edit_that_does_nothing_gains_nothing),
        cmocka_unit_test(the_simulator_takes_such_an_edit_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
