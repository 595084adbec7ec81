/* engine/correlate/pairing.h: which run of the reference stands for which of ours. */
#ifndef LP_ENGINE_CORRELATE_PAIRING_H
#define LP_ENGINE_CORRELATE_PAIRING_H
#include "engine/correlate/correlate.h"

/* Adds the pairs, with only their runs filled in, and warns of what is left over. */
lp_status lp_pair_runs(const lp_runs *ours, const lp_runs *reference, lp_correlation *correlation,
                       lp_error *err);
#endif
