#include "engine/study/study.h"
#include "base/number.h"
#include "engine/study/curves.h"
#include "engine/study/designs.h"
#include "engine/study/search.h"
#include "engine/study/steering.h"
#include <math.h>

enum { USUAL_POINTS = 1000, DESIGN_POINTS = 256, MAX_POINTS = 2000000 };
#define NO_TRIAL SIZE_MAX

const char *lp_study_method_name(lp_study_method method)
{
    static const char *const names[] = {"auto", "grid", "search", "sobol", "latin", "sensitivity"};
    return names[method];
}

static lp_status run_grid(lp_trials *trials, lp_error *err)
{
    double size = lp_sweep_size(trials->sweep);
    if (size > MAX_POINTS)
        return lp_fail(
            err, LP_BAD_INPUT,
            "%s:%d: this sweep has %.3g points, and a grid may have %s; search it instead",
            trials->sweep->origin, trials->sweep->line, size, lp_grouped_text(MAX_POINTS).text);
    /* A small grid is worth seeing whole. In a large one, what is over budget is only waiting. */
    for (uint64_t number = 0; number < (uint64_t)size; number++) {
        lp_point point = lp_sweep_point(trials->sweep, number);
        size_t index = lp_trials_price(trials, &point);
        if (size <= LP_MAX_LANES || trials->all.items[index].affordable)
            lp_trials_queue(trials, index);
    }
    return lp_trials_run(trials, err);
}

static lp_status run_design(lp_trials *trials, lp_study_method method, size_t count, lp_error *err)
{
    uint32_t seed = trials->plan->baseline->machine.model_seed;
    lp_point *points = method == LP_STUDY_SOBOL ? lp_sobol_design(trials->sweep, count)
                                                : lp_latin_hypercube(trials->sweep, count, seed);
    for (size_t i = 0; i < count; i++) lp_trials_queue(trials, lp_trials_price(trials, &points[i]));
    free(points);
    return lp_trials_run(trials, err);
}

static lp_status run_method(lp_study *study, size_t points, lp_error *err)
{
    size_t limit = points ? LP_MIN(points, MAX_POINTS) : USUAL_POINTS;
    if (study->method == LP_STUDY_AUTO)
        study->method =
            lp_sweep_size(study->trials.sweep) <= (double)limit ? LP_STUDY_GRID : LP_STUDY_SEARCH;
    study->trials.is_steering = study->method == LP_STUDY_SEARCH;
    switch (study->method) {
    case LP_STUDY_GRID: return run_grid(&study->trials, err);
    case LP_STUDY_SEARCH: return lp_search(&study->trials, limit, err);
    case LP_STUDY_SENSITIVITY: return LP_OK;
    default: return run_design(&study->trials, study->method, points ? limit : DESIGN_POINTS, err);
    }
}

static lp_status choose_best(lp_study *study, lp_error *err)
{
    const lp_trial *all = study->trials.all.items;
    study->best = NO_TRIAL;
    for (size_t i = 0; i < study->trials.all.count; i++)
        if (all[i].state == LP_EVALUATED && all[i].affordable &&
            (study->best == NO_TRIAL || lp_trial_beats(&all[i], &all[study->best])))
            study->best = i;
    if (study->best != NO_TRIAL) return LP_OK;
    return lp_fail(
        err, LP_BAD_INPUT,
        "%s:%d: no machine that was tried fits the budget; raise it, or add smaller values",
        study->trials.sweep->origin, study->trials.sweep->line);
}

/* How far along its axes a point lies towards their strong ends. */
static double strength_of(const lp_sweep *sweep, const lp_point *point)
{
    double strength = 0;
    for (size_t a = 0; a < sweep->axes.count; a++) {
        const lp_axis *axis = &sweep->axes.items[a];
        strength +=
            lp_steering_of(axis).stronger * (double)point->at[a] / (double)axis->values.count;
    }
    return strength;
}

/* What has no price is not free, so of two that cost the same the weaker is the cheaper. */
static bool is_cheaper(const lp_sweep *sweep, const lp_trial *trial, const lp_trial *other)
{
    for (lp_cost_kind kind = 0; kind < LP_COST_KIND_COUNT; kind++)
        if (islessgreater(trial->costs[kind], other->costs[kind]))
            return trial->costs[kind] < other->costs[kind];
    return strength_of(sweep, &trial->point) < strength_of(sweep, &other->point);
}

static void mark_ties(lp_study *study)
{
    lp_trial *all = study->trials.all.items;
    double best_speedup = all[study->best].score.speedup;
    study->cheapest_tie = study->best;
    for (size_t i = 0; i < study->trials.all.count; i++) {
        all[i].ties_best =
            all[i].affordable && all[i].score.speedup * (1 + study->tie) >= best_speedup;
        if (all[i].ties_best && is_cheaper(study->trials.sweep, &all[i], &all[study->cheapest_tie]))
            study->cheapest_tie = i;
    }
}

/* What is uncertain by this share cannot tell closer speedups apart. */
static void widen_tie(lp_study *study, double share)
{
    study->tie = fmax(study->tie, share);
    mark_ties(study);
    for (size_t c = 0; c < study->curves.count; c++)
        lp_curve_read(&study->curves.items[c], study->tie);
}

static int by_merit(const void *a, const void *b)
{
    const lp_trial *first = *(lp_trial *const *)a, *second = *(lp_trial *const *)b;
    if (lp_trial_beats(first, second)) return -1;
    if (lp_trial_beats(second, first)) return 1;
    if (first->costs[LP_POWER] < second->costs[LP_POWER]) return -1;
    if (first->costs[LP_POWER] > second->costs[LP_POWER]) return 1;
    return first < second ? -1 : 1;
}

static bool costs_no_more(const lp_trial *trial, const lp_trial *other)
{
    return !(trial->costs[LP_AREA] > other->costs[LP_AREA]) &&
           !(trial->costs[LP_POWER] > other->costs[LP_POWER]);
}

/* From the fastest down, a trial is on the front unless one before it costs no more. */
static void mark_front(lp_study *study)
{
    lp_trials *trials = &study->trials;
    LP_ARRAY(lp_trial *) ranked = {0};
    for (size_t i = 0; i < trials->all.count; i++)
        if (trials->all.items[i].state == LP_EVALUATED) LP_PUSH(ranked, &trials->all.items[i]);
    if (ranked.count) qsort(ranked.items, ranked.count, sizeof(lp_trial *), by_merit);
    for (size_t i = 0; i < ranked.count; i++) {
        lp_trial *trial = ranked.items[i];
        trial->on_front = true;
        for (size_t f = study->front.count; trial->on_front && f-- > 0;)
            trial->on_front = !costs_no_more(&trials->all.items[study->front.items[f]], trial);
        if (trial->on_front) LP_PUSH(study->front, (size_t)(trial - trials->all.items));
    }
    free(ranked.items);
}

lp_status lp_study_run(const lp_study_plan *plan, const lp_sweep *sweep, lp_evaluator evaluator,
                       const lp_study_options *options, lp_study *study, lp_error *err)
{
    *study = (lp_study){.method = options->method,
                        .tie = options->tie,
                        .trials = {.plan = plan, .sweep = sweep, .evaluator = evaluator},
                        .centre = lp_point_of_baseline(sweep, plan->baseline)};
    lp_status status = run_method(study, options->points, err);
    study->trials.is_steering = false;
    if (status == LP_OK && study->method != LP_STUDY_SENSITIVITY) {
        status = choose_best(study, err);
        if (status == LP_OK) study->centre = study->trials.all.items[study->best].point;
    }
    if (status != LP_OK) return status;
    lp_trials_queue(&study->trials, lp_trials_price(&study->trials, &study->centre));
    status = lp_study_draw_curves(study, err);
    if (status == LP_OK) status = choose_best(study, err);
    if (status != LP_OK) return status;
    widen_tie(study, study->trials.all.items[study->best].score.margin);
    mark_front(study);
    return LP_OK;
}

lp_status lp_study_verify(lp_study *study, lp_error *err)
{
    const size_t chosen[] = {study->best, study->cheapest_tie};
    size_t count = study->best == study->cheapest_tie ? 1 : 2;
    lp_status status = lp_trials_simulate(&study->trials, chosen, count, err);
    if (status != LP_OK) return status;
    for (size_t i = 0; i < count; i++) {
        const lp_trial *trial = &study->trials.all.items[chosen[i]];
        widen_tie(study, fabs(trial->score.speedup / trial->score.simulated - 1));
    }
    /* A wider tie may have let a cheaper machine in. */
    if (study->cheapest_tie == chosen[1]) return LP_OK;
    return lp_trials_simulate(&study->trials, &study->cheapest_tie, 1, err);
}

void lp_study_release(lp_study *study)
{
    for (size_t c = 0; c < study->curves.count; c++) lp_curve_release(&study->curves.items[c]);
    free(study->curves.items);
    free(study->front.items);
    lp_trials_release(&study->trials);
    *study = (lp_study){0};
}
