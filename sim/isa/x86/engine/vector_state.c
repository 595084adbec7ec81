#include "sim/isa/x86/engine/vector_state.h"
#include <string.h>

enum { DENORMAL_OPERAND = 1 << 1, UNDERFLOW = 1 << 4, FLUSH_TO_ZERO = 1 << 15 };
enum { EXCEPTIONS = DENORMAL_OPERAND | UNDERFLOW, SHARED_REGISTERS = 16, XMM_BYTES = 16 };

/* Adds and compares take denormal numbers at full speed. */
static bool multiplies(const ZydisDecodedInstruction *zydis)
{
    static const char *const starts[] = {"mul", "div", "sqrt", "dpp", "fmadd", "fmsub", "fnm"};
    const char *name = ZydisMnemonicGetString(zydis->mnemonic);
    name += *name == 'v';
    for (size_t i = 0; i < LP_COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

void lp_x86_note_vector_use(lp_x86_vector_use *use, unsigned index,
                            const lp_x86_instruction *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    const ZydisDecodedOperand *dest = instruction->operands;
    const char *name = ZydisMnemonicGetString(zydis->mnemonic);
    use->sees_exceptions |=
        strstr(name, "mxcsr") || strstr(name, "xsave") || strstr(name, "xrstor");
    use->cleans |= (uint32_t)(strncmp(name, "vzero", strlen("vzero")) == 0) << index;
    if (!zydis->operand_count_visible || dest->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        !(dest->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    ZydisRegisterClass kind = ZydisRegisterGetClass(dest->reg.value);
    bool is_wide = kind == ZYDIS_REGCLASS_YMM || kind == ZYDIS_REGCLASS_ZMM;
    if (!is_wide && kind != ZYDIS_REGCLASS_XMM) return;
    *(zydis->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ? &use->sse : &use->avx) |= 1U << index;
    use->dirties |= (uint32_t)(is_wide && ZydisRegisterGetId(dest->reg.value) < SHARED_REGISTERS)
                    << index;
    use->multiplies |= multiplies(zydis);
}

/* A core keeps a bit for this, but code that ran unwatched leaves only the values to go by. */
static bool has_upper_halves(const lp_x86_registers *registers)
{
    uint64_t any = 0;
    for (size_t i = 0; i < SHARED_REGISTERS; i++) {
        uint64_t half[2];
        memcpy(half, registers->vectors[i] + XMM_BYTES, sizeof half);
        any |= half[0] | half[1];
    }
    return any;
}

static bool can_see_denormals(const lp_x86_vector_use *use)
{
    return use->multiplies && !use->sees_exceptions;
}

/* MXCSR's flags are sticky, so they are taken away for the length of the block. */
void lp_x86_watch_vectors(lp_x86_vector_watch *watch, const lp_x86_vector_use *use,
                          lp_x86_registers *registers)
{
    watch->is_dirty = (use->sse || watch->last_was_sse) && has_upper_halves(registers);
    watch->hidden_exceptions = can_see_denormals(use) ? registers->mxcsr & EXCEPTIONS : 0;
    registers->mxcsr &= ~watch->hidden_exceptions;
}

static uint32_t flagged_id(lp_x86_vector_watch *watch, lp_code *code, uint32_t id, uint8_t flags)
{
    uint64_t *known = lp_map_at(&watch->flagged_ids, (uint64_t)id << 8 | flags);
    if (!*known) {
        lp_instruction flagged = *lp_code_at(code, id);
        flagged.flags |= flags;
        *known = lp_code_add(code, &flagged) + 1;
    }
    return (uint32_t)*known - 1;
}

static uint8_t follow_upper_halves(lp_x86_vector_watch *watch, const lp_x86_vector_use *use,
                                   unsigned index)
{
    bool is_sse = use->sse >> index & 1, is_avx = use->avx >> index & 1;
    uint8_t flags = watch->is_dirty && is_sse ? LP_INSTRUCTION_DIRTY_UPPER : 0;
    if (watch->is_dirty && (watch->last_was_sse ? is_avx : is_sse))
        flags |= LP_INSTRUCTION_TRANSITION;
    if (use->dirties >> index & 1) watch->is_dirty = true;
    if (use->cleans >> index & 1) watch->is_dirty = false;
    watch->last_was_sse = watch->is_dirty && (is_sse || (watch->last_was_sse && !is_avx));
    return flags;
}

void lp_x86_flag_vector_flows(lp_x86_vector_watch *watch, lp_x86_vector_use *use,
                              lp_x86_registers *registers, lp_code *code, lp_run *run)
{
    uint32_t costly = registers->mxcsr & FLUSH_TO_ZERO ? DENORMAL_OPERAND : EXCEPTIONS;
    bool met_denormal = can_see_denormals(use) && registers->mxcsr & costly;
    registers->mxcsr |= watch->hidden_exceptions;
    use->is_suspect |= met_denormal;
    if (!met_denormal && !watch->is_dirty && !(use->dirties && use->sse)) {
        watch->last_was_sse = false;
        return;
    }
    for (unsigned i = 0; i < run->count; i++) {
        uint8_t flags = follow_upper_halves(watch, use, i);
        if (met_denormal && run->count == 1) flags |= LP_INSTRUCTION_DENORMAL;
        watch->ids[i] =
            flags ? flagged_id(watch, code, run->instructions[i], flags) : run->instructions[i];
    }
    run->instructions = watch->ids;
}
