/* sim/guest/course.h: a guest's way through its region: which instructions are passed over at full
 * speed, which warm up and which are measured. */
#ifndef LP_SIM_GUEST_COURSE_H
#define LP_SIM_GUEST_COURSE_H
#include "sim/guest/gate.h"
#include "sim/guest/linux/kernel.h"

typedef enum {
    LP_LEG_OUTSIDE, /* Another thread, or code that the gate does not admit. */
    LP_LEG_SKIP,
    LP_LEG_GAP, /* Before a span. */
    LP_LEG_WARMUP,
    LP_LEG_MEASURE,
    LP_LEG_END
} lp_leg_kind;

/* What the current thread's next instructions are for. */
typedef struct {
    lp_leg_kind kind;
    uint64_t limit;
} lp_leg;

#define LP_ANY_THREAD UINT32_MAX

/* All that a checkpoint keeps. */
typedef struct {
    uint32_t thread; /* The measured one, or LP_ANY_THREAD until it is known. */
    bool started;
    uint8_t after_call; /* For the gate, in a checkpoint of version 1. */
    uint64_t skipped;
    uint64_t position; /* Instructions that the gate has admitted. */
} lp_course_state;

typedef struct {
    const lp_region *region;
    lp_gate gate;
    const lp_span *spans;
    size_t span_count, span;
    lp_span whole; /* The span of a region that is in one piece. */
    lp_course_state state;
    uint64_t measured;
} lp_course;

/* The course points into itself, so it is not copied. */
void lp_course_open(lp_course *course, const lp_region *region, const lp_guest_options *options);
void lp_course_close(lp_course *course);

/* Moves on to the first span that has not ended. False when all have. */
bool lp_course_find_span(lp_course *course);
/* Ask again when the limit is reached, after any stop of the engine, and after each run while the
 * gate can close. */
lp_leg lp_course_leg(lp_course *course, const lp_linux *kernel);
/* The position at which the warm-up of the span in hand begins. */
uint64_t lp_course_span_begin(const lp_course *course);

/* Why the program ended with nothing measured. */
lp_status lp_course_explain_nothing(const lp_course *course, const lp_linux *kernel, lp_error *err);

static inline void lp_course_count(lp_course *course, lp_leg_kind kind, uint64_t instructions)
{
    if (kind == LP_LEG_SKIP) course->state.skipped += instructions;
    if (kind >= LP_LEG_GAP) course->state.position += instructions;
    if (kind == LP_LEG_MEASURE) course->measured += instructions;
}
#endif
