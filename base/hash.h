/* base/hash.h: scrambling a 64-bit key. */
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
#endif
