/* engine/sample/margins.h: how far the answers from a sample may be off. */
#ifndef LP_ENGINE_SAMPLE_MARGINS_H
#define LP_ENGINE_SAMPLE_MARGINS_H
#include "engine/answers.h"

/* Gives each answer of a pass over all the windows of a sample its margins. */
void lp_add_margins(lp_answers *answers);

/* Half the width of the 95% confidence interval of a sum, from how far each of its terms, in the
 * order of the run, is from what the others suggest. They cover `share` of the run. */
double lp_margin_of(const double *residuals, size_t count, double share);
#endif
