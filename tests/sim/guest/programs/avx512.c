/* AVX-512 in each way that the engine must treat apart.
 *   avx512        prints digests of what it computes
 *   avx512 cpuid  prints whether it is told of AVX-512, and the size of the state
 *   avx512 touch LOAD STORE SCATTER  uses fresh pages under these masks */
#include <cpuid.h>
#include <immintrin.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WIDE __attribute__((target("avx512f,avx512bw,avx512vl"), noinline))
enum { LANES = 16, PAGE = 4096, ROUNDS = 3000, CELLS = 1024 };

int32_t table[CELLS];
static uint32_t state = 1;

static uint32_t toss(void)
{
    state = state * 1664525 + 1013904223;
    return state >> 16;
}

/* Its branch is mispredicted, so wrong paths meet the scatter and change the registers. */
WIDE static int shuffle_table(void)
{
    __m512i places = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0),
            sum = places;
    for (int round = 0; round < ROUNDS; round++) {
        __m512i at = _mm512_add_epi32(places, _mm512_set1_epi32(toss() % (CELLS - LANES)));
        sum =
            _mm512_add_epi32(sum, _mm512_mask_i32gather_epi32(at, (__mmask16)toss(), at, table, 4));
        if (toss() & 1) {
            sum = _mm512_rol_epi32(sum, 7);
            _mm512_mask_i32scatter_epi32(table, (__mmask16)toss(), at, sum, 4);
        }
        __asm__("vpaddd table + 64(%%rip), %0, %0" : "+v"(sum) : "m"(table));
    }
    return _mm512_reduce_add_epi32(sum);
}

/* Element i is at table + 3 * i, for the even ones. */
WIDE void gather_even(void)
{
    __m512i at = _mm512_set_epi32(45, 42, 39, 36, 33, 30, 27, 24, 21, 18, 15, 12, 9, 6, 3, 0);
    __asm__ volatile(
        "vmovdqa64 %0, %%zmm27; kmovw %1, %%k3; vpgatherdd (%2, %%zmm27, 4), %%zmm1 %{%%k3%}"
        :
        : "v"(at), "r"(0x5555), "r"(table)
        : "xmm1", "xmm27", "k3", "memory");
}

/* The lanes that the mask leaves out lie in a page that cannot be touched. */
WIDE static int use_end_of_page(void)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    volatile __mmask64 three = 7, none = 0;
    _mm512_mask_storeu_epi8(pages + PAGE - 3, three, _mm512_set1_epi8(5));
    return _mm512_reduce_add_epi32(_mm512_or_si512(_mm512_maskz_loadu_epi8(three, pages + PAGE - 3),
                                                   _mm512_maskz_loadu_epi8(none, pages + PAGE)));
}

WIDE static void spoil(int number)
{
    __asm__ volatile("vpbroadcastd %0, %%zmm2; vpbroadcastd %0, %%zmm30; kmovd %0, %%k5"
                     :
                     : "r"(number)
                     : "xmm2", "xmm30", "k5");
}

WIDE static int keep_across_signal(void)
{
    __m512i kept;
    long call = SYS_kill;
    signal(SIGUSR1, spoil);
    __asm__ volatile("vpbroadcastd %4, %%zmm2; vpbroadcastd %4, %%zmm30; kmovd %4, %%k5; syscall;"
                     "vpaddd %%zmm2, %%zmm30, %0 %{%%k5%}%{z%}"
                     : "=v"(kept), "+a"(call)
                     : "D"(getpid()), "S"(SIGUSR1), "d"(0xf0f3)
                     : "rcx", "r11", "xmm2", "xmm30", "k5", "memory");
    return _mm512_reduce_add_epi32(kept);
}

/* Each round has a page for a load, one for a store, and one for each lane of a scatter. */
WIDE static void touch_pages(__mmask16 load, __mmask16 store, __mmask16 scatter)
{
    enum { TOUCH_ROUNDS = 100, ROUND_BYTES = (LANES + 2) * PAGE, IDLE_STEPS = 1000 };
    char *pages = mmap(NULL, TOUCH_ROUNDS * ROUND_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const __m512i at = _mm512_slli_epi32(
        _mm512_set_epi32(17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2), 12);
    for (int round = 0; round < TOUCH_ROUNDS; round++, pages += ROUND_BYTES) {
        const __m512i loaded = _mm512_maskz_loadu_epi32(load, pages);
        _mm512_mask_storeu_epi32(pages + PAGE, store, loaded);
        _mm512_mask_i32scatter_epi32(pages, scatter, at, loaded, 1);
        for (volatile int step = 0; step < IDLE_STEPS; step++) continue;
    }
}

int main(int argc, char **argv)
{
    if (argc == 5) {
        touch_pages(strtol(argv[2], NULL, 16), strtol(argv[3], NULL, 16),
                    strtol(argv[4], NULL, 16));
        return 0;
    }
    if (argc > 1) {
        unsigned parts, bytes, unused;
        __cpuid_count(0xd, 0, parts, bytes, unused, unused);
        return printf("%d %x %u\n", !!__builtin_cpu_supports("avx512vl"), parts, bytes) < 0;
    }
    gather_even();
    printf("%x ", shuffle_table());
    return printf("%x %x\n", use_end_of_page(), keep_across_signal()) < 0;
}
