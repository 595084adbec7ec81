/* engine/characterize/formulas.h: the back-of-the-envelope models that a simulated figure should be
 * checked against. Each ignores overlap, which is what the graph adds. */
#ifndef LP_ENGINE_CHARACTERIZE_FORMULAS_H
#define LP_ENGINE_CHARACTERIZE_FORMULAS_H
#include <math.h>

/* Average memory access time. `miss_cycles` may itself be the next level's average. */
static inline double lp_amat(double hit_cycles, double miss_rate, double miss_cycles)
{
    return hit_cycles + miss_rate * miss_cycles;
}

/* What mispredictions add to the cycles per instruction. */
static inline double lp_branch_cpi(double branch_share, double miss_rate, double penalty_cycles)
{
    return branch_share * miss_rate * penalty_cycles;
}

/* Little's law: how many are inside, on average, when each stays this long. */
static inline double lp_occupancy(double arrivals_per_cycle, double residence_cycles)
{
    return arrivals_per_cycle * residence_cycles;
}

/* Rates are in billions of operations a second, and bandwidth in GB/s. */
typedef struct {
    double peak, bandwidth;
    double ridge;     /* The intensity from which the peak is the lower ceiling. */
    double intensity; /* Operations for each byte moved; infinite when none was. */
    double ceiling, achieved;
} lp_roofline;

static inline lp_roofline lp_roofline_of(double peak, double bandwidth, double operations,
                                         double bytes, double nanoseconds)
{
    double intensity = bytes > 0 ? operations / bytes : INFINITY;
    return (lp_roofline){.peak = peak,
                         .bandwidth = bandwidth,
                         .ridge = peak / bandwidth,
                         .intensity = intensity,
                         .ceiling = fmin(peak, intensity * bandwidth),
                         .achieved = operations / nanoseconds};
}
#endif
