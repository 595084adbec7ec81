/* The slips of a newcomer: each works, or says what to type. */
#include "tests/support/process.h"

#define FLOWS LP_SOURCE_DIR "/tests/mfir/samples/flows-1.mfir"

static void a_slip_says_what_to_type(LP_UNUSED_STATE)
{
    static const struct {
        const char *words;
        int status;
        const char *advice;
    } slips[] = {{"-- ls", 2, "`longpole run -- PROGRAM`"},
                 {"./a.out", 2, "`longpole run -- PROGRAM`"},
                 {"-c zen4 run -- ls", 2, "name a command first"},
                 {"run -count 5 -- ls", 2, "did you mean --count?"},
                 {"sim " FLOWS " -skip 5", 2, "did you mean --skip?"},
                 {"run --json -- ls", 2, "did you mean --format json?"},
                 {"sim ls", 1, "put -- before it"},
                 {"why -- ls -l", 2, "`longpole record -o run.mfir -- ls`"},
                 {"tma -- /bin/ls", 1, "`longpole record -o run.mfir -- /bin/ls`"},
                 {"info -o info.html " FLOWS, 2, "`longpole report` makes a page"}};
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
        lp_test_result result =
            lp_test_shell("cd '%s' && $LONGPOLE %s", lp_test_path("."), slips[i].words);
        assert_contains(assert_exits(result, slips[i].status).err, slips[i].advice);
    }
}

static void an_optional_value_needs_no_equals_sign(LP_UNUSED_STATE)
{
    const char *ideas = lp_test_write("two.ini", "[sweep s]\ncore.width = 1, 2\n"), *flows = FLOWS;
#define WHATIF(...) assert_exits(LP_LONGPOLE("whatif", "-s", ideas, __VA_ARGS__, flows), 0).out
    assert_contains(WHATIF("--verify", "top:1"), "Simulated 2:");
    assert_contains(WHATIF("--verify", "all"), "Simulated 3:");
    assert_contains(WHATIF("--verify"), "Simulated 3:");
#undef WHATIF
}

static void a_report_replaces_neither_the_questions_nor_the_program(LP_UNUSED_STATE)
{
    const char *text = "[scenario a]\ncore.rob = 64\n", *ideas = lp_test_write("ideas.ini", text);
    const char *program = lp_test_compile("guest", "int main(void) { return 0; }", "");
    assert_exits(LP_LONGPOLE("run", "-s", ideas, "-o", ideas, "--", program), 2);
    assert_exits(LP_LONGPOLE("campaign", "-o", ideas, ideas), 2);
    assert_string_equal(lp_test_read(ideas, NULL), text);
    assert_exits(LP_LONGPOLE("run", "-o", program, "--", program), 2);
    assert_exits(LP_RUN(program), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slip_says_what_to_type),
        cmocka_unit_test(an_optional_value_needs_no_equals_sign),
        cmocka_unit_test(a_report_replaces_neither_the_questions_nor_the_program)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
