/* engine/correlate/correlate.h: our runs beside a reference's: how far apart they are in each
 * metric, which stand out, and whether both would choose the same design. */
#ifndef LP_ENGINE_CORRELATE_CORRELATE_H
#define LP_ENGINE_CORRELATE_CORRELATE_H
#include "engine/correlate/divergence.h"
#include "engine/correlate/runs.h"

typedef struct {
    const lp_measured_run *ours, *reference;
    /* (ours - reference) / reference. NaN when either lacks it, and infinite over a 0. */
    double errors[LP_METRIC_COUNT];
    bool is_outlier[LP_METRIC_COUNT];
    /* Over its workload's baseline, or else its first scenario. NaN when it has no other. */
    double our_speedup, reference_speedup;
    bool is_base;
    bool has_traces;
    lp_divergences divergences;
} lp_run_pair;

typedef struct {
    size_t count, outliers;
    double mean_error; /* Of the errors' sizes. */
    double bias;       /* Of the errors with their signs. */
    double worst_error;
    double correlation; /* Pearson's; NaN with fewer than three runs. */
} lp_metric_agreement;

/* For a workload with several scenarios. Errors are differences of speedups: 0.02 is 2 points. */
typedef struct {
    const char *workload;
    size_t count;
    double mean_error, worst_error;
    double rank_correlation; /* Spearman's. */
    double ordered_alike;    /* Of the pairs of scenarios that the reference tells apart. */
    const char *our_best, *reference_best;
} lp_sweep_agreement;

/* It points into the two sets of runs. */
typedef struct {
    LP_ARRAY(lp_run_pair) pairs; /* Those of a workload are together. */
    lp_metric_agreement metrics[LP_METRIC_COUNT];
    LP_ARRAY(lp_sweep_agreement) sweeps;
    /* Both sides are one run each, measured by Longpole in one way. They may be two versions of a
     * program, so neither is in error. */
    bool is_like_for_like;
    lp_names warnings;
} lp_correlation;

typedef struct {
    double tolerance; /* A larger error is an outlier. */
    uint64_t slack_cycles;
} lp_correlate_options;

/* Fails when the two have no workload, scenario or metric in common. Release *out after a failure
 * too. */
lp_status lp_correlate(const lp_runs *ours, const lp_runs *reference, lp_correlate_options options,
                       lp_correlation *out, lp_error *err);
void lp_correlation_release(lp_correlation *correlation);
#endif
