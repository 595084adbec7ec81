#include "engine/study/curves.h"
#include "engine/study/steering.h"
#include <math.h>
#include <string.h>

static const double dram_factors[LP_DRAM_CASES] = {1, 0.75, 1.25};

static size_t trial_on(lp_study *study, const lp_curve *curve, size_t value)
{
    lp_point point = study->centre;
    point.at[curve->axis - study->trials.sweep->axes.items] = (uint16_t)value;
    return lp_trials_price(&study->trials, &point);
}

static double *new_unknowns(size_t count)
{
    double *numbers = LP_NEW_ARRAY(double, count);
    for (size_t i = 0; i < count; i++) numbers[i] = NAN;
    return numbers;
}

/* The axis's values as numbers, or NULL unless they all are numbers and in order. */
static double *amounts_of(const lp_axis *axis)
{
    size_t count = axis->values.count, rises = 0, falls = 0;
    double *amounts = new_unknowns(count);
    for (size_t v = 0; v < count && lp_axis_number(axis, v, &amounts[v]); v++) {
        rises += v && amounts[v] > amounts[v - 1];
        falls += v && amounts[v] < amounts[v - 1];
    }
    if (rises == count - 1 || falls == count - 1) return amounts;
    free(amounts);
    return NULL;
}

void lp_curve_read(lp_curve *curve, double tie)
{
    size_t count = curve->axis->values.count;
    const double *speedups = curve->speedups[LP_DRAM_AS_IS];
    double low = NAN, high = NAN, *strengths = LP_NEW_ARRAY(double, count);
    int stronger = lp_steering_of(curve->axis).stronger;
    for (size_t v = 0; v < count; v++) {
        low = fmin(low, speedups[v]);
        high = fmax(high, speedups[v]);
        strengths[v] = stronger * (double)v;
    }
    curve->swing = high / low - 1;
    curve->enough = lp_least_enough(strengths, speedups, count, tie);
    curve->worthwhile = lp_last_worthwhile(curve->costs, speedups, count);

    double *amounts = amounts_of(curve->axis);
    curve->elasticity = amounts ? lp_elasticity(amounts, speedups, count) : NAN;
    curve->knee_moves = false;
    for (lp_dram_case dram = 0; dram < LP_DRAM_CASES; dram++) {
        curve->knees[dram] =
            amounts ? lp_knee(amounts, curve->speedups[dram], count, tie) : LP_NO_KNEE;
        curve->knee_moves |= curve->rechecked && curve->knees[dram] != curve->knees[LP_DRAM_AS_IS];
    }
    free(amounts);
    free(strengths);
}

void lp_curve_release(lp_curve *curve)
{
    for (lp_dram_case dram = 0; dram < LP_DRAM_CASES; dram++) free(curve->speedups[dram]);
    free(curve->costs);
}

static lp_curve new_curve(const lp_axis *axis)
{
    lp_curve curve = {.axis = axis, .costs = new_unknowns(axis->values.count)};
    for (lp_dram_case dram = 0; dram < LP_DRAM_CASES; dram++)
        curve.speedups[dram] = new_unknowns(axis->values.count);
    return curve;
}

lp_curve lp_curve_of_answers(const lp_answers *answers, const lp_set_sweep *placed, size_t axis)
{
    lp_curve curve = new_curve(&placed->sweep.axes.items[axis]);
    for (size_t i = 0; i < placed->count; i++) {
        const lp_answer *answer = &answers->items[placed->first + i];
        double *best = &curve.speedups[LP_DRAM_AS_IS][lp_sweep_point(&placed->sweep, i).at[axis]];
        if (!answer->unanswerable) *best = fmax(*best, answer->speedup);
    }
    lp_curve_read(&curve, LP_USUAL_TIE);
    return curve;
}

static lp_status evaluate_curves(lp_study *study, lp_error *err)
{
    const lp_sweep *sweep = study->trials.sweep;
    for (size_t a = 0; a < sweep->axes.count; a++) {
        size_t count = sweep->axes.items[a].values.count;
        if (count == 1) continue;
        lp_curve curve = new_curve(&sweep->axes.items[a]);
        for (size_t v = 0; v < count; v++)
            lp_trials_queue(&study->trials, trial_on(study, &curve, v));
        LP_PUSH(study->curves, curve);
    }
    lp_status status = lp_trials_run(&study->trials, err);
    for (size_t c = 0; status == LP_OK && c < study->curves.count; c++) {
        lp_curve *curve = &study->curves.items[c];
        for (size_t v = 0; v < curve->axis->values.count; v++) {
            size_t index = trial_on(study, curve, v);
            curve->speedups[LP_DRAM_AS_IS][v] = study->trials.all.items[index].score.speedup;
            curve->costs[v] = lp_trial_cost(&study->trials.all.items[index]);
        }
        lp_curve_read(curve, study->tie);
    }
    return status;
}

static bool needs_recheck(const lp_curve *curve)
{
    return curve->knees[LP_DRAM_AS_IS] != LP_NO_KNEE && !strstr(curve->axis->label, "dram.latency");
}

static lp_status recheck_knees(lp_study *study, lp_error *err)
{
    LP_ARRAY(size_t) indexes = {0};
    LP_ARRAY(double) factors = {0};
    LP_ARRAY(double *) destinations = {0};
    for (size_t c = 0; c < study->curves.count; c++) {
        lp_curve *curve = &study->curves.items[c];
        for (size_t v = 0; needs_recheck(curve) && v < curve->axis->values.count; v++) {
            if (isnan(curve->speedups[LP_DRAM_AS_IS][v])) continue;
            for (lp_dram_case dram = LP_DRAM_FASTER; dram < LP_DRAM_CASES; dram++) {
                LP_PUSH(indexes, trial_on(study, curve, v));
                LP_PUSH(factors, dram_factors[dram]);
                LP_PUSH(destinations, &curve->speedups[dram][v]);
            }
        }
    }
    double *speedups = LP_NEW_ARRAY(double, indexes.count);
    lp_status status = lp_trials_run_with_dram(&study->trials, indexes.items, factors.items,
                                               indexes.count, speedups, err);
    for (size_t i = 0; status == LP_OK && i < indexes.count; i++)
        *destinations.items[i] = speedups[i];
    for (size_t c = 0; status == LP_OK && c < study->curves.count; c++) {
        study->curves.items[c].rechecked = needs_recheck(&study->curves.items[c]);
        lp_curve_read(&study->curves.items[c], study->tie);
    }
    free(speedups);
    free(indexes.items);
    free(factors.items);
    free(destinations.items);
    /* An input without addresses knows no DRAM, and its knees go without the recheck. */
    return status == LP_UNSUPPORTED ? LP_OK : status;
}

static int by_swing(const void *a, const void *b)
{
    const lp_curve *first = a, *second = b;
    if (first->swing > second->swing) return -1;
    if (first->swing < second->swing) return 1;
    return first->axis < second->axis ? -1 : 1;
}

lp_status lp_study_draw_curves(lp_study *study, lp_error *err)
{
    lp_status status = evaluate_curves(study, err);
    if (status == LP_OK) status = recheck_knees(study, err);
    if (study->curves.count)
        qsort(study->curves.items, study->curves.count, sizeof *study->curves.items, by_swing);
    return status;
}
