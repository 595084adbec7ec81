/* What has changed between two answers. */
#include "engine/commands/diff.h"
#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/data/answers.h"
#include <math.h>
#include <string.h>

static lp_style style_of(double low, double high)
{
    return low > 0 ? LP_BAD : high < 0 ? LP_GOOD : LP_DIM;
}

static void show_headline(lp_report *report, const lp_diff *diff)
{
    const double shown_as_zero = 0.00005;
    const double ratio = 1 + diff->change, factor = fmax(ratio, 1 / ratio);
    lp_text text = {0};
    if (fabs(diff->change) < shown_as_zero)
        lp_text_add(&text, "as long as");
    else if (factor >= 2)
        lp_text_printf(&text, ratio > 1 ? "%.2f times as long as" : "1/%.2f of the time of",
                       factor);
    else
        lp_text_printf(&text, "%.2f%% %s time than", 100 * fabs(diff->change),
                       ratio > 1 ? "more" : "less");
    lp_report_heading(report, "%s: %s takes %s %s",
                      diff->low <= 0 && diff->high >= 0
                          ? (diff->low < diff->high ? "No clear change" : "No change")
                      : ratio > 1 ? "Slower"
                                  : "Faster",
                      diff->sides[LP_AFTER].name, text.bytes, diff->sides[LP_BEFORE].name);
    lp_text_free(&text);
    if (diff->low < diff->high)
        lp_report_line(report, LP_DIM,
                       "With 95%% confidence, the change in time is from %+.2f%% to %+.2f%%.",
                       100 * diff->low, 100 * diff->high);
}

static void add_total(lp_table *table, const char *name, double before, double after, bool is_count)
{
    lp_cell_text(table, name);
    for (int side = 0; side < 2; side++)
        if (is_count)
            lp_cell_count(table, (uint64_t)(side ? after : before));
        else
            lp_cell_real(table, side ? after : before);
    lp_cell_change(table, after / before - 1);
}

static lp_table *totals_table(const lp_diff *diff)
{
    static const lp_table_column columns[] = {{NULL, " ", LP_SHOW_TEXT, 0},
                                              {NULL, "before", LP_SHOW_NUMBER, 2},
                                              {NULL, "after", LP_SHOW_NUMBER, 2},
                                              {NULL, "change", LP_SHOW_CHANGE, 1}};
    const lp_diff_side *before = &diff->sides[LP_BEFORE], *after = &diff->sides[LP_AFTER];
    lp_table *table = LP_TABLE_OF(columns);
    add_total(table, "cycles", before->cycles.value, after->cycles.value, true);
    add_total(table, "instructions", before->instructions, after->instructions, true);
    add_total(table, "IPC", before->instructions / before->cycles.value,
              after->instructions / after->cycles.value, false);
    return table;
}

static void add_name(lp_table *table, lp_diff_aspect aspect, const lp_diff_row *row)
{
    lp_edge_kind kind = 0;
    while (kind < LP_EDGE_KIND_COUNT && strcmp(lp_edge_kind_name(kind), row->name) != 0) kind++;
    const char *earlier_line = row->earlier_name ? strrchr(row->earlier_name, ':') : NULL;
    if (earlier_line)
        lp_cell_printf(table, "%s (was %s)", row->name, earlier_line + 1);
    else
        lp_cell_text(table, aspect == LP_DIFF_CAUSES && kind < LP_EDGE_KIND_COUNT
                                ? lp_edge_kind_words(kind)
                                : row->name);
}

static bool is_visible(const lp_diff *diff, const lp_diff_row *row)
{
    const double least_share = 0.0005;
    return fabs(row->low + row->high) / 2 >= least_share * diff->sides[LP_BEFORE].cycles.value;
}

static void add_change(lp_table *table, const lp_diff *diff, lp_diff_aspect aspect,
                       const lp_diff_row *row)
{
    const double whole = diff->sides[LP_BEFORE].cycles.value;
    add_name(table, aspect, row);
    for (int side = 0; side < 2; side++)
        if (isnan(row->cycles[side].value))
            lp_cell_printf(
                table, "up to %s",
                lp_grouped_text((uint64_t)diff->sides[side].aspects[aspect].most_unlisted).text);
        else
            lp_cell_count(table, (uint64_t)row->cycles[side].value);
    lp_cell_change(table, row->change / whole);
    lp_cell_style(table, style_of(row->low, row->high));
    if (row->low < row->high)
        lp_cell_printf(table, "%+.1f%% to %+.1f%%", 100 * row->low / whole,
                       100 * row->high / whole);
    else
        lp_cell_text(table, "");
    lp_cell_text(table, row->function ? row->function : "");
    lp_cell_style(table, LP_DIM);
}

static lp_table *changes_table(const lp_diff *diff, lp_diff_aspect aspect, size_t most_rows)
{
    static const char *const headings[] = {"Cause", "Function", "Line"};
    LP_ARRAY(const lp_diff_row *) shown = {0};
    bool has_ranges = false;
    for (size_t i = 0; i < diff->rows[aspect].count && shown.count < most_rows; i++) {
        const lp_diff_row *row = &diff->rows[aspect].items[i];
        if (!is_visible(diff, row)) continue;
        LP_PUSH(shown, row);
        has_ranges |= row->low < row->high;
    }
    const lp_table_column columns[] = {
        {NULL, headings[aspect], aspect == LP_DIFF_FUNCTIONS ? LP_SHOW_FUNCTION : LP_SHOW_NAME, 0},
        {NULL, "before", LP_SHOW_NUMBER, 0},
        {NULL, "after", LP_SHOW_NUMBER, 0},
        {NULL, "of all cycles", LP_SHOW_CHANGE, 1},
        {NULL, has_ranges ? "range" : NULL, LP_SHOW_TEXT, 0},
        {NULL, aspect == LP_DIFF_LINES ? "function" : NULL, LP_SHOW_FUNCTION, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < shown.count; i++) add_change(table, diff, aspect, shown.items[i]);
    free(shown.items);
    return table;
}

static void show_verdict(lp_report *report, const lp_diff_work *own)
{
    const double percent = 100 * own->limit;
    lp_report_line(report, LP_PLAIN, "%s", "");
    if (own->verdict == LP_GATE_PASSED)
        lp_report_line(report, LP_GOOD, "The gate has passed: it is not more than %g%% slower.",
                       percent);
    else if (own->verdict == LP_GATE_FAILED)
        lp_report_line(report, LP_BAD, "The gate has failed: it is more than %g%% slower.",
                       percent);
    else
        lp_report_line(report, LP_BAD, "The gate cannot pass: %s.", own->diff.incomparable);
}

void lp_show_diff(lp_report *report, const lp_call *call)
{
    const lp_diff_work *own = call->own;
    const lp_diff *diff = &own->diff;
    show_headline(report, diff);
    if (diff->incomparable)
        lp_report_line(report, LP_CAUTION, "They did not do the same job: %s.", diff->incomparable);
    lp_report_block(report, totals_table(diff));
    for (lp_diff_aspect aspect = 0; aspect < LP_DIFF_ASPECT_COUNT; aspect++)
        lp_report_block(report, changes_table(diff, aspect, own->rows));
    if (own->verdict) show_verdict(report, own);
}
