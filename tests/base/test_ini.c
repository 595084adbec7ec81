#include "base/ini.h"
#include "tests/support/scratch.h"
#include <string.h>

static lp_ini *parse(const char *text)
{
    lp_ini *ini;
    lp_error err;
    assert_ok(lp_ini_parse("a.ini", text, strlen(text), &ini, &err), &err);
    return ini;
}

static void untidy_files_read_as_the_clean_one_does(LP_UNUSED_STATE)
{
    static const char *const texts[] = {
        "[core]\nrob = 64\niq = 8\n",
        "[core]\r\nrob = 64\r\niq = 8\r\n",
        "[core]\rrob = 64\riq = 8",
        "\xef\xbb\xbf[core]\nrob = 64\niq = 8\n",
        "  [ core ]\n\trob = 64\n      iq = 8\n",
        "[core] # one\nrob = 64 # two\niq = 8;three\n",
        "[CORE]\nRob=64\nIQ : 8\n",
    };
    for (size_t i = 0; i < LP_COUNT_OF(texts); i++) {
        lp_ini *ini = parse(texts[i]);
        assert_int_equal(ini->sections.count, 1);
        const lp_ini_section *core = ini->sections.items;
        assert_string_equal(core->kind, "core");
        assert_int_equal(core->entries.count, 2);
        assert_string_equal(lp_ini_find(core, "rob")->bare, "64");
        assert_string_equal(lp_ini_find(core, "iq")->bare, "8");
        assert_int_equal(lp_ini_find(core, "iq")->line, 3);
        lp_ini_free(ini);
    }
}

static void lines_and_section_names_of_any_length_stay_whole(LP_UNUSED_STATE)
{
    for (int length = 190; length < 100000; length += length < 820 ? 1 : length) {
        lp_ini *ini = parse(lp_test_format("[scenario %0*d]\nk = %0*d\nlast = 1\n%0*d = 2", length,
                                           0, length, 0, length, 0));
        assert_int_equal(strlen(ini->sections.items->entries.items[2].key), length);
        assert_int_equal(strlen(ini->sections.items->name), length);
        assert_int_equal(strlen(lp_ini_find(ini->sections.items, "k")->value), length);
        assert_int_equal(lp_ini_find(ini->sections.items, "last")->line, 3);
        lp_ini_free(ini);
    }
}

static void empty_and_repeated_sections_are_kept(LP_UNUSED_STATE)
{
    lp_ini *ini = parse("[a]\n[b]\nk = 1\n[b]\nk = 2\n[scenario fix #2; a[i]] ; note\n");
    assert_int_equal(ini->sections.count, 4);
    assert_int_equal(ini->sections.items[2].line, 4);
    assert_string_equal(ini->sections.items[3].name, "fix #2; a[i]");
    lp_ini_free(ini);
}

static void quotes_and_braces_protect_commas_and_comment_signs(LP_UNUSED_STATE)
{
    lp_ini *ini = parse("k = f:\"a, b;\", {lambda#1}, don't ; it's a note\n");
    lp_ini_list items = lp_ini_split(ini->sections.items->entries.items->value, ",");
    assert_int_equal(items.count, 3);
    assert_string_equal(items.items[0], "f:a, b;");
    assert_string_equal(items.items[1], "{lambda#1}");
    assert_string_equal(items.items[2], "don't");
    lp_ini_list_free(&items);
    lp_ini_free(ini);
}

static void a_value_keeps_the_comment_signs_within_its_words(LP_UNUSED_STATE)
{
    lp_ini *ini = parse("a = echo C#x C# p;q #note\nb = run; note\nc = 'x ; y' ;note\nd = ;\n");
    const lp_ini_entry *entries = ini->sections.items->entries.items;
    assert_string_equal(entries[0].value, "echo C#x C# p;q");
    assert_string_equal(entries[0].bare, "echo C");
    assert_string_equal(entries[1].value, "run");
    assert_string_equal(entries[2].value, "'x ; y'");
    assert_string_equal(entries[3].value, "");
    lp_ini_free(ini);
}

static void a_bad_line_is_named(LP_UNUSED_STATE)
{
    static const char *const texts[] = {"[a]\n\nrob 64\nk = 1\n", "[a]\n\n[core\n", "\n\n= 3\n"};
    lp_ini *ini;
    lp_error err;
    for (size_t i = 0; i < LP_COUNT_OF(texts); i++) {
        assert_int_equal(lp_ini_parse("a.ini", texts[i], strlen(texts[i]), &ini, &err),
                         LP_BAD_INPUT);
        assert_contains(err.message, "a.ini:3: ");
    }
    assert_int_equal(lp_ini_parse("a.ini", "\xff\xfe[\0a\0", 6, &ini, &err), LP_BAD_INPUT);
    assert_contains(err.message, "UTF-16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_files_read_as_the_clean_one_does),
        cmocka_unit_test(lines_and_section_names_of_any_length_stay_whole),
        cmocka_unit_test(empty_and_repeated_sections_are_kept),
        cmocka_unit_test(quotes_and_braces_protect_commas_and_comment_signs),
        cmocka_unit_test(a_value_keeps_the_comment_signs_within_its_words),
        cmocka_unit_test(a_bad_line_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
