/* engine/study/knee.h: reading a decision from a curve of speedup against one parameter.
 * `amounts` rise or fall steadily. Each function returns an index, or LP_NO_KNEE. */
#ifndef LP_ENGINE_STUDY_KNEE_H
#define LP_ENGINE_STUDY_KNEE_H
#include <stddef.h>
#include <stdint.h>

#define LP_NO_KNEE SIZE_MAX

/* The point furthest above the straight line between the curve's ends, as in Kneedle (Satopää and
 * others, 2011), of those within 10% of the best speed and in the top quarter of the curve. There
 * is none unless it is more than `tie` above that line. */
size_t lp_knee(const double *amounts, const double *speedups, size_t count, double tie);

/* The point with the least amount whose speedup is within `tie` of the best. */
size_t lp_least_enough(const double *amounts, const double *speedups, size_t count, double tie);

/* Where growth stops returning 1% of speed for each 1% of cost, which is where speed over cost is
 * highest. There is none when the costs are NaN. */
size_t lp_last_worthwhile(const double *costs, const double *speedups, size_t count);

/* The slope of log speedup against log amount, by least squares; NaN without two usable points. */
double lp_elasticity(const double *amounts, const double *speedups, size_t count);
#endif
