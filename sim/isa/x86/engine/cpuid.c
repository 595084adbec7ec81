/* What CPUID tells the guest. */
#include "sim/isa/x86/engine/emulate.h"
#include "sim/isa/x86/engine/extended_state.h"
#include <cpuid.h>

typedef struct {
    uint32_t eax, ebx, ecx, edx;
} cpuid_answer;

enum { ANY_SUBLEAF = -1, L2_KIBIBYTES = 1024 };

/* A cache as leaf 4 describes it. Types 1 to 3 are data, instructions and both. */
#define CACHE(type, level, ways, kibibytes) \
    { \
        1 << 8 | (level) << 5 | (type), ((ways)-1) << 22 | 63, (kibibytes)*1024 / 64 / (ways)-1, 0 \
    }

/* A client Skylake with the SHA extensions: x86-64-v3, before any AVX-512 is added. C libraries
 * pick their string routines and copying thresholds by these answers. A log of version 2 does not
 * hold them, and needs this table as it is. */
static const struct {
    uint32_t leaf;
    int subleaf;
    bool features; /* Only those that the host has too are offered. */
    cpuid_answer answer;
} cpuid_table[] = {
    {0, ANY_SUBLEAF, false, {0xd, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx}},
    {1,
     ANY_SUBLEAF,
     true,
     {0x000506e3, 0x00010800,
      bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 |
          bit_MOVBE | bit_POPCNT | bit_AES | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C |
          bit_RDRND,
      LP_X86_BASIC_FEATURES}},
    {2, ANY_SUBLEAF, false, {0xff01, 0, 0, 0}}, /* "See leaf 4." */
    {4, 0, false, CACHE(1, 1, 8, 32)},
    {4, 1, false, CACHE(2, 1, 8, 32)},
    {4, 2, false, CACHE(3, 2, 16, L2_KIBIBYTES)},
    {4, 3, false, CACHE(3, 3, 16, 16384)},
    {7, 0, true, {0, bit_BMI | bit_AVX2 | bit_BMI2 | bit_RDSEED | bit_ADX | bit_SHA, 0, 0}},
    {0xd,
     0,
     false,
     {LP_X86_STATE_TO_AVX, offsetof(lp_x86_xsave_area, of_mpx), offsetof(lp_x86_xsave_area, of_mpx),
      0}},
    {0xd, 2, false, {256, offsetof(lp_x86_xsave_area, upper_halves), 0, 0}},
    {0x80000000, ANY_SUBLEAF, false, {0x80000008, 0, 0, 0}},
    {0x80000001, ANY_SUBLEAF, true, {0, 0, bit_LAHF_LM | bit_LZCNT | bit_PRFCHW, 0x28100800}},
    {0x80000002, ANY_SUBLEAF, false, {0x676e6f4c, 0x656c6f70, 0x65756720, 0x7473}}, /* Its name. */
    {0x80000007, ANY_SUBLEAF, false, {0, 0, 0, 1 << 8}},       /* A steady time-stamp counter. */
    {0x80000008, ANY_SUBLEAF, false, {48 << 8 | 46, 0, 0, 0}}, /* Address widths. */
};

static cpuid_answer limit_to_host(uint32_t leaf, cpuid_answer answer)
{
    enum { FAST_STRINGS = 1 << 9 }; /* Only a hint, so any host can offer it. */
    cpuid_answer host = {0};
    __get_cpuid_count(leaf, 0, &host.eax, &host.ebx, &host.ecx, &host.edx);
    answer.ecx &= host.ecx;
    if (leaf == 7) answer.ebx = (answer.ebx & host.ebx) | FAST_STRINGS;
    return answer;
}

/* Each processor is a core with one thread, and its number is its APIC ID. */
static void add_topology(uint32_t leaf, uint32_t subleaf, uint32_t cpu, cpuid_answer *answer)
{
    enum { CORE_BITS = 2, THREAD_LEVEL = 1 << 8, CORE_LEVEL = 2 << 8, SIXTEEN_WAYS = 8 };
    _Static_assert(LP_GUEST_CPUS == 1 << CORE_BITS, "the cores fill their field");
    if (leaf == 1) answer->ebx |= cpu << 24;
    if (leaf == 4 && answer->eax) answer->eax |= (LP_GUEST_CPUS - 1) << 26;
    if (leaf == 0xb) *answer = (cpuid_answer){0, 0, subleaf & 0xff, cpu};
    if (leaf == 0xb && subleaf == 0) *answer = (cpuid_answer){0, 1, THREAD_LEVEL, cpu};
    if (leaf == 0xb && subleaf == 1)
        *answer = (cpuid_answer){CORE_BITS, LP_GUEST_CPUS, CORE_LEVEL | subleaf, cpu};
    if (leaf == 0x80000006) answer->ecx = L2_KIBIBYTES << 16 | SIXTEEN_WAYS << 12 | 64;
}

/* The extensions are Ice Lake's, which every later core with AVX-512 has too. */
static void add_avx512(uint32_t leaf, uint32_t subleaf, cpuid_answer *answer)
{
    enum { MASKS = 5, TOPS, HIGH_VECTORS };
#define PART(member) \
    (cpuid_answer) \
    { \
        sizeof((lp_x86_avx512 *)NULL)->member, offsetof(lp_x86_xsave_area, avx512.member), 0, 0 \
    }
    if (leaf == 7 && subleaf == 0) {
        answer->ebx |= bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW |
                       bit_AVX512VL;
        answer->ecx |= bit_AVX512VBMI | bit_AVX512VBMI2 | bit_GFNI | bit_VAES | bit_VPCLMULQDQ |
                       bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ;
        *answer = limit_to_host(leaf, *answer);
    }
    if (leaf != 0xd) return;
    if (subleaf == 0)
        *answer = (cpuid_answer){LP_X86_STATE_ALL, sizeof(lp_x86_xsave_area),
                                 sizeof(lp_x86_xsave_area), 0};
    if (subleaf == MASKS) *answer = PART(masks);
    if (subleaf == TOPS) *answer = PART(tops);
    if (subleaf == HIGH_VECTORS) *answer = PART(high_vectors);
}

void lp_x86_cpuid(uint64_t *general, const lp_engine_host *host)
{
    uint32_t leaf = (uint32_t)general[LP_RAX];
    cpuid_answer answer = {0};
    for (size_t i = 0; i < LP_COUNT_OF(cpuid_table); i++) {
        int subleaf = cpuid_table[i].subleaf;
        if (cpuid_table[i].leaf != leaf) continue;
        if (subleaf != ANY_SUBLEAF && (uint32_t)subleaf != (uint32_t)general[LP_RCX]) continue;
        answer = cpuid_table[i].answer;
        if (cpuid_table[i].features) answer = limit_to_host(leaf, answer);
    }
    if (host->announces_avx512) add_avx512(leaf, (uint32_t)general[LP_RCX], &answer);
    if (!host->log->is_version_2) {
        add_topology(leaf, (uint32_t)general[LP_RCX], *host->cpu, &answer);
        if (leaf == 7 && answer.ebx) answer.ebx |= bit_FSGSBASE; /* These are emulated. */
        LP_LOG_VALUE(host->log, answer);
    }
    general[LP_RAX] = answer.eax;
    general[LP_RBX] = answer.ebx;
    general[LP_RCX] = answer.ecx;
    general[LP_RDX] = answer.edx;
}
