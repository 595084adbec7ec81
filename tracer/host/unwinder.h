/* tracer/host/unwinder.h: from a sample to a stack of names. It follows what each process maps. */
#ifndef LP_TRACER_HOST_UNWINDER_H
#define LP_TRACER_HOST_UNWINDER_H
#include "tracer/host/events.h"
#include "tracer/host/profile.h"

typedef struct {
    const char *names[LP_MAX_STACK_DEPTH]; /* Outermost first. They last as long as the unwinder. */
    size_t depth;                          /* At least 1. */
    bool complete;                         /* It reaches the start of the thread. */
    bool at_spin_hint;
} lp_named_stack;

typedef struct lp_unwinder lp_unwinder;

lp_unwinder *lp_unwinder_new(bool with_inlined);
void lp_unwinder_free(lp_unwinder *unwinder);
/* Reads the mappings of a process that was running before its events began. */
void lp_unwinder_adopt(lp_unwinder *unwinder, pid_t pid);
/* Give it every event, in order. */
void lp_unwinder_track(lp_unwinder *unwinder, const lp_host_event *event);
void lp_unwinder_stack(lp_unwinder *unwinder, const lp_host_event *event, lp_named_stack *stack);
#endif
