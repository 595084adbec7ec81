/* graph/kernel/vector_avx512.h: vector.h for AVX-512. */
#ifndef LP_GRAPH_KERNEL_VECTOR_AVX512_H
#define LP_GRAPH_KERNEL_VECTOR_AVX512_H
#include <immintrin.h>

typedef __mmask16 mask;

INLINE mask greater(vec a, vec b)
{
    return _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b);
}
INLINE mask equal(vec a, vec b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}
INLINE mask overlap(vec a, vec b)
{
    return _mm512_test_epi32_mask((__m512i)a, (__m512i)b);
}
INLINE vec larger(vec a, vec b)
{
    return (vec)_mm512_max_epu32((__m512i)a, (__m512i)b);
}
INLINE vec smaller(vec a, vec b)
{
    return (vec)_mm512_min_epu32((__m512i)a, (__m512i)b);
}
INLINE vec pick(mask lanes, vec a, vec b)
{
    return (vec)_mm512_mask_blend_epi32(lanes, (__m512i)b, (__m512i)a);
}
INLINE uint32_t bits_of(mask lanes)
{
    return lanes;
}
INLINE mask mask_of(uint32_t bits)
{
    return (mask)bits;
}
INLINE vec gather(const uint32_t *words, vec at)
{
    return (vec)_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), (mask)-1, (__m512i)at, words,
                                            4);
}

INLINE __m256i load_two_lanes(const uint32_t *words, const uint32_t *at)
{
    return _mm256_loadu2_m128i((const __m128i_u *)(words + at[4]),
                               (const __m128i_u *)(words + at[0]));
}

/* One plain load for each lane, then a transposition. */
INLINE void gather_four(const uint32_t *words, vec at, vec out[4])
{
    __asm__("" : "+m"(at));
    __m512i rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        rows[i] =
            _mm512_inserti64x4(_mm512_castsi256_si512(load_two_lanes(words, lanes_of(&at) + i)),
                               load_two_lanes(words, lanes_of(&at) + i + 8), 1);
    __m512i low01 = _mm512_unpacklo_epi32(rows[0], rows[1]);
    __m512i low23 = _mm512_unpacklo_epi32(rows[2], rows[3]);
    __m512i high01 = _mm512_unpackhi_epi32(rows[0], rows[1]);
    __m512i high23 = _mm512_unpackhi_epi32(rows[2], rows[3]);
    out[0] = (vec)_mm512_unpacklo_epi64(low01, low23);
    out[1] = (vec)_mm512_unpackhi_epi64(low01, low23);
    out[2] = (vec)_mm512_unpacklo_epi64(high01, high23);
    out[3] = (vec)_mm512_unpackhi_epi64(high01, high23);
}
#endif
