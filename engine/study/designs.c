#include "engine/study/designs.h"
#include <gsl/gsl_qrng.h>
#include <gsl/gsl_randist.h>

/* `position` is at least 0, and below 1. */
static uint16_t value_at(const lp_axis *axis, double position)
{
    return (uint16_t)(position * (double)axis->values.count);
}

lp_point *lp_latin_hypercube(const lp_sweep *sweep, size_t count, uint32_t seed)
{
    lp_point *points = LP_NEW_ARRAY(lp_point, count);
    size_t *strata = LP_NEW_ARRAY(size_t, count);
    for (size_t i = 0; i < count; i++) strata[i] = i;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed);
    for (size_t a = 0; count && a < sweep->axes.count; a++) {
        gsl_ran_shuffle(random, strata, count, sizeof *strata);
        for (size_t i = 0; i < count; i++)
            points[i].at[a] =
                value_at(&sweep->axes.items[a],
                         ((double)strata[i] + gsl_rng_uniform(random)) / (double)count);
    }
    gsl_rng_free(random);
    free(strata);
    return points;
}

lp_point *lp_sobol_design(const lp_sweep *sweep, size_t count)
{
    size_t dimensions = sweep->axes.count;
    if (dimensions > gsl_qrng_sobol->max_dimension) return lp_latin_hypercube(sweep, count, 1);
    lp_point *points = LP_NEW_ARRAY(lp_point, count);
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)dimensions);
    /* GSL leaves out the sequence's first point, the origin, without which it is not balanced. */
    for (size_t i = 1; i < count; i++) {
        double position[LP_MAX_AXES];
        gsl_qrng_get(sequence, position);
        for (size_t a = 0; a < dimensions; a++)
            points[i].at[a] = value_at(&sweep->axes.items[a], position[a]);
    }
    gsl_qrng_free(sequence);
    return points;
}
