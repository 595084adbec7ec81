/* A comparison with a reference, and its scatter plot. */
#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/studies.h"
#include <math.h>

/* A character is about twice as tall as it is wide. */
enum { ROWS = 16, COLUMNS = 3 * ROWS, LABEL_COLUMNS = 9 };

/* A later mark covers an earlier one. */
typedef enum { BLANK, DIAGONAL, POINT, OUTLIER } mark;

typedef struct {
    double low, high; /* Of both axes. */
    uint8_t marks[ROWS][COLUMNS];
} plot;

static size_t cell_of(const plot *chart, double value, size_t cells)
{
    double share =
        chart->high > chart->low ? (value - chart->low) / (chart->high - chart->low) : 0.5;
    return (size_t)fmin(fmax(share * (double)cells, 0), (double)cells - 1);
}

static void place_points(plot *chart, const lp_correlation *correlation, lp_metric metric)
{
    const lp_run_pair *pairs = correlation->pairs.items, *end = pairs + correlation->pairs.count;
    for (const lp_run_pair *pair = pairs; pair < end; pair++) {
        if (isnan(pair->errors[metric])) continue;
        double ours = pair->ours->measured.values[metric];
        double theirs = pair->reference->measured.values[metric];
        chart->low = fmin(chart->low, fmin(ours, theirs));
        chart->high = fmax(chart->high, fmax(ours, theirs));
    }
    for (size_t row = 0; row < ROWS; row++)
        chart->marks[row][(2 * row + 1) * COLUMNS / ROWS / 2] = DIAGONAL;
    for (const lp_run_pair *pair = pairs; pair < end; pair++) {
        if (isnan(pair->errors[metric])) continue;
        uint8_t *cell =
            &chart->marks[cell_of(chart, pair->ours->measured.values[metric], ROWS)]
                         [cell_of(chart, pair->reference->measured.values[metric], COLUMNS)];
        *cell = LP_MAX(*cell, pair->is_outlier[metric] ? OUTLIER : POINT);
    }
}

static void add_row(lp_text *text, const lp_terminal *terminal, const plot *chart, size_t row)
{
    static const struct {
        const char *ascii, *unicode;
        lp_style style;
    } looks[] = {[BLANK] = {" ", " ", LP_PLAIN},
                 [DIAGONAL] = {".", "·", LP_DIM},
                 [POINT] = {"o", "●", LP_ACCENT},
                 [OUTLIER] = {"x", "×", LP_BAD}};
    if (row == 0 || row == ROWS - 1)
        lp_text_printf(text, "%*.3g", LABEL_COLUMNS, row ? chart->high : chart->low);
    else
        lp_text_printf(text, "%*s", LABEL_COLUMNS, row == ROWS / 2 ? "ours" : "");
    lp_text_add(text, terminal->unicode ? " │" : " |");
    size_t length = COLUMNS;
    while (chart->marks[row][length - 1] == BLANK) length--;
    for (size_t column = 0; column < length; column++) {
        mark here = chart->marks[row][column];
        lp_paint(text, terminal, looks[here].style,
                 terminal->unicode ? looks[here].unicode : looks[here].ascii);
    }
    lp_text_add(text, "\n");
}

/* Ours against the reference, with the line on which they would agree. */
static void show_scatter(lp_report *report, const lp_correlation *correlation, lp_metric metric)
{
    plot chart = {.low = INFINITY, .high = -INFINITY};
    place_points(&chart, correlation, metric);
    bool unicode = report->terminal.unicode;
    lp_text text = {0};
    for (size_t row = ROWS; row-- > 0;) add_row(&text, &report->terminal, &chart, row);
    lp_text_printf(&text, "%*s %s", LABEL_COLUMNS, "", unicode ? "└" : "+");
    lp_text_repeat(&text, unicode ? "─" : "-", COLUMNS);
    lp_text_printf(&text, "\n%*s  %-19.3greference%20.3g\n", LABEL_COLUMNS, "", chart.low,
                   chart.high);
    lp_report_heading(report, "%s: the dots are perfect agreement, and %s is an outlier",
                      lp_metric_heading(metric), unicode ? "×" : "x");
    fputs(text.bytes, report->file);
    lp_text_free(&text);
}

static void note_identical_traces(lp_report *report, const lp_run_pair *pair)
{
    for (lp_divergence_kind kind = 0; kind < LP_DIVERGENCE_KIND_COUNT; kind++)
        if (pair->divergences.first[kind].found) return;
    char *name = lp_pair_name(pair);
    lp_report_line(report, LP_GOOD, "%s: the traces agree in all %s instructions%s.", name,
                   lp_grouped_text(pair->divergences.common).text,
                   pair->divergences.timed ? ", and in their times" : "");
    free(name);
}

void lp_show_correlate(lp_report *report, const lp_call *call)
{
    enum { SHOWN_ROWS = 12 };
    const lp_correlation *correlation = &((lp_correlate_work *)call->own)->correlation;
    const lp_metric plotted = ((lp_correlate_work *)call->own)->metric;
    size_t count = correlation->pairs.count;
    const lp_run_pair *pairs = correlation->pairs.items;
    if (count == 1) {
        lp_report_heading(report, "%s (%s) against %s (%s)", pairs->ours->path, pairs->ours->tool,
                          pairs->reference->path, pairs->reference->tool);
        lp_report_table(report, lp_comparison_table(correlation));
        if (correlation->is_like_for_like && pairs->errors[LP_METRIC_CYCLES] != 0)
            lp_report_line(report, LP_DIM,
                           "For two versions of a program, `longpole diff BEFORE AFTER` says which "
                           "is faster, and why.");
    } else {
        lp_report_heading(report, "%zu runs against the reference", count);
        lp_report_table(report, lp_agreement_table(correlation));
        if (correlation->metrics[plotted].count > 1) show_scatter(report, correlation, plotted);
        lp_report_section(report, "The largest outliers",
                          lp_outlier_table(correlation, SHOWN_ROWS));
    }
    lp_report_section(report, "Speedups, with errors in points",
                      lp_sweep_agreement_table(correlation));
    if (count <= SHOWN_ROWS)
        lp_report_section(report, "By scenario", lp_speedup_table(correlation));
    lp_report_section(report, "Where the traces first differ", lp_divergence_table(correlation));
    for (size_t i = 0; i < count; i++)
        if (pairs[i].has_traces) note_identical_traces(report, &pairs[i]);
}
