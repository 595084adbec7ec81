/* graph/kernel/vector_scalar.h: vector.h, one lane wide. */
#ifndef LP_GRAPH_KERNEL_VECTOR_SCALAR_H
#define LP_GRAPH_KERNEL_VECTOR_SCALAR_H

/* Only the lowest bit counts, so that ~ works. */
typedef uint32_t mask;

INLINE mask greater(vec a, vec b)
{
    return (int32_t)a > (int32_t)b;
}
INLINE mask equal(vec a, vec b)
{
    return a == b;
}
INLINE mask overlap(vec a, vec b)
{
    return (a & b) != 0;
}
INLINE vec larger(vec a, vec b)
{
    return a > b ? a : b;
}
INLINE vec smaller(vec a, vec b)
{
    return a < b ? a : b;
}
INLINE vec pick(mask lanes, vec a, vec b)
{
    return lanes & 1 ? a : b;
}
INLINE uint32_t bits_of(mask lanes)
{
    return lanes & 1;
}
INLINE mask mask_of(uint32_t bits)
{
    return bits & 1;
}
INLINE vec gather(const uint32_t *words, vec at)
{
    return words[at];
}
INLINE void gather_four(const uint32_t *words, vec at, vec out[4])
{
    for (int i = 0; i < 4; i++) out[i] = words[(size_t)at + i];
}
#endif
