#include "engine/correlate/correlate.h"
#include "base/file.h"
#include "engine/correlate/pairing.h"
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* Rare misses differ by large factors and cost nothing. */
#define NEGLIGIBLE_MPKI 0.5
/* Beyond this, the two did not run the same instructions. */
#define SAME_LENGTH 0.02

static void measure_errors(lp_run_pair *pair, double tolerance)
{
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++) {
        double reference = pair->reference->measured.values[metric];
        double gap = pair->ours->measured.values[metric] - reference;
        pair->errors[metric] = gap == 0 ? 0 : gap / reference;
        pair->is_outlier[metric] = fabs(pair->errors[metric]) > tolerance &&
                                   (metric < LP_METRIC_BRANCH_MPKI || fabs(gap) > NEGLIGIBLE_MPKI);
    }
}

/* `ours` and `theirs` are scratch, with room for every pair. */
static lp_metric_agreement agree_on_metric(const lp_correlation *correlation, lp_metric metric,
                                           double *ours, double *theirs)
{
    lp_metric_agreement sum = {0};
    double finite = 0;
    for (size_t i = 0; i < correlation->pairs.count; i++) {
        const lp_run_pair *pair = &correlation->pairs.items[i];
        double error = pair->errors[metric];
        if (isnan(error)) continue;
        ours[sum.count] = pair->ours->measured.values[metric];
        theirs[sum.count++] = pair->reference->measured.values[metric];
        sum.outliers += pair->is_outlier[metric];
        if (isinf(error)) continue;
        finite++;
        sum.mean_error += fabs(error);
        sum.bias += error;
        if (fabs(error) > fabs(sum.worst_error)) sum.worst_error = error;
    }
    sum.mean_error /= finite;
    sum.bias /= finite;
    if (!finite) sum.worst_error = NAN;
    sum.correlation = sum.count > 2 ? gsl_stats_correlation(ours, 1, theirs, 1, sum.count) : NAN;
    return sum;
}

static double rate_of(const lp_measured_run *run, bool by_time)
{
    const double *values = run->measured.values;
    if (by_time) return values[LP_METRIC_INSTRUCTIONS] / run->measured.seconds;
    return isnan(values[LP_METRIC_IPC]) ? 1 / values[LP_METRIC_CYCLES] : values[LP_METRIC_IPC];
}

/* Clocks may differ between scenarios, so time counts if both sides know it throughout. */
static void find_speedups(lp_run_pair *pairs, size_t count)
{
    lp_run_pair *base = pairs;
    bool by_time = true;
    for (lp_run_pair *pair = pairs; pair < pairs + count; pair++) {
        if (strcmp(pair->ours->scenario, LP_BASELINE) == 0) base = pair;
        by_time &= isfinite(rate_of(pair->ours, true)) && isfinite(rate_of(pair->reference, true));
    }
    base->is_base = true;
    for (lp_run_pair *pair = pairs; pair < pairs + count; pair++) {
        pair->our_speedup = rate_of(pair->ours, by_time) / rate_of(base->ours, by_time);
        pair->reference_speedup =
            rate_of(pair->reference, by_time) / rate_of(base->reference, by_time);
        if (count == 1 || !isfinite(pair->our_speedup + pair->reference_speedup))
            pair->our_speedup = pair->reference_speedup = NAN;
    }
}

static double share_ordered_alike(const double *ours, const double *theirs, size_t count)
{
    double apart = 0, alike = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            apart += theirs[i] != theirs[j];
            alike += (ours[i] - ours[j]) * (theirs[i] - theirs[j]) > 0;
        }
    return alike / apart;
}

static void agree_on_sweep(lp_correlation *correlation, const lp_run_pair *pairs, size_t count,
                           double *ours, double *theirs)
{
    lp_sweep_agreement sum = {.workload = pairs->ours->workload};
    double our_best = 0, their_best = 0;
    for (const lp_run_pair *pair = pairs; pair < pairs + count; pair++) {
        double error = pair->our_speedup - pair->reference_speedup;
        if (isnan(error)) continue;
        ours[sum.count] = pair->our_speedup;
        theirs[sum.count++] = pair->reference_speedup;
        sum.mean_error += fabs(error);
        if (fabs(error) > fabs(sum.worst_error)) sum.worst_error = error;
        if (pair->our_speedup > our_best)
            our_best = pair->our_speedup, sum.our_best = pair->ours->scenario;
        if (pair->reference_speedup > their_best)
            their_best = pair->reference_speedup, sum.reference_best = pair->ours->scenario;
    }
    if (sum.count < 2) return;
    sum.mean_error /= (double)(sum.count - 1); /* The base has no error. */
    double *work = LP_NEW_ARRAY(double, 2 * sum.count);
    sum.rank_correlation = gsl_stats_spearman(ours, 1, theirs, 1, sum.count, work);
    free(work);
    sum.ordered_alike = share_ordered_alike(ours, theirs, sum.count);
    LP_PUSH(correlation->sweeps, sum);
}

static void summarize(lp_correlation *correlation)
{
    size_t count = correlation->pairs.count;
    lp_run_pair *pairs = correlation->pairs.items;
    double *ours = LP_NEW_ARRAY(double, 2 * count), *theirs = ours + count;
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++)
        correlation->metrics[metric] = agree_on_metric(correlation, metric, ours, theirs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pairs[end].ours->workload == pairs[first].ours->workload) end++;
        find_speedups(pairs + first, end - first);
        agree_on_sweep(correlation, pairs + first, end - first, ours, theirs);
    }
    free(ours);
}

static void check_stimulus(lp_correlation *correlation, const lp_run_pair *pair)
{
    if (!(fabs(pair->errors[LP_METRIC_INSTRUCTIONS]) > SAME_LENGTH)) return;
    lp_names_printf(
        &correlation->warnings,
        "%s: we ran %.0f instructions and the reference %.0f, so compare its rates, not its cycles",
        pair->ours->workload, pair->ours->measured.values[LP_METRIC_INSTRUCTIONS],
        pair->reference->measured.values[LP_METRIC_INSTRUCTIONS]);
}

static bool is_like_for_like(const lp_correlation *correlation)
{
    if (correlation->pairs.count != 1) return false;
    const lp_run_pair *pair = correlation->pairs.items;
    return (pair->ours->is_trace && pair->reference->is_trace)
               ? strcmp(pair->ours->tool, pair->reference->tool) == 0
               : strcmp(pair->ours->tool, "longpole") == 0 &&
                     strcmp(pair->reference->tool, "longpole") == 0;
}

lp_status lp_correlate(const lp_runs *ours, const lp_runs *reference, lp_correlate_options options,
                       lp_correlation *out, lp_error *err)
{
    *out = (lp_correlation){0};
    lp_status status = lp_pair_runs(ours, reference, out, err);
    for (size_t i = 0; status == LP_OK && i < out->pairs.count; i++) {
        lp_run_pair *pair = &out->pairs.items[i];
        measure_errors(pair, options.tolerance);
        check_stimulus(out, pair);
        pair->has_traces = pair->ours->is_trace && pair->reference->is_trace &&
                           !lp_same_file(pair->ours->path, pair->reference->path);
        if (pair->has_traces)
            status = lp_find_divergences(pair->ours->path, pair->reference->path,
                                         options.slack_cycles, &pair->divergences, err);
    }
    if (status != LP_OK) return status;
    summarize(out);
    out->is_like_for_like = is_like_for_like(out);
    for (lp_metric metric = 0; metric < LP_METRIC_COUNT; metric++)
        if (out->metrics[metric].count) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT, "the reference has no metric in common with ours");
}

void lp_correlation_release(lp_correlation *correlation)
{
    for (size_t i = 0; i < correlation->pairs.count; i++)
        lp_divergences_release(&correlation->pairs.items[i].divergences);
    free(correlation->pairs.items);
    free(correlation->sweeps.items);
    lp_names_free(&correlation->warnings);
}
