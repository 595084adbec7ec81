/* engine/campaign/weights.h: how much each trace of a workload counts. */
#ifndef LP_ENGINE_CAMPAIGN_WEIGHTS_H
#define LP_ENGINE_CAMPAIGN_WEIGHTS_H
#include "base/error.h"
#include <stddef.h>

/* `text` is a list of shares, or names a file in `directory` with one at the start of each line, as
 * SimPoint's .weights has; NULL makes them equal. Fills `count` weights. Fails unless there are
 * that many, and they sum to 1 but for rounding. */
lp_status lp_read_weights(const char *directory, const char *text, double *weights, size_t count,
                          lp_error *err);
#endif
