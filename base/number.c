#include "base/number.h"
#include "base/alloc.h"
#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NUMBER = 64 };

/* A program that links the library may have set a locale whose decimal point is a comma. Returns
 * the thread's locale, for leave_c_locale(). */
static locale_t enter_c_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) lp_out_of_memory(0);
    return uselocale(plain);
}

static void leave_c_locale(locale_t before)
{
    freelocale(uselocale(before));
}

static bool is_word(const char *text, const char *word)
{
    while (isspace((unsigned char)*text)) text++;
    if (strncasecmp(text, word, strlen(word)) != 0) return false;
    for (text += strlen(word); isspace((unsigned char)*text);) text++;
    return !*text;
}

/* A long double holds every 64-bit count exactly. */
static bool parse(const char *text, const lp_unit *units, long double *out)
{
    char digits[LONGEST_NUMBER];
    size_t length = 0;
    while (isspace((unsigned char)*text)) text++;
    if (*text == '+') text++;
    if (!isdigit((unsigned char)*text) && *text != '.') return false;
    for (; *text; text++) {
        if (length + 1 == sizeof digits) return false;
        if (*text != '_') digits[length++] = *text;
    }
    digits[length] = '\0';

    char *rest;
    locale_t before = enter_c_locale();
    long double value = strtold(digits, &rest);
    leave_c_locale(before);
    for (; rest != digits && units->name; units++) {
        if (!is_word(rest, units->name)) continue;
        *out = value * units->factor;
        return isfinite((double)*out);
    }
    return false;
}

const char *lp_number_doubt(const char *text)
{
    char digits[4], sign[2], rest[2];
    int end = 0;
    if (sscanf(text, " %3[0-9]%1[.,' ]%n", digits, sign, &end) != 2) return NULL;
    size_t decimals = strspn(text + end, "0123456789");
    bool has_more = sscanf(text + end + decimals, " %1s", rest) == 1;
    if (decimals == 3 && digits[0] != '0' && (*sign != '.' || !has_more || *rest == '.'))
        return "write thousands without a separator, or with _ or k";
    return *sign == ',' && decimals ? "write a fraction with a point, as in 0.5" : NULL;
}

static bool parse_whole(const char *text, const lp_unit *units, uint64_t *out)
{
    const long double rounding_slack = 1e-6L; /* 1.1M is not exact in binary. */
    long double value;
    /* In much of the world, 1.000 is a thousand. */
    if (!parse(text, units, &value) || lp_number_doubt(text)) return false;
    long double whole = roundl(value);
    if (fabsl(value - whole) > rounding_slack || whole >= 0x1p64L) return false;
    *out = (uint64_t)whole;
    return true;
}

bool lp_parse_quantity(const char *text, const lp_unit *units, double *out)
{
    long double value;
    if (!parse(text, units, &value)) return false;
    *out = (double)value;
    return true;
}

bool lp_parse_real(const char *text, double *out)
{
    static const lp_unit units[] = {{"", 1}, {0}};
    return lp_parse_quantity(text, units, out);
}

bool lp_parse_count(const char *text, uint64_t *out)
{
    static const lp_unit units[] = {{"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},
                                    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {0}};
    return parse_whole(text, units, out);
}

bool lp_parse_size(const char *text, uint64_t *out)
{
    static const lp_unit units[] = {{"", 1},
                                    {"B", 1},
                                    {"bytes", 1},
                                    {"K", 0x1p10},
                                    {"KB", 0x1p10},
                                    {"KiB", 0x1p10},
                                    {"M", 0x1p20},
                                    {"MB", 0x1p20},
                                    {"MiB", 0x1p20},
                                    {"G", 0x1p30},
                                    {"GB", 0x1p30},
                                    {"GiB", 0x1p30},
                                    {0}};
    return parse_whole(text, units, out);
}

bool lp_parse_share(const char *text, double *out)
{
    /* Dividing makes 30% the very same double as 0.3. */
    static const lp_unit percent[] = {{"%", 1}, {0}};
    long double value;
    if (!parse(text, percent, &value)) return lp_parse_real(text, out);
    *out = (double)(value / 100);
    return true;
}

bool lp_parse_nanoseconds(const char *text, double *out)
{
    static const lp_unit units[] = {{"", 1},     {"ps", 1e-3}, {"ns", 1},  {"us", 1e3},
                                    {"µs", 1e3}, {"ms", 1e6},  {"s", 1e9}, {0}};
    return lp_parse_quantity(text, units, out);
}

bool lp_parse_switch(const char *text, bool *out)
{
    static const char *const words[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
    for (size_t i = 0; i < LP_COUNT_OF(words); i++) {
        if (!is_word(text, words[i])) continue;
        *out = i % 2;
        return true;
    }
    return false;
}

lp_number_text lp_size_text(uint64_t bytes)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit + 1 < LP_COUNT_OF(units); unit++) bytes /= 1024;
    lp_number_text out;
    snprintf(out.text, sizeof out.text, "%" PRIu64 "%s", bytes, units[unit]);
    return out;
}

lp_number_text lp_real_text(double value)
{
    lp_number_text out;
    locale_t before = enter_c_locale();
    snprintf(out.text, sizeof out.text, "%.12g", value);
    leave_c_locale(before);
    return out;
}

lp_number_text lp_grouped_text(uint64_t count)
{
    lp_number_text digits, out = {{0}};
    int length = snprintf(digits.text, sizeof digits.text, "%" PRIu64, count);
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) *at++ = ',';
        *at++ = digits.text[i];
    }
    return out;
}

lp_number_text lp_rounded_text(uint64_t count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    const double rounds_to_1000 = 999.5;
    double value = (double)count;
    size_t unit = 0;
    for (; value >= rounds_to_1000; unit++) value /= 1000;
    lp_number_text out;
    locale_t before = enter_c_locale();
    snprintf(out.text, sizeof out.text, "%.3g%s", value, units[unit]);
    leave_c_locale(before);
    return out;
}
