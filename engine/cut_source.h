/* engine/cut_source.h: a source that ends early, between two batches. A pass that is interrupted
 * ends there, so that a further one can read just the same flows. */
#ifndef LP_ENGINE_CUT_SOURCE_H
#define LP_ENGINE_CUT_SOURCE_H
#include "mfir/schema/source.h"

#define LP_ALL_FLOWS UINT64_MAX

/* Takes ownership of `whole`, and ends once it has given `flows` of it. */
lp_source *lp_cut_source(lp_source *whole, uint64_t flows);
/* Makes such a source end before its next batch. Returns the flows that it has given. */
uint64_t lp_cut_here(lp_source *cut);
#endif
