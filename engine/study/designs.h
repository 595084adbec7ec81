/* engine/study/designs.h: points spread evenly over a space that is too large to visit whole. */
#ifndef LP_ENGINE_STUDY_DESIGNS_H
#define LP_ENGINE_STUDY_DESIGNS_H
#include "scenarios/sweep.h"

/* Each returns `count` points, which the caller frees. In a small space some are equal. */

/* Each of the `count` equal strata of each axis holds exactly one point. */
lp_point *lp_latin_hypercube(const lp_sweep *sweep, size_t count, uint32_t seed);
/* The start of Sobol's sequence. With more axes than it has dimensions, a Latin hypercube. */
lp_point *lp_sobol_design(const lp_sweep *sweep, size_t count);
#endif
