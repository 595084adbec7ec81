/* engine/sample/estimate.h: answers about a whole run, from one pass over a sample of it. */
#ifndef LP_ENGINE_SAMPLE_ESTIMATE_H
#define LP_ENGINE_SAMPLE_ESTIMATE_H
#include "engine/answers.h"
#include "engine/sample/sample.h"

/* Empty when zeroed. */
typedef struct {
    lp_sample sample;
    lp_span *spans;
    lp_graph_part *parts;
    char *checkpoints;
    uint64_t instructions_read; /* By a pass, with the warm-ups. */
    lp_names warnings;
} lp_estimate;

/* Makes every pass over `workload` with `options` cover only the sample in `folder`. `warmup` is
 * NULL for the sample's own. The estimate must outlive those passes; release it even after a
 * failure. */
lp_status lp_estimate_begin(lp_estimate *estimate, const char *folder, const uint64_t *warmup,
                            lp_workload *workload, lp_graph_options *options, lp_error *err);
/* Checks that a pass met every region, and adds what the sample knows to its answers. */
lp_status lp_estimate_complete(const lp_estimate *estimate, lp_answers *answers, lp_error *err);
void lp_estimate_release(lp_estimate *estimate);

/* Half the width of the 95% confidence interval of sum(above) / sum(below), as a share of it, for
 * `count` equal regions that make up `share` of the run. `below` is NULL for the mean of `above`.
 */
double lp_ratio_margin(const uint64_t *above, const uint64_t *below, size_t count, double share);
#endif
