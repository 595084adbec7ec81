#include "engine/study/knee.h"
#include "base/alloc.h"
#include <gsl/gsl_fit.h>
#include <math.h>

/* Over values that double, a curve bends early and then climbs a long way. More must buy little. */
#define MOST_SWING_LEFT 0.25
#define MOST_GAIN_LEFT 0.1

size_t lp_knee(const double *amounts, const double *speedups, size_t count, double tie)
{
    if (count < 3) return LP_NO_KNEE;
    size_t knee = LP_NO_KNEE, last = count - 1;
    double slope = (speedups[last] - speedups[0]) / (amounts[last] - amounts[0]);
    double furthest = 0, best = NAN, worst = NAN;
    for (size_t i = 0; i < count; i++) {
        best = fmax(best, speedups[i]);
        worst = fmin(worst, speedups[i]);
    }
    for (size_t i = 1; i < last; i++) {
        const double left = best - speedups[i];
        if (left > MOST_SWING_LEFT * (best - worst) || left > MOST_GAIN_LEFT * speedups[i])
            continue;
        double above = speedups[i] - (speedups[0] + slope * (amounts[i] - amounts[0]));
        if (!(above > furthest && above > tie * speedups[i])) continue;
        furthest = above;
        knee = i;
    }
    return knee;
}

size_t lp_least_enough(const double *amounts, const double *speedups, size_t count, double tie)
{
    double best = 0;
    for (size_t i = 0; i < count; i++) best = fmax(best, speedups[i]);
    size_t least = LP_NO_KNEE;
    for (size_t i = 0; i < count; i++)
        if (speedups[i] * (1 + tie) >= best && (least == LP_NO_KNEE || amounts[i] < amounts[least]))
            least = i;
    return least;
}

size_t lp_last_worthwhile(const double *costs, const double *speedups, size_t count)
{
    size_t chosen = LP_NO_KNEE;
    double highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(costs[i] > 0 && speedups[i] / costs[i] > highest)) continue;
        highest = speedups[i] / costs[i];
        chosen = i;
    }
    return chosen;
}

double lp_elasticity(const double *amounts, const double *speedups, size_t count)
{
    double *x = LP_NEW_ARRAY(double, count), *y = LP_NEW_ARRAY(double, count);
    size_t usable = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(amounts[i] > 0 && speedups[i] > 0)) continue;
        x[usable] = log(amounts[i]);
        y[usable++] = log(speedups[i]);
    }
    double intercept, slope = NAN, covariance[3], residue;
    if (usable >= 2)
        gsl_fit_linear(x, 1, y, 1, usable, &intercept, &slope, &covariance[0], &covariance[1],
                       &covariance[2], &residue);
    free(x);
    free(y);
    return slope;
}
