#include "base/suggest.h"
#include "base/alloc.h"
#include "base/text.h"
#include <ctype.h>
#include <string.h>

enum { COMPARED_BYTES = 128 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) || (a == '-' && b == '_') ||
           (a == '_' && b == '-');
}

bool lp_same_name(const char *a, const char *b)
{
    while (*a && same_letter(*a, *b)) a++, b++;
    return !*a && !*b;
}

char *lp_lower_case(char *text)
{
    for (char *at = text; *at; at++) *at = (char)tolower((unsigned char)*at);
    return text;
}

/* The optimal-string-alignment distance, keeping three rows of the table. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, COMPARED_BYTES), b_length = strnlen(b, COMPARED_BYTES);
    size_t rows[3][COMPARED_BYTES + 1];
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replace = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            size_t insert_or_delete = LP_MIN(above[j], row[j - 1]) + 1;
            row[j] = LP_MIN(replace, insert_or_delete);
            bool swapped = i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                           same_letter(a[i - 2], b[j - 1]);
            if (swapped) row[j] = LP_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void lp_suggest(lp_suggestion *nearest, const char *candidate)
{
    if (!candidate) return;
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (nearest->name && distance >= nearest->distance) return;
    nearest->name = candidate;
    nearest->distance = distance;
}

bool lp_suggestion_is_close(const lp_suggestion *nearest)
{
    return nearest->name && nearest->distance <= 1 + strlen(nearest->wanted) / 3;
}

const char *lp_nearest_name(const char *wanted, const char *const *names, size_t count)
{
    lp_suggestion nearest = {.wanted = wanted};
    for (size_t i = 0; i < count; i++) lp_suggest(&nearest, names[i]);
    return nearest.name;
}

lp_status lp_fail_unknown(lp_error *err, const char *noun, const char *wanted,
                          const char *const *names, size_t count)
{
    lp_suggestion nearest = {.wanted = wanted};
    lp_suggest(&nearest, lp_nearest_name(wanted, names, count));
    /* Of two letters, one wrong is half the name: l3 is no slip for lq. */
    if (strlen(wanted) > 2 && lp_suggestion_is_close(&nearest))
        return lp_fail(err, LP_BAD_INPUT, "unknown %s %.80s; did you mean %s?", noun, wanted,
                       nearest.name);
    lp_text choices = {0};
    lp_text_add_choices(&choices, names, count);
    lp_fail(err, LP_BAD_INPUT, "unknown %s %.80s; use %s", noun, wanted, lp_text_string(&choices));
    lp_text_free(&choices);
    return LP_BAD_INPUT;
}
