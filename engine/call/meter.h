/* engine/call/meter.h: from counts of what is done to passes, shares and the time left. */
#ifndef LP_ENGINE_CALL_METER_H
#define LP_ENGINE_CALL_METER_H
#include "longpole/call.h"
#include "mfir/container/watch.h"

/* Before any work when zeroed. */
typedef struct {
    lp_progress progress;
    char phase[48], unit[24];
    uint64_t longest_pass; /* Of all that repeated, so far. */
    uint64_t expected;     /* Of the pass in hand, if an earlier one has shown it; or 0. */
    double first_seconds, first_share; /* When a share of this pass was first known. */
} lp_meter;

typedef struct {
    lp_work_done step;
    bool repeats;   /* Every pass that says so covers the same instructions. */
    double share;   /* What is done, for a step without a total; negative if that is unknown too. */
    double seconds; /* Now, on any clock. */
} lp_meter_sample;

/* Brings `progress` up to date. A count that falls begins another pass. */
void lp_meter_take(lp_meter *meter, lp_meter_sample sample);
/* The next sample begins a phase, even if that has the name of the last. */
void lp_meter_end_phase(lp_meter *meter);
#endif
