/* graph/kernel/vector_neon.h: vector.h for NEON. */
#ifndef LP_GRAPH_KERNEL_VECTOR_NEON_H
#define LP_GRAPH_KERNEL_VECTOR_NEON_H
#include <arm_neon.h>

typedef vec mask;

INLINE mask greater(vec a, vec b)
{
    return (mask)vcgtq_s32((int32x4_t)a, (int32x4_t)b);
}
INLINE mask equal(vec a, vec b)
{
    return (mask)(a == b);
}
INLINE mask overlap(vec a, vec b)
{
    return (mask)((a & b) != 0);
}
INLINE vec larger(vec a, vec b)
{
    return (vec)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}
INLINE vec smaller(vec a, vec b)
{
    return (vec)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}
INLINE vec pick(mask lanes, vec a, vec b)
{
    return (lanes & a) | (~lanes & b);
}
INLINE uint32_t bits_of(mask lanes)
{
    return vaddvq_u32((uint32x4_t)(lanes & (vec){1, 2, 4, 8}));
}
INLINE mask mask_of(uint32_t bits)
{
    return overlap(splat(bits), (vec){1, 2, 4, 8});
}
INLINE vec gather(const uint32_t *words, vec at)
{
    return (vec){words[at[0]], words[at[1]], words[at[2]], words[at[3]]};
}
INLINE void gather_four(const uint32_t *words, vec at, vec out[4])
{
    for (int i = 0; i < 4; i++) out[i] = gather(words + i, at);
}
#endif
