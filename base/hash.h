/* base/hash.h: scrambling a 64-bit key. Stored formats depend on these very values. */
#ifndef LP_BASE_HASH_H
#define LP_BASE_HASH_H
#include <stdint.h>

/* The finalizer of SplitMix64: every input bit reaches every output bit. */
static inline uint64_t lp_mix(uint64_t key)
{
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return key ^ (key >> 31);
}

/* Fibonacci hashing, which is quicker: only the high bits of the result depend on all the key. */
static inline uint64_t lp_spread(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15;
}

/* The key's place in a table of 2^bits entries. `bits` is 1 or more. */
static inline uint64_t lp_spread_bits(uint64_t key, unsigned bits)
{
    return lp_spread(key) >> (64 - bits);
}

/* Maps the high half of a hash to an index below `count`, without a division. */
static inline uint32_t lp_index_of(uint64_t hash, uint32_t count)
{
    return (uint32_t)((hash >> 32) * count >> 32);
}
#endif
