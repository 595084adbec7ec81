/* costs/bits.h: the small arithmetic that hardware tables are made of. */
#ifndef LP_COSTS_BITS_H
#define LP_COSTS_BITS_H
#include "base/hash.h"
#include <stdbool.h>
#include <stdint.h>

/* Both take 0 as 1. */
static inline unsigned lp_floor_log2(uint64_t number)
{
    return 63 - (unsigned)__builtin_clzll(number | 1);
}

static inline uint64_t lp_floor_power_of_two(uint64_t number)
{
    return (uint64_t)1 << lp_floor_log2(number);
}

/* One step of a saturating counter. */
static inline int lp_saturate(int counter, bool up, int min, int max)
{
    return counter + (up & (counter < max)) - (!up & (counter > min));
}
#endif
