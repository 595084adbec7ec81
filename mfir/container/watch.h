/* mfir/container/watch.h: how long work on an input tells of its progress, and is told to stop. */
#ifndef LP_MFIR_CONTAINER_WATCH_H
#define LP_MFIR_CONTAINER_WATCH_H
#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>

/* The phase of a pass from the front of an input to its back, which may be part of other work. */
#define LP_READING "reading"

typedef struct {
    const char *phase; /* NULL only asks whether to go on. */
    const char *unit;
    uint64_t done, total; /* The total is 0 when it is unknown. */
} lp_work_done;

typedef struct {
    bool (*goes_on)(void *context, lp_work_done step); /* Any thread may call it. */
    void *context;
} lp_input_watch;

/* Fails with LP_INTERRUPTED when the work is to stop. `watch` may be NULL. */
static inline lp_status lp_watch_report(const lp_input_watch *watch, lp_work_done step,
                                        lp_error *err)
{
    return !watch || watch->goes_on(watch->context, step)
               ? LP_OK
               : lp_fail(err, LP_INTERRUPTED, "interrupted");
}
#endif
