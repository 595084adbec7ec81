#include "engine/diff/diff.h"
#include "engine/diff/moved_lines.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The sides were sampled apart, so their errors add as squares. */
static void compare_totals(lp_diff *diff)
{
    const lp_diff_side *before = &diff->sides[LP_BEFORE], *after = &diff->sides[LP_AFTER];
    const bool by_time = before->seconds > 0 && after->seconds > 0;
    const double ratio =
        by_time ? after->seconds / before->seconds : after->cycles.value / before->cycles.value;
    const double margin = ratio * hypot(before->cycles.margin / before->cycles.value,
                                        after->cycles.margin / after->cycles.value);
    diff->change = ratio - 1;
    diff->low = fmax(diff->change - margin, -1);
    diff->high = diff->change + margin;
}

static void add_part(lp_diff_rows *rows, lp_names *numbers, int side, const lp_path_part *part,
                     const char *name)
{
    const uint32_t number = lp_names_number(numbers, name);
    if (number == rows->count)
        LP_PUSH(*rows, (lp_diff_row){.name = name, .cycles = {{NAN, 0}, {NAN, 0}}});
    lp_diff_row *row = &rows->items[number];
    lp_figure *cycles = &row->cycles[side];
    /* Two files may have one name. */
    *cycles = (lp_figure){fmax(cycles->value, 0) + part->cycles.value,
                          cycles->margin + part->cycles.margin};
    if (name != part->name) row->earlier_name = part->name;
    if (part->function) row->function = part->function;
}

static void settle_row(lp_diff_row *row, const lp_path_parts *sides[2])
{
    double least[2], most[2];
    for (int side = 0; side < 2; side++) {
        if (isnan(row->cycles[side].value) && !sides[side]->most_unlisted)
            row->cycles[side].value = 0;
        least[side] = fmax(row->cycles[side].value, 0);
        most[side] = isnan(row->cycles[side].value) ? sides[side]->most_unlisted : least[side];
    }
    const double margin = hypot(row->cycles[LP_BEFORE].margin, row->cycles[LP_AFTER].margin);
    row->change = row->cycles[LP_AFTER].value - row->cycles[LP_BEFORE].value;
    row->low = least[LP_AFTER] - most[LP_BEFORE] - margin;
    row->high = most[LP_AFTER] - least[LP_BEFORE] + margin;
}

/* How large the change is at the least. */
static double sure_size(const lp_diff_row *row)
{
    return fmax(0, fmax(row->low, -row->high));
}

static int by_size(const void *a, const void *b)
{
    const lp_diff_row *first = a, *second = b;
    if (sure_size(first) != sure_size(second)) return sure_size(first) > sure_size(second) ? -1 : 1;
    const double sizes[] = {fabs(first->low + first->high), fabs(second->low + second->high)};
    if (sizes[0] != sizes[1]) return sizes[0] > sizes[1] ? -1 : 1;
    return strcmp(first->name, second->name);
}

static void compare_aspect(lp_diff *diff, lp_diff_aspect aspect)
{
    const lp_path_parts *sides[] = {&diff->sides[LP_BEFORE].aspects[aspect],
                                    &diff->sides[LP_AFTER].aspects[aspect]};
    lp_diff_rows *rows = &diff->rows[aspect];
    int64_t *shifts =
        aspect == LP_DIFF_LINES ? lp_find_moved_lines(sides[LP_BEFORE], sides[LP_AFTER]) : NULL;
    lp_names numbers = {0};
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side]->parts.count; i++) {
            const lp_path_part *part = &sides[side]->parts.items[i];
            const int64_t shift = shifts && side == LP_BEFORE ? shifts[i] : 0;
            add_part(
                rows, &numbers, side, part,
                shift ? lp_names_printf(&diff->names, "%s:%" PRId64, part->file, part->line + shift)
                      : part->name);
        }
    lp_names_free(&numbers);
    free(shifts);
    for (size_t i = 0; i < rows->count; i++) settle_row(&rows->items[i], sides);
    if (rows->count) qsort(rows->items, rows->count, sizeof *rows->items, by_size);
}

static bool differ(const char *first, const char *second)
{
    return first && second && strcmp(first, second) != 0;
}

static bool was_stopped(const lp_diff_side *side)
{
    return side->ending && strcmp(side->ending, "stopped") == 0;
}

static void judge_side(lp_diff *diff, const lp_diff_side *side, const lp_diff_side *other)
{
    lp_names *warnings = &diff->warnings;
    if (side->was_interrupted) {
        diff->incomparable = lp_names_printf(
            warnings, "%s was interrupted, and covers only part of its run", side->name);
    } else if (side->exited && side->exit_status) {
        const char *failure = lp_names_printf(warnings, "the program of %s failed, with status %d",
                                              side->name, side->exit_status);
        /* Some programs end so as a rule, as grep does when it finds nothing. */
        if (!other->exited || other->exit_status != side->exit_status) diff->incomparable = failure;
    } else if (was_stopped(side) && other->exited && !other->exit_status &&
               side->instructions != other->instructions) {
        diff->incomparable = lp_names_printf(
            warnings, "the program of %s was stopped before its end, and that of %s was not",
            side->name, other->name);
    }
    if (side->is_unrepeatable)
        lp_names_printf(
            warnings, "%s was not made with --repeatable, so its cycles may differ from run to run",
            side->name);
    if (side->is_sampled && !side->cycles.margin)
        lp_names_printf(warnings, "%s is an estimate from a sample, and has no interval",
                        side->name);
    if (!side->aspects[LP_DIFF_CAUSES].is_known)
        lp_names_printf(warnings, "%s has no critical path, so only the totals are compared",
                        side->name);
}

static void judge(lp_diff *diff)
{
    const lp_diff_side *before = &diff->sides[LP_BEFORE], *after = &diff->sides[LP_AFTER];
    judge_side(diff, before, after);
    judge_side(diff, after, before);
    if (differ(before->machine, after->machine))
        lp_names_printf(&diff->warnings, "the machines differ: %s is on %s, and %s on %s",
                        before->name, before->machine, after->name, after->machine);
    if (differ(before->settings, after->settings))
        lp_names_printf(&diff->warnings, "the settings differ: %s has %s, and %s has %s",
                        before->name, before->settings, after->name, after->settings);
    if (was_stopped(before) && was_stopped(after) && !diff->incomparable)
        lp_names_intern(&diff->warnings, "both programs were stopped by a count of instructions, "
                                         "so they may not have done the same work");
}

void lp_diff_compare(lp_diff *diff)
{
    compare_totals(diff);
    for (lp_diff_aspect aspect = 0; aspect < LP_DIFF_ASPECT_COUNT; aspect++)
        if (lp_diff_has(diff, aspect)) compare_aspect(diff, aspect);
    judge(diff);
}

void lp_diff_release(lp_diff *diff)
{
    for (int side = 0; side < 2; side++) lp_diff_side_release(&diff->sides[side]);
    for (size_t i = 0; i < LP_DIFF_ASPECT_COUNT; i++) free(diff->rows[i].items);
    lp_names_free(&diff->warnings);
    lp_names_free(&diff->names);
}
