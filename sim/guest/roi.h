/* sim/guest/roi.h: the region of interest: which of a guest's instructions are fast-forwarded,
 * which warm up and which are measured. */
#ifndef LP_SIM_GUEST_ROI_H
#define LP_SIM_GUEST_ROI_H
#include "sim/guest/gate.h"
#include "sim/guest/linux/kernel.h"

typedef enum {
    LP_ROI_OUTSIDE, /* Another thread, or code that the gate does not admit. */
    LP_ROI_SKIP,
    LP_ROI_GAP, /* Before a span. */
    LP_ROI_WARMUP,
    LP_ROI_MEASURE,
    LP_ROI_END
} lp_roi_mode_kind;

/* What the current thread's next instructions are for. */
typedef struct {
    lp_roi_mode_kind kind;
    uint64_t limit;
} lp_roi_mode;

#define LP_ANY_THREAD UINT32_MAX

/* All that a checkpoint keeps. */
typedef struct {
    uint32_t thread; /* The measured one, or LP_ANY_THREAD until it is known. */
    bool started;
    uint8_t after_call; /* For the gate, in a checkpoint of version 1. */
    uint64_t skipped;
    uint64_t position; /* Instructions that the gate has admitted. */
} lp_roi_state;

typedef struct {
    const lp_region *region;
    bool every_thread;
    lp_gate gate;
    const lp_span *spans;
    size_t span_count, span;
    lp_span whole; /* The span of a region that is in one piece. */
    lp_roi_state state;
    uint64_t measured;
} lp_roi;

/* It points into itself, so it is not copied. */
void lp_roi_open(lp_roi *roi, const lp_region *region, const lp_guest_options *options);
void lp_roi_close(lp_roi *roi);

/* Moves on to the first span that has not ended. False when all have. */
bool lp_roi_find_span(lp_roi *roi);
/* Ask again when the limit is reached, after any stop of the engine, and after each run while the
 * gate can close. */
lp_roi_mode lp_roi_mode_now(lp_roi *roi, const lp_linux *kernel);
/* The position at which the warm-up of the span in hand begins. */
uint64_t lp_roi_span_begin(const lp_roi *roi);

/* Why the program ended with nothing measured. */
lp_status lp_roi_explain_nothing(const lp_roi *roi, const lp_linux *kernel, lp_error *err);

static inline bool lp_roi_takes_all(const lp_roi *roi)
{
    return roi->every_thread && !lp_gate_can_close(&roi->gate);
}

static inline void lp_roi_count(lp_roi *roi, lp_roi_mode_kind kind, uint64_t instructions)
{
    if (kind == LP_ROI_SKIP) roi->state.skipped += instructions;
    if (kind >= LP_ROI_GAP) roi->state.position += instructions;
    if (kind == LP_ROI_MEASURE) roi->measured += instructions;
}
#endif
