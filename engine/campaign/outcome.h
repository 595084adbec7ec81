/* engine/campaign/outcome.h: from the results of jobs to those of a suite. A workload's traces
 * combine by weighted CPI, and workloads by the geometric mean of their speedups. */
#ifndef LP_ENGINE_CAMPAIGN_OUTCOME_H
#define LP_ENGINE_CAMPAIGN_OUTCOME_H
#include "engine/data/stored_answers.h"
#include "engine/study/evaluator.h"

/* One scenario on one workload. Its figures are weighted means, for one instruction. */
typedef struct {
    double cpi, seconds, simulated_seconds;
    double mpki[LP_MPKI_COUNT];
    double path[LP_EDGE_KIND_COUNT]; /* Sums to `cpi`; NaN if it was not traced. */
    /* Jobs are sampled apart, so these are sums over them. They are in squares of margins. */
    double cpi_variance, seconds_variance, covariance_with_baseline;
    char *unanswerable;
    lp_score score; /* Its speedups are NaN without an answer. */
} lp_outcome;

typedef struct {
    const char *name;
    char *failure;         /* When it is set, the rest means nothing. */
    lp_run_ending ending;  /* Of a program. It is set after a failure too. */
    uint64_t instructions; /* Of all its traces. */
    uint64_t modelled_instructions;
    bool is_sampled;      /* Any of them is. */
    lp_outcome *outcomes; /* By scenario. */
} lp_workload_result;

/* One scenario over the workloads that answered it. */
typedef struct {
    size_t answered;
    lp_score score;     /* Geometric means; NaN when none did. */
    size_t worst, best; /* Indexes of workloads. */
} lp_suite_outcome;

/* Half the 95% interval of its `cpi`; NaN without one. */
static inline double lp_cpi_margin_of(const lp_outcome *outcome)
{
    return outcome->score.sampled_instructions ? sqrt(outcome->cpi_variance) : NAN;
}

/* Adds one job, which has an answer for each outcome. */
void lp_workload_result_add(lp_workload_result *result, const lp_stored_answers *job,
                            double weight);
/* Works out the scores, once every job has been added. */
void lp_workload_result_finish(lp_workload_result *result, size_t scenarios);
void lp_workload_result_release(lp_workload_result *result, size_t scenarios);

lp_suite_outcome lp_suite_outcome_of(const lp_workload_result *results, size_t count,
                                     size_t scenario);
#endif
