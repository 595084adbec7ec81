/* engine/sample/margins.h: how far the answers from a sample may be off. */
#ifndef LP_ENGINE_SAMPLE_MARGINS_H
#define LP_ENGINE_SAMPLE_MARGINS_H
#include "engine/answers.h"

/* Gives each answer of a pass over all the windows of a sample its margins. */
void lp_add_margins(lp_answers *answers);

/* Marks the parts that open a stretch (graph/stretches.h). There is a part for each window. */
void lp_cut_stretches(const lp_source_facts *facts, lp_graph_part *parts);
/* Only the baseline's path has margins. They are half a 95% interval, in cycles. */
bool lp_has_path_margins(const lp_answers *answers, const lp_answer *answer);
double lp_kind_margin(const lp_answers *answers, const lp_answer *answer,
                      lp_edge_kind kind); /* NaN without any. */
/* Of `count` sums over static instructions; `sum_of` says which each is in. The caller frees them.
 */
double *lp_place_margins(const lp_answers *answers, const uint32_t *sum_of, size_t count);

/* Half the width of the 95% confidence interval of a sum, from how far each of its terms, in the
 * order of the run, is from what the others suggest. They cover `share` of the run. */
double lp_margin_of(const double *residuals, size_t count, double share);
#endif
