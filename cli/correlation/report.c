#include "base/number.h"
#include "cli/correlation/correlation.h"
#include "cli/html/page.h"

enum { SHOWN_ROWS = 12 };

static void add_table(json_t *root, const char *key, lp_table *table)
{
    json_object_set_new(root, key, lp_rows_json(table));
}

static json_t *correlation_json(const lp_correlation *correlation)
{
    json_t *root = json_pack("{sI}", "runs", (json_int_t)correlation->pairs.count);
    add_table(root, "metrics", lp_agreement_table(correlation));
    add_table(root, "comparisons", lp_comparison_table(correlation));
    add_table(root, "outliers", lp_outlier_table(correlation, SIZE_MAX));
    add_table(root, "sweeps", lp_sweep_agreement_table(correlation));
    add_table(root, "speedups", lp_speedup_table(correlation));
    add_table(root, "divergences", lp_divergence_table(correlation));
    json_object_set_new(root, "warnings", lp_json_names(&correlation->warnings));
    return root;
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

static void show(lp_report *report, const lp_correlation *correlation, lp_metric plotted)
{
    size_t count = correlation->pairs.count;
    const lp_run_pair *pairs = correlation->pairs.items;
    if (count == 1) {
        lp_report_heading(report, "%s (%s) against %s (%s)", pairs->ours->path, pairs->ours->tool,
                          pairs->reference->path, pairs->reference->tool);
        lp_report_table(report, lp_comparison_table(correlation));
    } else {
        lp_report_heading(report, "%zu runs against the reference", count);
        lp_report_table(report, lp_agreement_table(correlation));
        if (correlation->metrics[plotted].count > 1)
            lp_report_scatter(report, correlation, plotted);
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

void lp_report_correlation(lp_report *report, const lp_correlation *correlation, lp_metric plotted)
{
    switch (report->format) {
    case LP_FORMAT_JSON: lp_report_json(report, correlation_json(correlation)); break;
    case LP_FORMAT_CSV: lp_report_table(report, lp_comparison_table(correlation)); break;
    case LP_FORMAT_TABLE: show(report, correlation, plotted); break;
    }
}

void lp_write_correlation_page(FILE *file, const lp_correlation *correlation, lp_metric plotted)
{
    json_t *data = correlation_json(correlation);
    json_object_set_new(data, "plotted", json_string(lp_metric_name(plotted)));
    lp_page_write(file, "correlation", "Correlation with the reference", data);
}
