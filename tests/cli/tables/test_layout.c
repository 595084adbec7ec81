/* Tables on terminals of each width. */
#include "cli/terminal.h"
#include "tests/support/scratch.h"
#include <locale.h>
#include <string.h>

#define SIGNATURE "void ns::sort<std::pair<int, int> >(std::pair<int, int>*, unsigned long)"

/* Frees the table. */
static const char *shown(lp_table *table, size_t columns)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    lp_table_print(table, &(lp_terminal){.unicode = true, .columns = columns}, file);
    fclose(file);
    lp_table_free(table);
    return lp_test_keep(text);
}

static lp_table *one_cell(lp_show show, const char *text)
{
    lp_table *table = lp_table_new(&(lp_table_column){"key", "", show, 0}, 1);
    lp_cell_text(table, text);
    return table;
}

static void a_person_gets_a_function_without_its_signature(LP_UNUSED_STATE)
{
    assert_string_equal(shown(one_cell(LP_SHOW_FUNCTION, SIGNATURE), 0), "ns::sort\n");
    assert_string_equal(shown(one_cell(LP_SHOW_FUNCTION, "f(int)@plt"), 0), "f@plt\n");
    assert_string_equal(shown(one_cell(LP_SHOW_FUNCTION, "[no symbol]"), 0), "[no symbol]\n");
    lp_table *table = one_cell(LP_SHOW_FUNCTION, SIGNATURE);
    json_t *rows = lp_rows_json(table);
    assert_string_equal(json_string_value(json_object_get(json_array_get(rows, 0), "key")),
                        SIGNATURE);
    json_decref(rows);
}

static void a_name_keeps_its_end_and_prose_all_its_words(LP_UNUSED_STATE)
{
    assert_string_equal(shown(one_cell(LP_SHOW_NAME, "memcmp-avx2-movbe.S:415"), 15),
                        "memcmp-…e.S:415\n");
    assert_string_equal(shown(one_cell(LP_SHOW_NAME, "排序排序排序排序排序"), 15),
                        "排序排…序排序\n");
    assert_string_equal(shown(one_cell(LP_SHOW_TEXT, "memcmp-avx2-movbe.S:415"), 10),
                        "memcmp-av…\n");
    assert_string_equal(shown(one_cell(LP_SHOW_PROSE, "pcs, classes, registers, addresses"), 30),
                        "pcs, classes, registers,\naddresses\n");
}

static lp_table *wide_table(void)
{
    static const lp_table_column columns[] = {{NULL, "Function", LP_SHOW_FUNCTION, 0},
                                              {NULL, "instruction", LP_SHOW_TEXT, 0},
                                              {"hidden", NULL, LP_SHOW_NUMBER, 0},
                                              {NULL, "bad speculation", LP_SHOW_NUMBER, 0},
                                              {NULL, "front end", LP_SHOW_NUMBER, 0},
                                              {NULL, "cycles", LP_SHOW_NUMBER, 0},
                                              {NULL, "", LP_SHOW_BAR, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    lp_cell_text(table, "inventory::detail::tally_every_word(int)");
    lp_cell_text(table, "vpcmpeqb ymm2, ymm2, [rdi+0x20]");
    for (uint64_t number = 1234560; number < 1234564; number++) lp_cell_count(table, number);
    lp_cell_real(table, 1);
    return table;
}

static void no_line_passes_the_edge_and_no_number_is_lost(LP_UNUSED_STATE)
{
    for (size_t columns = 50; columns <= 140; columns++) {
        char *text = lp_test_keep(lp_strdup(shown(wide_table(), columns)));
        for (int last = 1; last <= 3; last++)
            assert_contains(text, lp_test_format("1,234,56%d", last));
        while (text) assert_in_range(lp_display_width(strsep(&text, "\n")), 0, columns);
    }
    assert_contains(shown(wide_table(), 120), "tally_every_word  vpcmpeqb ymm2, ymm2, [rdi+0x20]");
    assert_contains(shown(wide_table(), 80), "bad      front\nFunction");
}

static void a_small_result_of_a_query_is_not_shown_as_zero(LP_UNUSED_STATE)
{
    lp_table *table = lp_table_new(&(lp_table_column){NULL, "", LP_SHOW_PLAIN, 3}, 1);
    lp_cell_real(table, 1.0 / 8000);
    lp_cell_real(table, 1.5);
    assert_string_equal(shown(table, 0), "0.000125\n   1.500\n");
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_person_gets_a_function_without_its_signature),
        cmocka_unit_test(a_name_keeps_its_end_and_prose_all_its_words),
        cmocka_unit_test(no_line_passes_the_edge_and_no_number_is_lost),
        cmocka_unit_test(a_small_result_of_a_query_is_not_shown_as_zero)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
