/* base/clock.h: time, for progress, time limits and benchmarks. No result may depend on it. */
#ifndef LP_BASE_CLOCK_H
#define LP_BASE_CLOCK_H
#include <time.h>

static inline double lp_clock_seconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Since an arbitrary start. It never goes back. */
static inline double lp_wall_seconds(void)
{
    return lp_clock_seconds(CLOCK_MONOTONIC);
}

/* User and system time of all this process's threads. */
static inline double lp_cpu_seconds(void)
{
    return lp_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
}
#endif
