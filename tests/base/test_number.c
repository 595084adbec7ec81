#include "base/alloc.h"
#include "base/number.h"
#include "base/suggest.h"
#include "tests/support/process.h"
#include <locale.h>

static uint64_t parsed(bool (*parse)(const char *, uint64_t *), const char *text)
{
    uint64_t value = 0;
    assert_true(parse(text, &value));
    return value;
}

static void counts_are_decimal_and_sizes_binary(LP_UNUSED_STATE)
{
    assert_int_equal(parsed(lp_parse_count, "20k"), 20000);
    assert_int_equal(parsed(lp_parse_count, " 1.1M "), 1100000);
    assert_int_equal(parsed(lp_parse_count, "1_000"), 1000);
    assert_int_equal(parsed(lp_parse_count, "010"), 10);
    assert_int_equal(parsed(lp_parse_count, "18446744073709551615"), UINT64_MAX);
    assert_int_equal(parsed(lp_parse_size, "32 KB"), 32 * 1024);
    assert_int_equal(parsed(lp_parse_size, "1.25mib"), 1280 * 1024);
}

static void what_is_not_a_count_is_refused(LP_UNUSED_STATE)
{
    static const char *const texts[] = {"",
                                        "-1",
                                        "1.5",
                                        "12x",
                                        "1,000",
                                        "k",
                                        "nan",
                                        "inf",
                                        ".",
                                        "1e999",
                                        "18446744073709551616",
                                        "20000000000G"};
    uint64_t value;
    for (size_t i = 0; i < LP_COUNT_OF(texts); i++) assert_false(lp_parse_count(texts[i], &value));
}

static void shares_and_times_take_their_units(LP_UNUSED_STATE)
{
    double value;
    assert_true(lp_parse_share("30 %", &value) && value == 0.3);
    assert_true(lp_parse_share("0.3", &value) && value == 0.3);
    assert_true(lp_parse_nanoseconds("1.5us", &value) && value == 1500);
}

static void numbers_print_as_people_write_them(LP_UNUSED_STATE)
{
    assert_string_equal(lp_size_text(1280 * 1024).text, "1280KiB");
    assert_string_equal(lp_grouped_text(1234567).text, "1,234,567");
    assert_string_equal(lp_rounded_text(999999).text, "1M");
    assert_string_equal(lp_rounded_text(12345).text, "12.3k");
}

static void swapped_letters_are_one_slip(LP_UNUSED_STATE)
{
    lp_suggestion nearest = {.wanted = "LATNECY"};
    lp_suggest(&nearest, "size");
    assert_false(lp_suggestion_is_close(&nearest));
    lp_suggest(&nearest, "latency");
    lp_suggest(&nearest, "frequency");
    assert_string_equal(nearest.name, "latency");
    assert_int_equal(nearest.distance, 1);
}

static void the_decimal_point_is_a_dot_in_any_locale(LP_UNUSED_STATE)
{
    lp_test_need("localedef");
    const char *source =
        lp_test_write("comma.txt", "LC_NUMERIC\ndecimal_point \",\"\n"
                                   "thousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    LP_RUN("localedef", "-c", "-i", source, lp_test_path("comma"));
    setenv("LOCPATH", lp_test_path(""), 1);
    if (!setlocale(LC_NUMERIC, "comma")) skip(); /* localedef's character maps are optional. */
    double value = 0;
    bool understood = lp_parse_real("76.5", &value);
    lp_number_text written = lp_real_text(0.25);
    const char *by_printf = lp_test_format("%g", 0.25);
    setlocale(LC_NUMERIC, "C");
    assert_string_equal(by_printf, "0,25");
    assert_true(understood && value == 76.5);
    assert_string_equal(written.text, "0.25");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_decimal_and_sizes_binary),
        cmocka_unit_test(what_is_not_a_count_is_refused),
        cmocka_unit_test(shares_and_times_take_their_units),
        cmocka_unit_test(numbers_print_as_people_write_them),
        cmocka_unit_test(the_decimal_point_is_a_dot_in_any_locale),
        cmocka_unit_test(swapped_letters_are_one_slip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
