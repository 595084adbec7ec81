#include "sim/isa/x86/engine/emulate.h"
#include "sim/isa/x86/engine/extended_state.h"
#include <string.h>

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

static void emulate_segment_base(lp_x86_registers *registers, const lp_x86_instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->zydis.mnemonic;
    bool of_fs = mnemonic == ZYDIS_MNEMONIC_RDFSBASE || mnemonic == ZYDIS_MNEMONIC_WRFSBASE;
    uint64_t *base = of_fs ? &registers->fs_base : &registers->gs_base;
    uint64_t *general = &registers->general[lp_x86_general(instruction->operands[0].reg.value)];
    uint64_t mask = instruction->operands[0].size == 32 ? UINT32_MAX : UINT64_MAX;
    if (mnemonic == ZYDIS_MNEMONIC_RDFSBASE || mnemonic == ZYDIS_MNEMONIC_RDGSBASE)
        *general = *base & mask;
    else
        *base = *general & mask;
}

static bool emulate_state_transfer(lp_x86_registers *registers,
                                   const lp_x86_instruction *instruction,
                                   const lp_engine_host *host)
{
    const lp_memory *memory = host->memory;
    uint64_t address = lp_x86_address(registers, instruction, &instruction->operands[0], 0);
    unsigned parts = registers->general[LP_RAX] & lp_x86_announced_state(host);
    lp_x86_xsave_area area = {0};
    size_t size = lp_x86_state_bytes(parts);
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
                    const lp_engine_host *host, uint64_t nanoseconds)
{
    const lp_memory *memory = host->memory;
    uint64_t *general = registers->general;
    switch (instruction->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_CPUID: lp_x86_cpuid(general, host); return true;
    case ZYDIS_MNEMONIC_XGETBV: set_edx_eax(general, lp_x86_announced_state(host)); return true;
    case ZYDIS_MNEMONIC_RDTSC: set_edx_eax(general, nanoseconds); return true;
    case ZYDIS_MNEMONIC_RDTSCP:
        set_edx_eax(general, nanoseconds);
        general[LP_RCX] = *host->cpu;
        return true;
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
        emulate_random(registers, &instruction->operands[0],
                       host->random(host->kernel, nanoseconds));
        return true;
    case ZYDIS_MNEMONIC_RDFSBASE:
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRFSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE: emulate_segment_base(registers, instruction); return true;
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ:
    case ZYDIS_MNEMONIC_PUSHF:
    case ZYDIS_MNEMONIC_PUSHFQ:
        return emulate_flags_transfer(registers, &instruction->zydis, memory);
    default: return emulate_state_transfer(registers, instruction, host);
    }
}
