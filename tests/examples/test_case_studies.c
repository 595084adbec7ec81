/* The studies of docs/case-studies.md, at a small size: each must tell the story told there. */
#include "tests/support/process.h"
#include <string.h>

static const char *run_study(const char *name, const char *size)
{
    const lp_test_command command = {
        .words = LP_WORDS(LP_SOURCE_DIR "/examples/case_studies/run", name, size),
        .environment = LP_WORDS("BUILD=" LP_BUILD_DIR)};
    return assert_exits(lp_test_run(command), 0).out;
}

static const char *after(const char *text, const char *label)
{
    assert_contains(text, label);
    return strstr(text, label) + strlen(label);
}

static double number_after(const char *text, const char *label)
{
    return strtod(after(text, label), NULL);
}

static double projected(const char *text, const char *scenario)
{
    return 1 + number_after(after(text, "== Projection"), scenario) / 100;
}

/* Its 2,048 nodes overflow L1D, and L2's 11 cycles are 69% of each hop's 16. */
static void laying_the_list_out_in_order_gains_what_a_larger_queue_cannot(LP_UNUSED_STATE)
{
    const char *out = run_study("chase", "2048");
    assert_true(number_after(out, "memory bound") > 65);
    assert_contains(after(out, "== Cause"), "1. Pointer chase");
    assert_near(projected(out, "issue queue x4"), 1, 0.01);
    assert_near(projected(out, "MSHRs x4"), 1, 0.01);
    double measured = number_after(out, "The fixed program:");
    assert_true(measured > 2 && measured < projected(out, "the chase always hits"));
}

static void the_fixes_of_the_search_bear_out_their_projections(LP_UNUSED_STATE)
{
    const char *out = run_study("search", "11");
    assert_true(number_after(out, "front-end bound") > number_after(out, "bad speculation"));
    assert_contains(after(out, "== Cause"), "1. Unpredictable branch");
    assert_contains(after(out, "== Cause"), "Return-stack corruption");
    assert_true(projected(out, "perfect instruction fetch") < 1.1);
    double repaired = number_after(out, "The repaired return stack:");
    double fixed = number_after(out, "The fixed program:");
    assert_true(repaired > 1.1 && fixed > repaired);
    assert_near(projected(out, "return stack repaired"), repaired, 0.05);
    /* The rewrite removes taken branches too, so the projection is a floor. */
    double predicted = projected(out, "score_move always predicted");
    assert_true(predicted > repaired && predicted < fixed);
}

static const char *record(const char *name, const char *size)
{
    const char *recording = lp_test_path(lp_test_format("%s.mfir", name));
    assert_exits(LP_LONGPOLE("record", "-c", "generic", "--warmup", "0", "--only", name, "-o",
                             recording, "--", lp_test_format(LP_BUILD_DIR "/examples/%s", name),
                             size),
                 0);
    return recording;
}

/* The oldest instruction of the chase is an addition that is fused with its load. */
static void commit_waits_for_dram_in_the_chase_and_not_for_an_addition(LP_UNUSED_STATE)
{
    json_t *tma = LP_LONGPOLE_JSON("tma", "--format", "json", record("chase", "256"));
    assert_true(lp_test_number(tma, "stacks.commit.dram") > 0.8 * lp_test_number(tma, "cycles"));
}

/* A branch on a wrong path of the search often resolves before the one that began that path. */
static void no_branch_is_blamed_for_more_refills_than_it_has_mispredictions(LP_UNUSED_STATE)
{
    json_t *why =
        LP_LONGPOLE_JSON("why", "--format", "json", "--no-projection", record("search", "11"));
    json_t *worst = lp_test_at(why, "studies.squashes.branches.0");
    assert_string_equal(lp_test_string(why, "patterns.0.topic"), "branch");
    assert_string_equal(lp_test_string(why, "patterns.0.pc"), lp_test_string(worst, "pc"));
    assert_true(lp_test_number(why, "patterns.0.instances") <=
                lp_test_number(worst, "mispredictions"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(laying_the_list_out_in_order_gains_what_a_larger_queue_cannot),
        cmocka_unit_test(the_fixes_of_the_search_bear_out_their_projections),
        cmocka_unit_test(commit_waits_for_dram_in_the_chase_and_not_for_an_addition),
        cmocka_unit_test(no_branch_is_blamed_for_more_refills_than_it_has_mispredictions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
