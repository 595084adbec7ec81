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
                    "[scenario pairs]\nedit = fuse\nfrom = class:int_mul\nwhere = class:branch\n",
                    "1")),
            0)
            .err;
    assert_contains(errors,
                    "edits.ini:3: from = class:int_mul and where = class:branch share no edge");
    assert_contains(errors, "edits.ini:7: fuse changes nothing");
}

static void the_simulator_takes_such_an_edit_alone(LP_UNUSED_STATE)
{
    json_t *counters = LP_LONGPOLE_JSON("sim", "--set", "edit=replace", "--set",
                                        "where=calls:scramble", "--set", "replace.latency=100",
                                        "--only", "kernel", "--format", "json", "--", calls(), "1");
    assert_near(lp_test_number(counters, "cycles") / CALLS, 100, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replaced_calls_overlap_unless_one_needs_another),
        cmocka_unit_test(calls_cover_the_callees_and_a_function_does_not),
        cmocka_unit_test(a_selector_that_chooses_nothing_is_an_error_with_its_line),
        cmocka_unit_test(selectors_that_share_no_edge_change_nothing_and_warn),
        cmocka_unit_test(the_simulator_takes_such_an_edit_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
