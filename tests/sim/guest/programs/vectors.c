/* Uses the corners of x86-64-v3: FMA, gathers, masked stores, BMI, x87, rounding modes, strings. */
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <x86intrin.h>

static int table[64];
static __thread double totals[4];
static char text[300], copy[300];

static void use_vectors(uint64_t random)
{
    __m256i indices = _mm256_and_si256(_mm256_set1_epi64x((long)random), _mm256_set1_epi32(63));
    __m256i gathered = _mm256_i32gather_epi32(table, indices, 4);
    _mm256_maskstore_epi32(table + random % 56, _mm256_slli_epi32(indices, 28),
                           _mm256_add_epi32(gathered, indices));
    __m256d values = _mm256_cvtepi32_pd(_mm256_castsi256_si128(gathered));
    _mm256_storeu_pd(totals, _mm256_fmadd_pd(_mm256_loadu_pd(totals), _mm256_set1_pd(0.9), values));
}

static void use_strings(uint64_t random)
{
    char *to = copy + 200, *from = text + 250;
    size_t count = random % 200;
    text[random % sizeof text] = (char)('a' + random % 26);
    __asm__ volatile("std; rep movsb; cld" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
}

/* As old ways of identifying a CPU do, with the alignment-check and CPUID flags. */
static uint64_t toggled_flags(void)
{
    uint64_t before = __readeflags();
    __writeeflags(before ^ 0x240000);
    uint64_t after = __readeflags();
    __writeeflags(before);
    return (before ^ after) & 0x240000;
}

int main(void)
{
    uint64_t random = 1, bits = toggled_flags();
    long double wide = 1;
    double rounded = 0;
    for (int i = 0; i < 2000; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        if (random >> 63) use_vectors(random >> 8);
        if (random >> 62 & 1) wide = sqrtl(wide + i) / 3;
        if (random >> 61 & 1) use_strings(random >> 8);
        if (random >> 60 & 1) fesetround(i % 2 ? FE_UPWARD : FE_DOWNWARD);
        rounded += 1.0 / (i + 3);
        bits += _pext_u64(random, bits) + _pdep_u32(i, random) + _bzhi_u64(random, i % 70);
    }
    for (size_t i = 0; i < sizeof copy; i++) bits = bits * 31 + copy[i];
    printf("%a %a %La %a %lx\n", totals[0], totals[3], wide, rounded, bits);
    return 0;
}
