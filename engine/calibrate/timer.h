/* engine/calibrate/timer.h: times code in cycles, on a computer that others use too.
 *
 * Another tenant on the core's second thread slows whatever is bound by width, and may stay for
 * longer than any number of repetitions. So a loop of nops is timed before and after each run, and
 * a run counts only if both went at full speed. A chain of dependent adds beside them gives the
 * length of a cycle. It needs no library, so that the benchmarks can build it into the programs
 * they time. */
#ifndef LP_ENGINE_CALIBRATE_TIMER_H
#define LP_ENGINE_CALIBRATE_TIMER_H
#include <stdbool.h>

typedef struct {
    double cycle_seconds;
    double speed; /* Nops a cycle. */
} lp_gauge;

typedef struct {
    double cycles;
    lp_gauge gauge;
    bool quiet; /* If not, no run was, and this is the one with the fastest nops. */
} lp_timing;

typedef struct {
    double full_speed; /* The best so far. Start it at the least that the core is known to reach. */
} lp_timer;

typedef struct {
    void (*prepare)(void *context); /* Before each run, and not timed. May be NULL. */
    void (*run)(void *context);
    void *context;
    unsigned runs;           /* How many quiet ones are wanted, up to LP_MAX_TIMED_RUNS. */
    double patience_seconds; /* How long to wait for them. */
} lp_timed_work;

enum { LP_MAX_TIMED_RUNS = 255 };

lp_gauge lp_read_gauge(void); /* Takes a few microseconds. */
/* The gauge for the time between two readings. Its speed is 0 if the clock changed in between. */
lp_gauge lp_gauge_between(lp_gauge before, lp_gauge after);
bool lp_timer_is_quiet(const lp_timer *timer, double speed);
/* Sleeps until the core is quiet, or until lp_wall_seconds() reaches the deadline. */
void lp_timer_wait(const lp_timer *timer, double deadline);

/* The quiet run that a quarter of the quiet runs beat. */
lp_timing lp_timer_measure(lp_timer *timer, const lp_timed_work *work);
#endif
