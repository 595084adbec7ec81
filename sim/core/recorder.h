/* sim/core/recorder.h: where a recorded simulation sends its events and its flows. */
#ifndef LP_SIM_CORE_RECORDER_H
#define LP_SIM_CORE_RECORDER_H
#include "longpole/microtracer.h"
#include "mfir/schema/source.h"
#include "mfir/writer.h"

/* What the flows of a cycle-level recording hold, beyond what the simulator was fed. */
enum {
    LP_RECORDED_HOLDS = LP_COLUMN_ACCESS_CYCLES | LP_COLUMN_FETCH_CYCLES | LP_HOLDS_PREDICTIONS
};

/* The functions take the sink's context, and are called from the simulator's thread. */
typedef struct {
    mtrace_sink events;
    lp_status (*add_flows)(void *context, const lp_batch *batch, lp_error *err);
    /* The code table has grown. It comes before anything that names the new part. May be NULL. */
    lp_status (*add_code)(void *context, lp_error *err);
} lp_recorder;

/* Compiles into `writer`. It adds LP_RECORDED_HOLDS to the facts of `source`, of which it uses only
 * those and the code. Both must outlive it. */
lp_recorder *lp_recorder_new(lp_mfir_writer *writer, lp_source *source);
void lp_recorder_free(lp_recorder *recorder); /* One that lp_recorder_new() made, or NULL. */
#endif
