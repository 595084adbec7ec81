/* tracer/host/watchdog.h: noticing that a process has got stuck, from its samples alone.
 * A rule holds when its samples exceed a share of all those in a sliding window, and are found in
 * every part of that window. One episode raises one alarm, however many rules it meets. */
#ifndef LP_TRACER_HOST_WATCHDOG_H
#define LP_TRACER_HOST_WATCHDOG_H
#include "tracer/host/profile.h"
#include "tracer/host/view.h"

#define LP_BUSY_WAITING "busy-waiting"

typedef struct {
    lp_patterns patterns; /* Each is a rule, met by a stack that passes through it. */
    bool busy_waiting;    /* One more rule. */
    double threshold;     /* 0 to 1 */
    double seconds;
} lp_watch;

typedef struct {
    double at_seconds; /* Never less than that of the sample before. */
    int pid;
    const char *const *stack; /* Outermost first. Each name keeps its address for good. */
    size_t depth;
    bool busy_waiting;
} lp_watched_sample;

typedef struct lp_watchdog lp_watchdog;

/* The patterns must outlive it. */
lp_watchdog *lp_watchdog_new(const lp_watch *watch);
void lp_watchdog_free(lp_watchdog *watchdog); /* Accepts NULL. */
/* Returns true, and fills *alarm, when an episode begins. */
bool lp_watchdog_observe(lp_watchdog *watchdog, const lp_watched_sample *sample, lp_alarm *alarm);
#endif
