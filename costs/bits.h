/* costs/bits.h: the small arithmetic that hardware tables are made of. */
#ifndef LP_COSTS_BITS_H
#define LP_COSTS_BITS_H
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

/* Fibonacci hashing: the high bits of the result depend on all of the key. */
static inline uint64_t lp_spread(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15;
}

/* Maps the high half of a hash to an index below `count`, without a division. */
static inline uint32_t lp_index_of(uint64_t hash, uint32_t count)
{
    return (uint32_t)((hash >> 32) * count >> 32);
}

/* One step of a saturating counter. */
static inline int lp_saturate(int counter, bool up, int min, int max)
{
    return counter + (up & (counter < max)) - (!up & (counter > min));
}
#endif
