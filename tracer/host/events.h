/* tracer/host/events.h: samples and address-space changes from perf_event_open, in time order.
 * It asks only for what a user may have without privilege: the software clock, in user code. */
#ifndef LP_TRACER_HOST_EVENTS_H
#define LP_TRACER_HOST_EVENTS_H
#include "base/error.h"
#include "tracer/host/registers.h"
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct {
    uint64_t rate; /* Samples for each second of CPU time. */
    bool frame_pointers;
    uint64_t stack_bytes; /* Copied with each sample, for DWARF unwinding. */
} lp_sampling;

typedef struct {
    uint64_t start, end, file_offset;
    const char *path;
} lp_host_mapping;

typedef struct {
    bool has_registers;
    uint64_t registers[LP_HOST_REGISTERS]; /* By DWARF number. */
    const uint64_t *chain;                 /* By frame pointer: innermost first. */
    size_t chain_length;
    const unsigned char *stack; /* From the stack pointer upwards. */
    size_t stack_bytes;
} lp_host_sample;

/* What it points to lasts until the next event is read. */
typedef struct {
    enum {
        LP_HOST_OTHER,
        LP_HOST_SAMPLE,
        LP_HOST_MAP,
        LP_HOST_EXEC,
        LP_HOST_FORK,
        LP_HOST_EXIT,
        LP_HOST_LOST
    } type;
    double seconds; /* On the clock of lp_wall_seconds(). */
    pid_t pid, tid;
    union {
        lp_host_sample sample;
        lp_host_mapping mapping;
        pid_t parent; /* Equal to `pid` for a new thread. */
        uint64_t lost;
    };
} lp_host_event;

typedef struct lp_host_events lp_host_events;

/* Follows the threads, and all threads and processes that they start. With `from_exec`, sampling
 * begins at their next exec. On success the caller owns *out. */
lp_status lp_host_events_open(const lp_sampling *sampling, const pid_t *threads, size_t count,
                              bool from_exec, lp_host_events **out, lp_error *err);
void lp_host_events_close(lp_host_events *events); /* Accepts NULL. */

/* Waits a short while for events. Returns false once every followed thread has ended. */
bool lp_host_events_wait(lp_host_events *events);
/* The oldest event from before the last wait ended, or false. */
bool lp_host_events_next(lp_host_events *events, lp_host_event *event);
#endif
