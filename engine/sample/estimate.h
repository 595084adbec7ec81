/* engine/sample/estimate.h: passes over the regions of a folder that `longpole sample` made. */
#ifndef LP_ENGINE_SAMPLE_ESTIMATE_H
#define LP_ENGINE_SAMPLE_ESTIMATE_H
#include "engine/sample/sample.h"
#include "engine/workload.h"

/* Empty when zeroed. */
typedef struct {
    lp_sample sample;
    lp_span *spans;
    lp_source_facts facts; /* Its regions, as windows. */
    char *checkpoints;
    uint64_t instructions_read; /* By a pass, with the warm-ups. */
    lp_names warnings;
} lp_estimate;

/* Makes every pass over `workload` cover only the sample in `folder`. `warmup` is
 * NULL for the sample's own. The estimate must outlive those passes; release it even after a
 * failure. */
lp_status lp_estimate_begin(lp_estimate *estimate, const char *folder, const uint64_t *warmup,
                            lp_workload *workload, lp_error *err);
void lp_estimate_release(lp_estimate *estimate);
#endif
