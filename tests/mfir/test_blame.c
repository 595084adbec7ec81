#include "mfir/schema/blame.h"
#include "tests/support/test.h"
#include <string.h>

static void a_cause_has_the_group_of_the_node_above_its_kind(LP_UNUSED_STATE)
{
    assert_int_equal(lp_kind_of_cause(LP_CAUSE_DRAM_SERVICE), LP_EDGE_DRAM);
    assert_string_equal(lp_tma_node_terms[lp_node_of_kind(LP_EDGE_DRAM)].name, "dram_bound");
    assert_int_equal(lp_group_of_kind(LP_EDGE_DRAM), LP_GROUP_MEMORY);
    assert_int_equal(lp_group_of_kind(LP_EDGE_PORT), LP_GROUP_EXECUTION);
    assert_int_equal(lp_group_of_kind(LP_EDGE_BTB), LP_GROUP_FRONT_END);
    assert_int_equal(lp_group_of_kind(LP_EDGE_VALUE_SQUASH), LP_GROUP_SPECULATION);
    assert_int_equal(lp_group_of_kind(LP_EDGE_COMMIT_WIDTH), LP_GROUP_STAGES);
    assert_int_equal(lp_group_of(LP_TMA_BACKEND), LP_GROUP_STAGES);
}

static void one_name_never_stands_for_two_groups(LP_UNUSED_STATE)
{
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        for (lp_cause cause = 0; cause < LP_CAUSE_COUNT; cause++)
            if (strcmp(lp_cause_terms[cause].name, lp_edge_kind_name(kind)) == 0)
                assert_int_equal(lp_kind_of_cause(cause), kind);
        for (lp_commit_part part = 0; part < LP_COMMIT_PART_COUNT; part++)
            if (strcmp(lp_commit_part_terms[part].name, lp_edge_kind_name(kind)) == 0)
                assert_int_equal(lp_group_of(lp_node_of_part(part)), lp_group_of_kind(kind));
    }
}

/* Version 1 of MFIR and of the raw trace store them by number. */
static void stalls_keep_their_numbers(LP_UNUSED_STATE)
{
    static const char *const stored[] = {"frontend",  "recovery",  "rob",      "iq",     "lq", "sq",
                                         "registers", "serialize", "throttle", "backend"};
    for (size_t i = 0; i < sizeof stored / sizeof *stored; i++)
        assert_string_equal(lp_stall_words[i], stored[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cause_has_the_group_of_the_node_above_its_kind),
        cmocka_unit_test(one_name_never_stands_for_two_groups),
        cmocka_unit_test(stalls_keep_their_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
