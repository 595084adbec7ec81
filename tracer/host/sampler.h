/* tracer/host/sampler.h: profiling a command or a running process, under the watchdog.
 * Several threads may each run one. */
#ifndef LP_TRACER_HOST_SAMPLER_H
#define LP_TRACER_HOST_SAMPLER_H
#include "tracer/host/events.h"
#include "tracer/host/watchdog.h"
#include <stdatomic.h>

/* The rate is prime, so that it keeps step with no periodic work. */
#define LP_DEFAULT_RATE 199
#define LP_DEFAULT_STACK_BYTES 32768
#define LP_DEFAULT_THRESHOLD 0.9
#define LP_DEFAULT_WATCH_SECONDS 5

typedef struct {
    /* What to profile: a command, or else a process, or else everything in the cgroup. */
    char *const *argv;
    pid_t pid;
    const char *cgroup; /* A command is started inside it. May be NULL. */
    int output, errors; /* Descriptors for the command's standard streams; 0 for ours. */

    lp_sampling sampling;
    bool without_inlined; /* Spares reading the debug information. */
    /* 0 until the target ends. A command is then sent SIGTERM; but without `stop`, one that is
     * writing a file runs on to its end, unsampled. */
    double duration_seconds;
    bool stop;
    void (*on_notice)(void *context, const char *text); /* Of its fate. May be NULL. */
    /* Holds a signal's number once we are to stop, which a command is then sent. May be NULL. */
    const atomic_int *interrupt;

    lp_watch watch;
    /* On an alarm, in this order; each may be 0. */
    void (*on_alarm)(void *context, const lp_alarm *alarm);
    void *context;
    int signal; /* Sent to the stuck process. */
    /* Run by sh, with LONGPOLE_PID, LONGPOLE_ALARM and LONGPOLE_FUNCTION set. */
    const char *action;
} lp_profile_request;

/* An interruption is a success, with the profile so far. On success the caller owns *out. */
lp_status lp_profile_run(const lp_profile_request *request, lp_profile **out, lp_error *err);
#endif
