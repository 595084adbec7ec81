/* cli/correlation/correlation.h: a comparison with a reference, for a person or a script. */
#ifndef LP_CLI_CORRELATION_CORRELATION_H
#define LP_CLI_CORRELATION_CORRELATION_H
#include "cli/report.h"
#include "engine/correlate/correlate.h"

/* Each returns a new table. */
lp_table *lp_agreement_table(const lp_correlation *correlation);
/* A row for each run and metric that both sides have. */
lp_table *lp_comparison_table(const lp_correlation *correlation);
/* The outliers among those, largest first. */
lp_table *lp_outlier_table(const lp_correlation *correlation, size_t most_rows);
lp_table *lp_sweep_agreement_table(const lp_correlation *correlation);
lp_table *lp_speedup_table(const lp_correlation *correlation);
lp_table *lp_divergence_table(const lp_correlation *correlation);

/* "xz", or "xz, core.rob=64". The caller frees it. */
char *lp_pair_name(const lp_run_pair *pair);

/* Ours against the reference, with the line on which they would agree. */
void lp_report_scatter(lp_report *report, const lp_correlation *correlation, lp_metric metric);
/* CSV gets the comparison table alone. `plotted` is the metric of the scatter plot. */
void lp_report_correlation(lp_report *report, const lp_correlation *correlation, lp_metric plotted);
void lp_write_correlation_page(FILE *file, const lp_correlation *correlation, lp_metric plotted);
#endif
