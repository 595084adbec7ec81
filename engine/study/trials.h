/* engine/study/trials.h: the points of a sweep that a study has priced, and of those, evaluated.
 * No point is evaluated twice. */
#ifndef LP_ENGINE_STUDY_TRIALS_H
#define LP_ENGINE_STUDY_TRIALS_H
#include "engine/study/evaluator.h"
#include "engine/study/plan.h"

typedef struct {
    lp_point point;
    bool valid;                       /* Its keys make a machine together. */
    bool affordable;                  /* Valid, and within each budget. */
    double costs[LP_COST_KIND_COUNT]; /* NaN without a model. */
    enum { LP_PRICED, LP_QUEUED, LP_EVALUATED } state;
    lp_score score;
    bool on_front;  /* No other trial is as fast and as cheap, and better in one respect. */
    bool ties_best; /* Affordable, and within the study's tie of the best. */
} lp_trial;

/* Fill the first group and zero the rest. Adding a trial moves the others, so keep indexes. */
typedef struct {
    const lp_study_plan *plan;
    const lp_sweep *sweep;
    lp_evaluator evaluator;

    LP_ARRAY(lp_trial) all;
    lp_map indexes;
    LP_ARRAY(size_t) queue;
    size_t evaluations, passes;
    bool is_steering; /* A search is under way, and needs the pressures of its scores. */
} lp_trials;

size_t lp_trials_price(lp_trials *trials, const lp_point *point); /* Returns its index. */
/* False, and nothing, when it is invalid or has been queued before. */
bool lp_trials_queue(lp_trials *trials, size_t index);
/* Evaluates the queue, in as few passes as hold it. */
lp_status lp_trials_run(lp_trials *trials, lp_error *err);
/* Evaluates valid trials with dram.latency multiplied, without keeping the scores. */
lp_status lp_trials_run_with_dram(lp_trials *trials, const size_t *indexes, const double *factors,
                                  size_t count, double *speedups, lp_error *err);
lp_status lp_trials_simulate(lp_trials *trials, const size_t *indexes, size_t count, lp_error *err);
void lp_trials_release(lp_trials *trials);

/* Area if there is a model of it, or else power, or else NaN. */
double lp_trial_cost(const lp_trial *trial);
/* Whether `trial` is faster than `other`, or as fast and cheaper. */
bool lp_trial_beats(const lp_trial *trial, const lp_trial *other);
/* The point whose values are nearest to the baseline's. */
lp_point lp_point_of_baseline(const lp_sweep *sweep, const lp_scenario *baseline);
#endif
