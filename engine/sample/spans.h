/* engine/sample/spans.h: cutting several spans out of a trace, as a guest does for itself. */
#ifndef LP_ENGINE_SAMPLE_SPANS_H
#define LP_ENGINE_SAMPLE_SPANS_H
#include "sim/guest/guest.h"

/* Takes ownership of `whole`, and leaves out any warm-up of its own. The spans ascend, overlap
 * nowhere, and must outlive the result. */
lp_source *lp_spans_source(lp_source *whole, const lp_span *spans, size_t count);
#endif
