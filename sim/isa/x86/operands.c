/* From Zydis' operands to renamed registers, loads and stores. */
#include "base/alloc.h"
#include "sim/isa/x86/crack.h"

enum {
    LINE_BYTES = 64, /* A save area counts as its first line. */
    /* The way from the cache to the vector registers is longer than to the integer ones. */
    VECTOR_LOAD_CYCLES = 2,
    WIDE_VECTOR_LOAD_CYCLES = 3,
    XMM_BITS = 128,
    ARITHMETIC_FLAGS =
        ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF
};

lp_reg lp_x86_register(ZydisRegister reg)
{
    int id = (uint8_t)ZydisRegisterGetId(reg);
    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return LP_X86_RAX + (ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) -
                             ZYDIS_REGISTER_RAX);
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM: return LP_X86_XMM0 + id;
    case ZYDIS_REGCLASS_MMX: return LP_X86_MM0 + id;
    case ZYDIS_REGCLASS_MASK: return LP_X86_K0 + id;
    case ZYDIS_REGCLASS_X87: return LP_X86_ST0 + LP_MIN(id, LP_X86_X87_DEPTH - 1);
    default: return LP_NO_REG;
    }
}

/* Whether writing the operand leaves some of the register's old value. */
static bool merges(const lp_x86_cracker *cracker, const ZydisDecodedOperand *operand)
{
    if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) return true;
    if (cracker->recipe->traits & LP_X86_KEEPS_DEST) return true;
    switch (ZydisRegisterGetClass(operand->reg.value)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16: return true;
    case ZYDIS_REGCLASS_XMM:
        return cracker->instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
               operand->size < XMM_BITS;
    default: return false;
    }
}

static void add_register(const lp_x86_cracker *cracker, const ZydisDecodedOperand *operand,
                         lp_x86_effects *effects)
{
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK && operand->reg.value == ZYDIS_REGISTER_K0)
        return;
    lp_reg reg = lp_x86_register(operand->reg.value);
    bool written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (written) lp_regs_add(&effects->dests, reg);
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) && !merges(cracker, operand)) return;
    /* The push comes first, so each source is by then one deeper. */
    bool pushed = (cracker->recipe->traits & LP_X86_PUSHES) && reg >= LP_X86_ST0;
    lp_regs_add(&effects->sources,
                pushed ? LP_MIN(reg + 1, LP_X86_ST0 + LP_X86_X87_DEPTH - 1) : reg);
}

static void add_flags(const ZydisDecodedInstruction *instruction, lp_x86_effects *effects)
{
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    if (!flags) return;
    if (flags->tested & ZYDIS_CPUFLAG_CF) lp_regs_add(&effects->sources, LP_X86_CARRY);
    if (flags->tested & ARITHMETIC_FLAGS) lp_regs_add(&effects->sources, LP_X86_OTHER_FLAGS);
    ZydisAccessedFlagsMask written =
        flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    if (written & ZYDIS_CPUFLAG_CF) lp_regs_add(&effects->dests, LP_X86_CARRY);
    /* A rotate or a bit test keeps ZF, and what reads the group after one wants the older value. */
    if ((written & ZYDIS_CPUFLAG_ZF) || instruction->mnemonic == ZYDIS_MNEMONIC_ADOX)
        lp_regs_add(&effects->dests, LP_X86_OTHER_FLAGS);
}

static void add_x87_status(const ZydisDecodedInstruction *instruction, lp_x86_effects *effects)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_FNSTSW)
        lp_regs_add(&effects->sources, LP_X86_X87_STATUS);
    else if (instruction->fpu_flags && (instruction->fpu_flags->modified & ZYDIS_FPUFLAG_C2))
        lp_regs_add(&effects->dests, LP_X86_X87_STATUS);
}

static void add_memory(const ZydisDecodedOperand *operand, lp_x86_effects *effects)
{
    if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM) {
        lp_regs_add(&effects->sources, lp_x86_register(operand->mem.base));
        lp_regs_add(&effects->sources, lp_x86_register(operand->mem.index));
        return;
    }
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) effects->loaded = operand;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) effects->stored = operand;
}

lp_x86_effects lp_x86_find_effects(const lp_x86_cracker *cracker)
{
    lp_x86_effects effects = {0};
    for (unsigned i = 0; i < cracker->instruction->operand_count; i++) {
        const ZydisDecodedOperand *operand = &cracker->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) add_register(cracker, operand, &effects);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) add_memory(operand, &effects);
    }
    add_flags(cracker->instruction, &effects);
    add_x87_status(cracker->instruction, &effects);
    return effects;
}

static uint8_t note_access(const lp_x86_cracker *cracker, const ZydisDecodedOperand *memory,
                           int displacement)
{
    cracker->accesses[cracker->out->instruction.access_count] = (lp_x86_access){
        (uint8_t)(memory - cracker->operands), LP_X86_NOT_A_GATHER, (int16_t)displacement};
    return (uint8_t)LP_MAX(1, LP_MIN(memory->size / 8, LINE_BYTES));
}

static uint8_t vector_load_cycles(const lp_x86_cracker *cracker, const ZydisDecodedOperand *memory)
{
    for (unsigned i = 0; i < cracker->instruction->operand_count; i++)
        if (cracker->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            lp_reg_is_vector(lp_x86_register(cracker->operands[i].reg.value)))
            return memory->size > XMM_BITS ? WIDE_VECTOR_LOAD_CYCLES : VECTOR_LOAD_CYCLES;
    return 0;
}

lp_uop *lp_x86_load(const lp_x86_cracker *cracker, const ZydisDecodedOperand *memory, lp_reg dest)
{
    uint8_t bytes = note_access(cracker, memory, 0);
    lp_uop *load = lp_emit_load(cracker->out, bytes, dest, lp_x86_register(memory->mem.base),
                                lp_x86_register(memory->mem.index));
    load->extra_latency = vector_load_cycles(cracker, memory);
    return load;
}

void lp_x86_store(const lp_x86_cracker *cracker, const ZydisDecodedOperand *memory,
                  int displacement, lp_reg data)
{
    uint8_t bytes = note_access(cracker, memory, displacement);
    lp_emit_store(cracker->out, bytes, lp_x86_register(memory->mem.base),
                  lp_x86_register(memory->mem.index), data);
}
