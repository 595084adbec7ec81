/* base/number.h: numbers as people write them. A parser takes the whole text, ignores letter case
 * and surrounding blanks, and returns false for anything else, a negative number or an overflow.
 * Digits may be grouped with `_`. */
#ifndef LP_BASE_NUMBER_H
#define LP_BASE_NUMBER_H
#include <stdbool.h>
#include <stdint.h>

/* A list of units ends with a NULL name. The name "" accepts a bare number. */
typedef struct {
    const char *name;
    double factor;
} lp_unit;

bool lp_parse_quantity(const char *text, const lp_unit *units, double *out);
bool lp_parse_real(const char *text, double *out);        /* 2.5, 1e-3 */
bool lp_parse_count(const char *text, uint64_t *out);     /* 512, 0x200, 1e6, 1.5M (decimal), 4Ki */
bool lp_parse_size(const char *text, uint64_t *out);      /* 64, 48KiB, 32 KB, 1.25M (all binary) */
bool lp_parse_share(const char *text, double *out);       /* 30% or 0.3; may exceed 1 */
bool lp_parse_nanoseconds(const char *text, double *out); /* 80, 80ns, 1.2us, 3ms, 2s */
bool lp_parse_switch(const char *text, bool *out);        /* on, off, yes, no, true, false, 1, 0 */

/* For a text that a parser refused: what to write instead, if its digits are grouped as in 1.000 or
 * 8,192 or it has a decimal comma. Otherwise NULL. */
const char *lp_number_doubt(const char *text);

/* Returned by value, so that one can be an argument: printf("%s", lp_size_text(bytes).text). */
typedef struct {
    char text[32];
} lp_number_text;

lp_number_text lp_size_text(uint64_t bytes);    /* Exact: 48KiB, 1280KiB, 100. */
lp_number_text lp_real_text(double value);      /* To 12 digits, without trailing zeros. */
lp_number_text lp_grouped_text(uint64_t count); /* 1,234,567 */
lp_number_text lp_rounded_text(uint64_t count); /* 950, 12.3k, 1.23M */
#endif
