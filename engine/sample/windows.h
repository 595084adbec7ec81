/* engine/sample/windows.h: the windows of one execution, each after its warm state, in a temporary
 * file that every pass can read. A short run is there whole, a thread after another. */
#ifndef LP_ENGINE_SAMPLE_WINDOWS_H
#define LP_ENGINE_SAMPLE_WINDOWS_H
#include "sim/sample/segments.h"
#include <stdatomic.h>

typedef struct {
    lp_segment_file file; /* Flows, and huge pages. */
    lp_source_facts facts;
    lp_code *code;
    lp_source *trace;     /* Owns the code, if it is not NULL. */
    bool can_be_repeated; /* Another pass would meet the same flows. */
    atomic_uint references;
} lp_windows;

/* Empty, with code of its own unless it takes `trace`, which it does even if it fails. */
lp_status lp_windows_new(lp_source *trace, lp_windows **out, lp_error *err);
void lp_windows_release(lp_windows *windows); /* Accepts NULL. They last while a source is open. */

lp_source *lp_windows_open(lp_windows *windows); /* From any thread. */
#endif
