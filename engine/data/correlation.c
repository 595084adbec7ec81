#include "engine/data/correlation.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

char *lp_pair_name(const lp_run_pair *pair)
{
    const lp_measured_run *run = pair->ours;
    return strcmp(run->scenario, LP_BASELINE) == 0
               ? lp_strdup(run->workload)
               : lp_format("%s, %s", run->workload, run->scenario);
}

/* A table whose rows start with the cells of add_run(). */
static lp_table *table_of_runs(const lp_table_column *columns, size_t count)
{
    static const lp_table_column names[] = {{"workload", NULL, LP_SHOW_TEXT, 0},
                                            {"scenario", NULL, LP_SHOW_TEXT, 0},
                                            {NULL, "run", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(names);
    for (size_t i = 0; i < count; i++) lp_table_add_column(table, columns[i]);
    return table;
}

static void add_run(lp_table *table, const lp_run_pair *pair)
{
    char *name = lp_pair_name(pair);
    lp_cell_text(table, pair->ours->workload);
    lp_cell_text(table, pair->ours->scenario);
    lp_cell_text(table, name);
    free(name);
}

lp_table *lp_agreement_table(const lp_correlation *correlation)
{
    static const lp_table_column columns[] = {{"metric", NULL, LP_SHOW_TEXT, 0},
                                              {NULL, "metric", LP_SHOW_TEXT, 0},
                                              {"runs", "runs", LP_SHOW_NUMBER, 0},
                                              {"mean_error", "mean error", LP_SHOW_PERCENT, 1},
                                              {"bias", "bias", LP_SHOW_CHANGE, 1},
                                              {"worst_error", "worst", LP_SHOW_CHANGE, 1},
                                              {"correlation", "correlation", LP_SHOW_NUMBER, 3},
                                              {"outliers", "outliers", LP_SHOW_NUMBER, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++) {
        const lp_metric_agreement *agreement = &correlation->metrics[metric];
        if (!agreement->count) continue;
        lp_cell_text(table, lp_metric_name(metric));
        lp_cell_text(table, lp_metric_heading(metric));
        lp_cell_count(table, agreement->count);
        lp_cell_real(table, agreement->mean_error);
        lp_cell_real(table, agreement->bias);
        lp_cell_real(table, agreement->worst_error);
        lp_cell_real(table, agreement->correlation);
        lp_cell_count(table, agreement->outliers);
    }
    return table;
}

typedef struct {
    const lp_run_pair *pair;
    lp_metric metric;
} comparison;

static const lp_table_column comparison_columns[] = {
    {"metric", NULL, LP_SHOW_TEXT, 0},     {NULL, "metric", LP_SHOW_TEXT, 0},
    {"ours", "ours", LP_SHOW_NUMBER, 3},   {"reference", "reference", LP_SHOW_NUMBER, 3},
    {"error", "error", LP_SHOW_CHANGE, 1}, {"outlier", NULL, LP_SHOW_NUMBER, 0}};

static void add_value(lp_table *table, const lp_measured_run *run, lp_metric metric)
{
    double value = run->measured.values[metric];
    if (metric < LP_METRIC_IPC && value >= 0 && value < (double)INT64_MAX)
        lp_cell_count(table, (uint64_t)value);
    else
        lp_cell_real(table, value);
}

static void add_comparison(lp_table *table, comparison row, lp_style outlier)
{
    add_run(table, row.pair);
    lp_cell_text(table, lp_metric_name(row.metric));
    lp_cell_text(table, lp_metric_heading(row.metric));
    add_value(table, row.pair->ours, row.metric);
    add_value(table, row.pair->reference, row.metric);
    lp_cell_real(table, row.pair->errors[row.metric]);
    if (row.pair->is_outlier[row.metric]) lp_cell_style(table, outlier);
    lp_cell_count(table, row.pair->is_outlier[row.metric]);
}

lp_table *lp_comparison_table(const lp_correlation *correlation)
{
    lp_table_column columns[LP_COUNT_OF(comparison_columns)];
    memcpy(columns, comparison_columns, sizeof columns);
    for (size_t i = 0; i < LP_COUNT_OF(columns) && correlation->is_like_for_like; i++)
        if (columns[i].show == LP_SHOW_CHANGE) columns[i].heading = "difference";
    lp_table *table = table_of_runs(columns, LP_COUNT_OF(columns));
    for (size_t i = 0; i < correlation->pairs.count; i++)
        for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++)
            if (!isnan(correlation->pairs.items[i].errors[metric]))
                add_comparison(table, (comparison){&correlation->pairs.items[i], metric},
                               correlation->is_like_for_like ? LP_BOLD : LP_BAD);
    return table;
}

static int by_error(const void *left, const void *right)
{
    const comparison *a = left, *b = right;
    double first = fabs(a->pair->errors[a->metric]), second = fabs(b->pair->errors[b->metric]);
    if (first != second) return first > second ? -1 : 1;
    return (a->pair != b->pair ? a->pair < b->pair : a->metric < b->metric) ? -1 : 1;
}

lp_table *lp_outlier_table(const lp_correlation *correlation, size_t most_rows)
{
    comparison *rows = LP_NEW_ARRAY(comparison, correlation->pairs.count * LP_METRIC_COUNT);
    size_t count = 0;
    for (size_t i = 0; i < correlation->pairs.count; i++)
        for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++)
            if (correlation->pairs.items[i].is_outlier[metric])
                rows[count++] = (comparison){&correlation->pairs.items[i], metric};
    qsort(rows, count, sizeof *rows, by_error);
    lp_table *table = table_of_runs(comparison_columns, LP_COUNT_OF(comparison_columns));
    for (size_t i = 0; i < LP_MIN(count, most_rows); i++) add_comparison(table, rows[i], LP_BAD);
    free(rows);
    return table;
}

lp_table *lp_sweep_agreement_table(const lp_correlation *correlation)
{
    static const lp_table_column columns[] = {
        {"workload", "workload", LP_SHOW_TEXT, 0},
        {"scenarios", "points", LP_SHOW_NUMBER, 0},
        {"mean_speedup_error", "mean error", LP_SHOW_PERCENT, 1},
        {"worst_speedup_error", "worst", LP_SHOW_CHANGE, 1},
        {"rank_correlation", "rank corr.", LP_SHOW_NUMBER, 2},
        {"ordered_alike", "same order", LP_SHOW_PERCENT, 0},
        {"our_best", NULL, LP_SHOW_TEXT, 0},
        {"reference_best", NULL, LP_SHOW_TEXT, 0},
        {NULL, "same best", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < correlation->sweeps.count; i++) {
        const lp_sweep_agreement *sweep = &correlation->sweeps.items[i];
        lp_cell_text(table, sweep->workload);
        lp_cell_count(table, sweep->count);
        lp_cell_real(table, sweep->mean_error);
        lp_cell_real(table, sweep->worst_error);
        lp_cell_real(table, sweep->rank_correlation);
        lp_cell_real(table, sweep->ordered_alike);
        lp_cell_text(table, sweep->our_best);
        lp_cell_text(table, sweep->reference_best);
        lp_cell_text(table, sweep->our_best == sweep->reference_best ? "yes" : "no");
    }
    return table;
}

lp_table *lp_speedup_table(const lp_correlation *correlation)
{
    static const lp_table_column columns[] = {{"ours", "ours", LP_SHOW_RATIO, 3},
                                              {"reference", "reference", LP_SHOW_RATIO, 3},
                                              {"error", "error", LP_SHOW_CHANGE, 1}};
    lp_table *table = table_of_runs(columns, LP_COUNT_OF(columns));
    for (size_t i = 0; i < correlation->pairs.count; i++) {
        const lp_run_pair *pair = &correlation->pairs.items[i];
        if (pair->is_base || isnan(pair->our_speedup)) continue;
        add_run(table, pair);
        lp_cell_real(table, pair->our_speedup);
        lp_cell_real(table, pair->reference_speedup);
        lp_cell_real(table, pair->our_speedup - pair->reference_speedup);
    }
    return table;
}

static void add_side(lp_table *table, lp_divergence_kind kind, uint64_t value)
{
    if (kind == LP_DIVERGES_IN_PC || kind == LP_DIVERGES_IN_ADDRESS)
        lp_cell_printf(table, "0x%" PRIx64, value);
    else
        lp_cell_count(table, value);
}

lp_table *lp_divergence_table(const lp_correlation *correlation)
{
    static const lp_table_column columns[] = {{"kind", "in", LP_SHOW_TEXT, 0},
                                              {"instruction", "after", LP_SHOW_NUMBER, 0},
                                              {"ours", "ours", LP_SHOW_NUMBER, 0},
                                              {"reference", "reference", LP_SHOW_NUMBER, 0},
                                              {"pc", "at", LP_SHOW_HEX, 0},
                                              {"function", "function", LP_SHOW_FUNCTION, 0},
                                              {"text", "instruction", LP_SHOW_TEXT, 0}};
    lp_table *table = table_of_runs(columns, LP_COUNT_OF(columns));
    for (size_t i = 0; i < correlation->pairs.count; i++)
        for (lp_divergence_kind kind = 0; kind < LP_DIVERGENCE_KIND_COUNT; kind++) {
            const lp_divergence *first = &correlation->pairs.items[i].divergences.first[kind];
            if (!first->found) continue;
            add_run(table, &correlation->pairs.items[i]);
            lp_cell_text(table, lp_divergence_kind_name(kind));
            lp_cell_count(table, first->instruction);
            add_side(table, kind, first->ours);
            add_side(table, kind, first->reference);
            lp_cell_count(table, first->pc);
            lp_cell_text(table, first->function);
            lp_cell_text(table, first->text);
        }
    return table;
}
