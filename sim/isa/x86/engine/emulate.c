#include "sim/isa/x86/engine/emulate.h"
#include "base/hash.h"
#include "sim/isa/x86/engine/extended_state.h"
#include <cpuid.h>
#include <string.h>

typedef struct {
    uint32_t eax, ebx, ecx, edx;
} cpuid_answer;

enum { ANY_SUBLEAF = -1 };

/* A cache as leaf 4 describes it. Types 1 to 3 are data, instructions and both. */
#define CACHE(type, level, ways, kibibytes) \
    { \
        1 << 8 | (level) << 5 | (type), ((ways)-1) << 22 | 63, (kibibytes)*1024 / 64 / (ways)-1, 0 \
    }

/* A client Skylake with the SHA extensions: x86-64-v3, and no AVX-512. C libraries pick their
 * string routines and copying thresholds by these answers. */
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
    {4, 2, false, CACHE(3, 2, 16, 1024)},
    {4, 3, false, CACHE(3, 3, 16, 16384)},
    {7, 0, true, {0, bit_BMI | bit_AVX2 | bit_BMI2 | bit_RDSEED | bit_ADX | bit_SHA, 0, 0}},
    {0xd, 0, false, {LP_X86_STATE_ALL, sizeof(lp_x86_xsave_area), sizeof(lp_x86_xsave_area), 0}},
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

static void emulate_cpuid(uint64_t *general)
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
    general[LP_RAX] = answer.eax;
    general[LP_RBX] = answer.ebx;
    general[LP_RCX] = answer.ecx;
    general[LP_RDX] = answer.edx;
}

static void set_edx_eax(uint64_t *general, uint64_t value)
{
    general[LP_RAX] = (uint32_t)value;
    general[LP_RDX] = value >> 32;
}

static void emulate_random(lp_x86_registers *registers, const ZydisDecodedOperand *operand,
                           uint64_t value)
{
    uint64_t *destination = &registers->general[lp_x86_general(operand->reg.value)];
    if (operand->size == 32) *destination = 0;
    memcpy(destination, &value, operand->size / 8);
    registers->flags = (registers->flags & ~(uint64_t)LP_X86_ARITHMETIC_FLAGS) | LP_X86_CARRY;
}

static bool emulate_state_transfer(lp_x86_registers *registers,
                                   const lp_x86_instruction *instruction, const lp_memory *memory)
{
    uint64_t address = lp_x86_address(registers, instruction, &instruction->operands[0], 0);
    unsigned parts = registers->general[LP_RAX] & LP_X86_STATE_ALL;
    lp_x86_xsave_area area = {0};
    size_t size =
        parts & LP_X86_STATE_AVX ? sizeof area : offsetof(lp_x86_xsave_area, upper_halves);
    if (!lp_memory_read(memory, address, &area, size)) return false;
    ZydisMnemonic mnemonic = instruction->zydis.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_XRSTOR || mnemonic == ZYDIS_MNEMONIC_XRSTOR64) {
        lp_x86_load_state(registers, parts, &area);
        return true;
    }
    lp_x86_save_state(registers, parts, &area);
    return lp_memory_write(memory, address, &area, size);
}

/* The guest cannot single-step itself, and its accesses are never checked for alignment. */
static bool emulate_flags_transfer(lp_x86_registers *registers,
                                   const ZydisDecodedInstruction *zydis, const lp_memory *memory)
{
    enum { ALIGNMENT_CHECK = 1 << 18, HAS_CPUID = 1 << 21 };
    const uint64_t writable =
        LP_X86_ARITHMETIC_FLAGS | LP_X86_DIRECTION | ALIGNMENT_CHECK | HAS_CPUID;
    uint64_t size = zydis->operand_width / 8, flags = registers->flags;
    uint64_t *stack = &registers->general[LP_RSP];
    if (zydis->meta.category == ZYDIS_CATEGORY_PUSH) {
        if (!lp_memory_write(memory, *stack - size, &flags, size)) return false;
        *stack -= size;
    } else {
        if (!lp_memory_read(memory, *stack, &flags, size)) return false;
        *stack += size;
        registers->flags = (registers->flags & ~writable) | (flags & writable);
    }
    return true;
}

bool lp_x86_emulate(lp_x86_registers *registers, const lp_x86_instruction *instruction,
                    const lp_memory *memory, uint64_t nanoseconds)
{
    uint64_t *general = registers->general;
    switch (instruction->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_CPUID: emulate_cpuid(general); return true;
    case ZYDIS_MNEMONIC_XGETBV: set_edx_eax(general, LP_X86_STATE_ALL); return true;
    case ZYDIS_MNEMONIC_RDTSC: set_edx_eax(general, nanoseconds); return true;
    case ZYDIS_MNEMONIC_RDTSCP:
        set_edx_eax(general, nanoseconds);
        general[LP_RCX] = 0;
        return true;
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
        emulate_random(registers, &instruction->operands[0], lp_mix(nanoseconds));
        return true;
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ:
    case ZYDIS_MNEMONIC_PUSHF:
    case ZYDIS_MNEMONIC_PUSHFQ:
        return emulate_flags_transfer(registers, &instruction->zydis, memory);
    default: return emulate_state_transfer(registers, instruction, memory);
    }
}
