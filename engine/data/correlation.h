/* engine/data/correlation.h: a comparison with a reference as tables. */
#ifndef LP_ENGINE_DATA_CORRELATION_H
#define LP_ENGINE_DATA_CORRELATION_H
#include "engine/correlate/correlate.h"
#include "engine/data/table.h"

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
#endif
