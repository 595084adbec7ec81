#include "scenarios/where.h"
#include "tests/support/flows.h"
#include "tests/support/scratch.h"

/* 0: main.  1: partition, in a loop.  2: swap, inlined there, in an inner loop.  3: a template. */
static lp_test_flows small_program(void)
{
    static const lp_frame frames[] = {{"main", "/src/main.c", 5},
                                      {"swap", "/src/util.h", 3},
                                      {"partition", "/src/sort.c", 88},
                                      {"void ns::merge<int, 2>(int*, long)", "/src/resort.c", 88}};
    static const uint64_t loops[] = {0x1008, 0x1004};
    const lp_place places[] = {
        {.frames = &frames[0], .frame_count = 1},
        {.frames = &frames[2], .frame_count = 1, .loops = &loops[1], .loop_count = 1},
        {.frames = &frames[1], .frame_count = 2, .loops = &loops[0], .loop_count = 2},
        {.frames = &frames[3], .frame_count = 1}};
    lp_test_flows flows = lp_test_flows_new();
    for (uint32_t id = 0; id < LP_COUNT_OF(places); id++) {
        lp_test_declare(&flows, 0x1000 + 4 * id, LP_OP_INT_ALU, 1, LP_NO_REG, LP_NO_REG);
        lp_code_set_place(flows.code, id, &places[id]);
    }
    return flows;
}

static void assert_selects(const char *text, const char *expected_ids)
{
    lp_test_flows flows = small_program();
    lp_where *where, *again;
    lp_error err;
    assert_ok(lp_where_parse(&(lp_assignment){.key = "where", .value = text}, &where, &err), &err);
    assert_ok(lp_where_parse(&(lp_assignment){.key = "where", .value = lp_where_text(where)},
                             &again, &err),
              &err);
    char ids[8] = "", *next = ids;
    for (uint32_t id = 0; id < flows.code->count; id++)
        if (lp_where_matches(again, flows.code, id)) *next++ = (char)('0' + id);
    assert_string_equal(ids, expected_ids);
    lp_where_free(where);
    lp_where_free(again);
    lp_test_flows_free(&flows);
}

static void a_function_covers_what_is_inlined_into_and_from_it(LP_UNUSED_STATE)
{
    assert_selects("function:partition", "12");
    assert_selects("function:swap", "2");
    assert_selects("Function: m*", "03");
    assert_selects("function:main, swap", "02");
    assert_selects("function:merge", "3");
    assert_selects("function:\"void ns::merge<int, 2>(int*, long)\", pc:0x1000", "03");
}

static void addresses_lines_and_loops_select_their_instructions(LP_UNUSED_STATE)
{
    assert_selects("pc:0x1004, 100C", "13");
    assert_selects("pc:0x1004..0x1008", "12");
    assert_selects("pc:0x100[04]", "01");
    assert_selects("line:sort.c:88", "12");
    assert_selects("line:*.c:80-90", "123");
    assert_selects("line:src/util.h:*", "2");
    assert_selects("loop:0x1004", "12");
    assert_selects("loop:0x1008", "2");
}

static void selectors_combine_with_and_and_not(LP_UNUSED_STATE)
{
    assert_selects("function:partition and not function:swap", "1");
    assert_selects("not loop:0x1004", "03");
    assert_selects("function:main, swap AND NOT pc:0x1000", "2");
    assert_selects("function:main, function:swap and pc:0x1008", "02");
    assert_selects("function:main or class:int_* and line:resort.c:*", "03");
    assert_selects("not class:load and not function:m*, swap", "1");
    assert_selects("function:\"this and that\", main", "0");
}

static void a_where_that_matches_nothing_names_the_nearest_place(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"function:partiton", "nearest is function:partition"},
        {"function:main", "matches no measured instruction"},
        {"line:sort.c:90", "nearest is line:sort.c:88"},
        {"pc:0x1009", "nearest is pc:0x1008"},
        {"loop:0x2000", "nearest is loop:0x1008"},
        {"function:swap and not function:partiton", "nearest is function:partition"},
        {"function:swap and function:merge", "matches no measured instruction"},
        {"class:load", "matches no measured instruction"},
        {"function:swap, nope", NULL}};
    const uint64_t executions[] = {0, 1, 1, 1};
    lp_test_flows flows = small_program();
    lp_names warnings = {0};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_where *where;
        lp_error err;
        assert_ok(lp_where_parse(
                      &(lp_assignment){
                          .key = "where", .value = cases[i][0], .origin = "s.ini", .line = 7},
                      &where, &err),
                  &err);
        lp_status status = lp_where_check(where, flows.code, executions, 4, &warnings, &err);
        assert_int_equal(status, cases[i][1] ? LP_BAD_INPUT : LP_OK);
        assert_contains(status ? err.message : warnings.texts.items[0], "s.ini:7: where = ");
        if (status) assert_contains(err.message, cases[i][1]);
        lp_where_free(where);
    }
    lp_names_free(&warnings);
    lp_test_flows_free(&flows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_covers_what_is_inlined_into_and_from_it),
        cmocka_unit_test(addresses_lines_and_loops_select_their_instructions),
        cmocka_unit_test(selectors_combine_with_and_and_not),
        cmocka_unit_test(a_where_that_matches_nothing_names_the_nearest_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
