/* engine/sample/captures.h: decides whether the passes over a workload read windows, and keeps
 * those: the first set, and one more for each other predictor. */
#ifndef LP_ENGINE_SAMPLE_CAPTURES_H
#define LP_ENGINE_SAMPLE_CAPTURES_H
#include "engine/sample/windows.h"
#include "engine/spool.h"
#include "engine/workload.h"

struct lp_captures {
    LP_ARRAY(lp_windows *) all;
    bool streams; /* The workload is short and has one thread, so each pass reads it afresh. */
    lp_region region;
    lp_source *pipe; /* One that has been read, and the copy that it owns. */
    const lp_spool *spool;
};

void lp_captures_free(lp_captures *captures); /* Accepts NULL. */

/* Leaves *out NULL where the pass is to read the program or the input itself. */
lp_status lp_open_captured(lp_workload *workload, const lp_machine *machine, bool values,
                           lp_source **out, lp_error *err);
/* Those that have this machine's predictions, or else the first; NULL if there are none. */
lp_windows *lp_captured_for(const lp_captures *captures, const lp_machine *machine);
#endif
