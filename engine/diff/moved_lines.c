#include "engine/diff/moved_lines.h"
#include <math.h>
#include <string.h>

enum { COMPARED_LINES = 32 }; /* Of one function, which come with the largest first. */

typedef struct {
    LP_ARRAY(const lp_path_part *) sides[2];
} function_lines;

static bool share_mnemonic(const char *first, const char *second)
{
    if (!first || !second) return false;
    const size_t length = strcspn(first, " ");
    return length == strcspn(second, " ") && strncmp(first, second, length) == 0;
}

/* The cycles that the two sides have in common under a shift. Those of lines whose hottest
 * instructions differ count for much less, but a rebuild may change them all. */
static double fit_of(const function_lines *lines, int64_t shift)
{
    const double unlike_weight = 0.1;
    double fit = 0;
    for (size_t i = 0; i < lines->sides[0].count; i++)
        for (size_t k = 0; k < lines->sides[1].count; k++) {
            const lp_path_part *before = lines->sides[0].items[i],
                               *after = lines->sides[1].items[k];
            if (before->line + shift == after->line)
                fit += fmin(before->cycles.value, after->cycles.value) *
                       (share_mnemonic(before->text, after->text) ? 1 : unlike_weight);
        }
    return fit;
}

/* Cycles may really have gone from one line to another, so a shift must fit clearly better. */
static int64_t best_shift(const function_lines *lines)
{
    enum { TRIED_LINES = 4, CLEARLY = 2 };
    double best = CLEARLY * fit_of(lines, 0);
    int64_t chosen = 0;
    for (size_t i = 0; i < LP_MIN(lines->sides[0].count, TRIED_LINES); i++)
        for (size_t k = 0; k < LP_MIN(lines->sides[1].count, TRIED_LINES); k++) {
            const int64_t shift = lines->sides[1].items[k]->line - lines->sides[0].items[i]->line;
            const double fit = fit_of(lines, shift);
            if (fit > best) best = fit, chosen = shift;
        }
    return chosen;
}

/* -1 for a part that is no line of a function. */
static int64_t number_function(lp_names *functions, const lp_path_part *part)
{
    if (!part->file || !part->line || !part->function) return -1;
    char *key = lp_format("%s %s", part->file, part->function);
    const uint32_t number = lp_names_number(functions, key);
    free(key);
    return number;
}

int64_t *lp_find_moved_lines(const lp_path_parts *before, const lp_path_parts *after)
{
    const lp_path_parts *sides[] = {before, after};
    function_lines *all = LP_NEW_ARRAY(function_lines, before->parts.count + after->parts.count);
    lp_names functions = {0};
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side]->parts.count; i++) {
            const lp_path_part *part = &sides[side]->parts.items[i];
            const int64_t number = number_function(&functions, part);
            if (number >= 0 && all[number].sides[side].count < COMPARED_LINES)
                LP_PUSH(all[number].sides[side], part);
        }
    int64_t *by_function = LP_NEW_ARRAY(int64_t, functions.texts.count);
    for (size_t i = 0; i < functions.texts.count; i++) {
        by_function[i] = best_shift(&all[i]);
        for (int side = 0; side < 2; side++) free(all[i].sides[side].items);
    }
    int64_t *shifts = LP_NEW_ARRAY(int64_t, before->parts.count);
    for (size_t i = 0; i < before->parts.count; i++) {
        const int64_t number = number_function(&functions, &before->parts.items[i]);
        if (number >= 0 && before->parts.items[i].line + by_function[number] > 0)
            shifts[i] = by_function[number];
    }
    lp_names_free(&functions);
    free(by_function);
    free(all);
    return shifts;
}
