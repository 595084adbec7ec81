#include "engine/data/answers.h"
#include "engine/study/steering.h"
#include <math.h>

/* Half of the last digit that a gain is shown with. */
static const double equal_gain = 0.0005;

/* How far a point lies towards the strong end of each axis, as a sum of shares. */
static double strength_of(const lp_sweep *sweep, const int *stronger, size_t index)
{
    lp_point point = lp_sweep_point(sweep, index);
    double strength = 0;
    for (size_t a = 0; a < sweep->axes.count; a++)
        strength += stronger[a] * point.at[a] / (double)sweep->axes.items[a].values.count;
    return strength;
}

size_t lp_best_of_sweep(const lp_answers *answers, const lp_set_sweep *placed)
{
    const lp_answer *points = &answers->items[placed->first];
    int stronger[LP_MAX_AXES] = {0};
    for (size_t a = 0; a < placed->sweep.axes.count; a++)
        stronger[a] = lp_steering_of(&placed->sweep.axes.items[a]).stronger;
    double fastest = 0, least_strength = INFINITY;
    for (size_t i = 0; i < placed->count; i++) fastest = fmax(fastest, points[i].speedup);
    size_t best = 0;
    for (size_t i = 0; i < placed->count; i++) {
        if (points[i].unanswerable || points[i].speedup < fastest - equal_gain) continue;
        double strength = strength_of(&placed->sweep, stronger, i);
        if (strength >= least_strength) continue;
        least_strength = strength;
        best = placed->first + i;
    }
    return best;
}
