/* graph/kernel/vector_avx2.h: vector.h for AVX2. */
#ifndef LP_GRAPH_KERNEL_VECTOR_AVX2_H
#define LP_GRAPH_KERNEL_VECTOR_AVX2_H
#include <immintrin.h>

typedef vec mask;

INLINE mask greater(vec a, vec b)
{
    return (mask)_mm256_cmpgt_epi32((__m256i)a, (__m256i)b);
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
    return (vec)_mm256_max_epu32((__m256i)a, (__m256i)b);
}
INLINE vec smaller(vec a, vec b)
{
    return (vec)_mm256_min_epu32((__m256i)a, (__m256i)b);
}
INLINE vec pick(mask lanes, vec a, vec b)
{
    return (vec)_mm256_blendv_ps((__m256)b, (__m256)a, (__m256)lanes);
}
INLINE uint32_t bits_of(mask lanes)
{
    return (uint32_t)_mm256_movemask_ps((__m256)lanes);
}
INLINE mask mask_of(uint32_t bits)
{
    return overlap(splat(bits), (vec){1, 2, 4, 8, 16, 32, 64, 128});
}
INLINE vec gather(const uint32_t *words, vec at)
{
    return (vec)_mm256_i32gather_epi32((const int *)words, (__m256i)at, sizeof *words);
}

/* Neighbouring lanes share one 64-bit move. */
INLINE uint32_t extract(vec vector, int lane)
{
    return (uint32_t)((uint64_t)((__m256i)vector)[lane / 2] >> (lane % 2 * 32));
}

/* One plain load for each lane, then a transposition. The next booking waits for this, so the
 * indices come out of the register: a trip through memory is slower on Zen 3. */
INLINE void gather_four(const uint32_t *words, vec at, vec out[4])
{
    __m256i rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        rows[i] = _mm256_loadu2_m128i((const __m128i_u *)(words + extract(at, i + 4)),
                                      (const __m128i_u *)(words + extract(at, i)));
    __m256i low01 = _mm256_unpacklo_epi32(rows[0], rows[1]);
    __m256i low23 = _mm256_unpacklo_epi32(rows[2], rows[3]);
    __m256i high01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
    __m256i high23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
    out[0] = (vec)_mm256_unpacklo_epi64(low01, low23);
    out[1] = (vec)_mm256_unpackhi_epi64(low01, low23);
    out[2] = (vec)_mm256_unpacklo_epi64(high01, high23);
    out[3] = (vec)_mm256_unpackhi_epi64(high01, high23);
}
#endif
