/* graph/kernel/vector.h: one 32-bit value for each lane, and one truth value for each lane.
 * Both take C's operators. All that differs between instruction sets is here.
 * Comparisons are signed: times stay below 2^31. */
#ifndef LP_GRAPH_KERNEL_VECTOR_H
#define LP_GRAPH_KERNEL_VECTOR_H
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline, unused))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#if LP_WIDTH == 1
typedef uint32_t vec;
#else
typedef uint32_t vec __attribute__((vector_size(4 * LP_WIDTH), may_alias));
#endif

INLINE vec splat(uint32_t value)
{
    return (vec){0} + value;
}

INLINE vec load(const uint32_t *values)
{
    vec vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

INLINE void store(uint32_t *values, vec vector)
{
    memcpy(values, &vector, sizeof vector);
}

/* The lanes of a vector that is in memory. */
INLINE uint32_t *lanes_of(vec *vector)
{
    return (uint32_t *)vector;
}

/* Each header defines `mask`, and:
 *   greater(a, b), equal(a, b), overlap(a, b)   comparisons; overlap is (a & b) != 0
 *   larger(a, b), smaller(a, b), pick(m, a, b)  lane-wise maximum, minimum and m ? a : b
 *   bits_of(m), mask_of(bits)                   a mask as a set of lanes, and back
 *   gather(words, at)                           words[at]
 *   gather_four(words, at, out)                 out[i] = words[at + i] */
#if LP_WIDTH == 16
#include "graph/kernel/vector_avx512.h"
#elif LP_WIDTH == 8
#include "graph/kernel/vector_avx2.h"
#elif LP_WIDTH == 4
#include "graph/kernel/vector_neon.h"
#else
#include "graph/kernel/vector_scalar.h"
#endif

INLINE bool any(mask lanes)
{
    return bits_of(lanes) != 0;
}

INLINE vec only(mask lanes, vec vector)
{
    return pick(lanes, vector, splat(0));
}

INLINE mask is_on(vec setting)
{
    return greater(splat(0), setting);
}

/* a - b, but not below 0. */
INLINE vec excess(vec a, vec b)
{
    return larger(a, b) - b;
}

INLINE vec lane_numbers(void)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

/* words[at] = values, and sums[at] += added. Scatter instructions are no faster than plain stores.
 */
INLINE void scatter(uint32_t *words, uint32_t *sums, vec at, vec values, vec added)
{
#if LP_WIDTH > 1
    /* Loading a lane from memory is cheaper than extracting it from a register. */
    __asm__("" : "+m"(at), "+m"(values), "+m"(added));
#endif
#pragma GCC unroll 16
    for (int lane = 0; lane < LP_WIDTH; lane++) {
        uint32_t index = lanes_of(&at)[lane];
        words[index] = lanes_of(&values)[lane];
        sums[index] += lanes_of(&added)[lane];
    }
}
#endif
