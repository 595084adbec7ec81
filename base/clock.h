/* base/clock.h: time, for progress, time limits and benchmarks. No result may depend on it. */
#ifndef LP_BASE_CLOCK_H
#define LP_BASE_CLOCK_H
#include <time.h>

/* Since an arbitrary start. It never goes back. */
static inline double lp_wall_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
#endif
