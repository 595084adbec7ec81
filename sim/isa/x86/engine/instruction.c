#include "sim/isa/x86/engine/instruction.h"
#include "sim/isa/x86/engine/extended_state.h"
#include <string.h>
#include <sys/mman.h>

static bool is_integer_extension(ZydisISAExt extension)
{
    switch (extension) {
    case ZYDIS_ISA_EXT_BASE:
    case ZYDIS_ISA_EXT_LONGMODE:
    case ZYDIS_ISA_EXT_ADOX_ADCX:
    case ZYDIS_ISA_EXT_AMD3DNOW_PREFETCH:
    case ZYDIS_ISA_EXT_BMI1:
    case ZYDIS_ISA_EXT_BMI2:
    case ZYDIS_ISA_EXT_CET:
    case ZYDIS_ISA_EXT_CLDEMOTE:
    case ZYDIS_ISA_EXT_CLFLUSHOPT:
    case ZYDIS_ISA_EXT_CLFSH:
    case ZYDIS_ISA_EXT_CLWB:
    case ZYDIS_ISA_EXT_LZCNT:
    case ZYDIS_ISA_EXT_MOVBE:
    case ZYDIS_ISA_EXT_PAUSE:
    case ZYDIS_ISA_EXT_SERIALIZE: return true;
    default: return false;
    }
}

static bool is_vector_extension(ZydisISAExt extension)
{
    switch (extension) {
    case ZYDIS_ISA_EXT_AES:
    case ZYDIS_ISA_EXT_AVX:
    case ZYDIS_ISA_EXT_AVX2:
    case ZYDIS_ISA_EXT_AVX2GATHER:
    case ZYDIS_ISA_EXT_AVX512EVEX:
    case ZYDIS_ISA_EXT_AVX512VEX:
    case ZYDIS_ISA_EXT_AVXAES:
    case ZYDIS_ISA_EXT_AVX_VNNI:
    case ZYDIS_ISA_EXT_F16C:
    case ZYDIS_ISA_EXT_FMA:
    case ZYDIS_ISA_EXT_GFNI:
    case ZYDIS_ISA_EXT_MMX:
    case ZYDIS_ISA_EXT_PCLMULQDQ:
    case ZYDIS_ISA_EXT_SHA:
    case ZYDIS_ISA_EXT_SSE:
    case ZYDIS_ISA_EXT_SSE2:
    case ZYDIS_ISA_EXT_SSE3:
    case ZYDIS_ISA_EXT_SSE4:
    case ZYDIS_ISA_EXT_SSE4A:
    case ZYDIS_ISA_EXT_SSSE3:
    case ZYDIS_ISA_EXT_VAES:
    case ZYDIS_ISA_EXT_VPCLMULQDQ:
    case ZYDIS_ISA_EXT_X87: return true;
    default: return false;
    }
}

bool lp_x86_is_avx512(const lp_x86_instruction *instruction)
{
    return instruction->zydis.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
           instruction->zydis.meta.isa_ext == ZYDIS_ISA_EXT_AVX512VEX;
}

static bool masks_memory(const ZydisDecodedInstruction *zydis)
{
    enum { MOD_REGISTER = 3 };
    return zydis->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && zydis->raw.evex.aaa &&
           zydis->raw.modrm.mod != MOD_REGISTER;
}

unsigned lp_x86_mask_of(const lp_x86_instruction *instruction)
{
    return masks_memory(&instruction->zydis) ? instruction->zydis.raw.evex.aaa : 0;
}

/* A load's mask is of its result, which may have more elements than its operand. */
uint64_t lp_x86_masked_elements(const ZydisDecodedOperand *operand)
{
    const unsigned count = operand->element_count;
    return lp_x86_writes_memory(operand) && count && count < 64 ? (UINT64_C(1) << count) - 1
                                                                : UINT64_MAX;
}

/* Segments are the host's, so the guest may neither load one nor use one where the translator
 * cannot add its base. */
static bool needs_real_segments(const lp_x86_instruction *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    for (unsigned i = 0; i < zydis->operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_SEGMENT &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            return true;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && lp_x86_segment_base(operand) &&
            operand->encoding != ZYDIS_OPERAND_ENCODING_MODRM_RM)
            return true;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && lp_x86_segment_base(operand) &&
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
            return true;
    }
    return zydis->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
}

static lp_x86_treatment treatment_by_mnemonic(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_SYSCALL: return LP_X86_SYSTEM_CALL;
    case ZYDIS_MNEMONIC_PAUSE: return LP_X86_SPIN;
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
    case ZYDIS_MNEMONIC_RDFSBASE:
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRFSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_POPF: /* It could turn on the host's alignment checks. */
    case ZYDIS_MNEMONIC_POPFQ:
    case ZYDIS_MNEMONIC_PUSHF:
    case ZYDIS_MNEMONIC_PUSHFQ:
    case ZYDIS_MNEMONIC_XGETBV:
    case ZYDIS_MNEMONIC_XSAVE:
    case ZYDIS_MNEMONIC_XSAVE64:
    case ZYDIS_MNEMONIC_XRSTOR:
    case ZYDIS_MNEMONIC_XRSTOR64: return LP_X86_EMULATED;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2: return LP_X86_TRAP;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_LSL: return LP_X86_UNSUPPORTED;
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ: return LP_X86_SPARSE;
    default: return LP_X86_PLAIN;
    }
}

static lp_x86_treatment treatment_of(const lp_x86_instruction *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    lp_x86_treatment treatment = treatment_by_mnemonic(zydis->mnemonic);
    if (treatment != LP_X86_PLAIN) return treatment;
    if (zydis->mnemonic == ZYDIS_MNEMONIC_NOP) return LP_X86_PLAIN;
    if (needs_real_segments(instruction) ||
        !(is_integer_extension(zydis->meta.isa_ext) || is_vector_extension(zydis->meta.isa_ext)))
        return LP_X86_UNSUPPORTED;
    if (masks_memory(zydis)) return LP_X86_SPARSE;
    switch (zydis->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR:
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_RET: return LP_X86_BRANCH;
    case ZYDIS_CATEGORY_AVX2GATHER: return LP_X86_SPARSE;
    case ZYDIS_CATEGORY_STRINGOP:
        return zydis->attributes &
                       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)
                   ? LP_X86_STRING
                   : LP_X86_PLAIN;
    default: return LP_X86_PLAIN;
    }
}

bool lp_x86_fetch(const lp_memory *memory, uint64_t pc, lp_x86_instruction *out)
{
    out->pc = pc;
    out->available = lp_memory_extent(memory, pc, 2 * ZYDIS_MAX_INSTRUCTION_LENGTH, PROT_EXEC);
    if (!out->available) return false;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
    ZyanStatus status = ZydisDecoderDecodeFull(&decoder, lp_guest_pointer(pc), out->available,
                                               &out->zydis, out->operands);
    if (status == ZYDIS_STATUS_NO_MORE_DATA) return false;
    if (ZYAN_SUCCESS(status)) {
        out->treatment = treatment_of(out);
    } else {
        out->zydis = (ZydisDecodedInstruction){.mnemonic = ZYDIS_MNEMONIC_INVALID, .length = 1};
        out->treatment = LP_X86_TRAP;
    }
    return true;
}

unsigned lp_x86_needs(const lp_x86_instruction *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    /* Only the slow way out of a block saves the direction flag. */
    if (zydis->mnemonic == ZYDIS_MNEMONIC_STD || zydis->mnemonic == ZYDIS_MNEMONIC_CLD)
        return LP_X86_NEEDS_XMM;
    if (!is_vector_extension(zydis->meta.isa_ext)) return 0;
    bool x87 = zydis->meta.isa_ext == ZYDIS_ISA_EXT_X87 ||
               zydis->meta.isa_ext == ZYDIS_ISA_EXT_MMX ||
               zydis->meta.isa_set == ZYDIS_ISA_SET_FXSAVE ||
               zydis->meta.isa_set == ZYDIS_ISA_SET_FXSAVE64;
    for (unsigned i = 0; i < zydis->operand_count; i++) {
        if (instruction->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
        ZydisRegisterClass class = ZydisRegisterGetClass(instruction->operands[i].reg.value);
        x87 |= class == ZYDIS_REGCLASS_X87 || class == ZYDIS_REGCLASS_MMX;
    }
    return LP_X86_NEEDS_XMM | (x87 ? LP_X86_NEEDS_X87 : 0);
}

bool lp_x86_is_hint(const lp_x86_instruction *instruction)
{
    ZydisInstructionCategory category = instruction->zydis.meta.category;
    return category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_CLDEMOTE ||
           instruction->zydis.mnemonic == ZYDIS_MNEMONIC_NOP;
}

bool lp_x86_can_be_undone(const lp_x86_instruction *instruction)
{
    if (instruction->treatment == LP_X86_STRING || instruction->treatment >= LP_X86_SYSTEM_CALL)
        return false;
    const ZydisDecodedOperand *operands = instruction->operands;
    switch (instruction->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_ENTER: return false;
    case ZYDIS_MNEMONIC_POP: return operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY;
    case ZYDIS_MNEMONIC_BTC: /* A bit number in a register reaches beyond the operand. */
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        return operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY ||
               operands[1].type != ZYDIS_OPERAND_TYPE_REGISTER;
    default: break;
    }
    for (unsigned i = 0; i < instruction->zydis.operand_count; i++)
        if (lp_x86_writes_memory(&operands[i]) &&
            (operands[i].mem.type == ZYDIS_MEMOP_TYPE_VSIB || operands[i].size == 0 ||
             operands[i].size / 8 > LP_X86_MAX_PROBE_BYTES))
            return false;
    return true;
}

unsigned lp_x86_general(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    bool general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return general ? (unsigned)(whole - ZYDIS_REGISTER_RAX) : LP_X86_NO_REGISTER;
}

size_t lp_x86_segment_base(const ZydisDecodedOperand *operand)
{
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) return 0;
    if (operand->mem.segment == ZYDIS_REGISTER_FS) return LP_X86_AT(registers.fs_base);
    if (operand->mem.segment == ZYDIS_REGISTER_GS) return LP_X86_AT(registers.gs_base);
    return 0;
}

bool lp_x86_is_pc_relative(const ZydisDecodedOperand *operand)
{
    return operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP;
}

/* `offset` is that of an element, which never lies across two parts of a register. */
static const uint8_t *vector_bytes(const lp_x86_registers *registers, ZydisRegister reg,
                                   size_t offset)
{
    const size_t number = (size_t)ZydisRegisterGetId(reg), count = LP_COUNT_OF(registers->vectors);
    const size_t ymm_bytes = sizeof *registers->vectors;
    if (number >= count) return registers->avx512.high_vectors[number - count] + offset;
    return offset < ymm_bytes ? registers->vectors[number] + offset
                              : registers->avx512.tops[number] + (offset - ymm_bytes);
}

static uint64_t gather_index(const lp_x86_registers *registers,
                             const lp_x86_instruction *instruction,
                             const ZydisDecodedOperand *operand, int element)
{
    bool quadword_indices = instruction->zydis.opcode & 1;
    if (quadword_indices) {
        uint64_t index;
        memcpy(&index, vector_bytes(registers, operand->mem.index, (size_t)element * sizeof index),
               sizeof index);
        return index;
    }
    int32_t index;
    memcpy(&index, vector_bytes(registers, operand->mem.index, (size_t)element * sizeof index),
           sizeof index);
    return (uint64_t)index;
}

uint64_t lp_x86_address(const lp_x86_registers *registers, const lp_x86_instruction *instruction,
                        const ZydisDecodedOperand *operand, int element)
{
    uint64_t address = (uint64_t)operand->mem.disp.value;
    unsigned base = lp_x86_general(operand->mem.base), index = lp_x86_general(operand->mem.index);
    if (lp_x86_is_pc_relative(operand)) address += lp_x86_next_pc(instruction);
    if (base != LP_X86_NO_REGISTER) address += registers->general[base];
    if (index != LP_X86_NO_REGISTER) address += registers->general[index] * operand->mem.scale;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB && element >= 0)
        address += gather_index(registers, instruction, operand, element) * operand->mem.scale;
    if (instruction->zydis.address_width == 32) address = (uint32_t)address;
    if (operand->mem.segment == ZYDIS_REGISTER_FS) address += registers->fs_base;
    if (operand->mem.segment == ZYDIS_REGISTER_GS) address += registers->gs_base;
    return address;
}

lp_status lp_x86_refuse(const lp_x86_instruction *instruction, lp_error *err)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    char text[128] = "";
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterFormatInstruction(&formatter, zydis, instruction->operands,
                                    zydis->operand_count_visible, text, sizeof text,
                                    instruction->pc, NULL);
    const bool is_avx512 = lp_x86_is_avx512(instruction);
    const char *extension = is_avx512 ? ZydisISASetGetString(zydis->meta.isa_set)
                                      : ZydisISAExtGetString(zydis->meta.isa_ext);
    if (is_avx512 && !lp_x86_host_has_avx512())
        return lp_fail(err, LP_UNSUPPORTED,
                       "cannot run `%s`: this computer's CPU lacks AVX-512; rebuild the program "
                       "with -march=x86-64-v3",
                       text);
    if (is_avx512 && instruction->treatment == LP_X86_UNSUPPORTED)
        return lp_fail(err, LP_UNSUPPORTED,
                       "cannot run `%s`: the machine that is modelled lacks AVX-512; choose "
                       "another with -c, or rebuild the program with -march=x86-64-v3",
                       text);
    if (instruction->treatment != LP_X86_UNSUPPORTED)
        return lp_fail(err, LP_UNSUPPORTED,
                       "cannot run `%s`: this computer's CPU lacks %s; rebuild the program "
                       "without it, or use a newer computer",
                       text, extension);
    if (is_integer_extension(zydis->meta.isa_ext))
        return lp_fail(err, LP_UNSUPPORTED,
                       "cannot run `%s`: segments, interrupts and 32-bit system calls are not "
                       "supported; use a plain 64-bit build of the program",
                       text);
    return lp_fail(err, LP_UNSUPPORTED,
                   "cannot run `%s`: %s is not supported; rebuild the program with "
                   "-march=x86-64-v3",
                   text, extension);
}
