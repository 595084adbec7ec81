/* The common shape of an x86-64 instruction: an optional load, the steps of its recipe, and an
 * optional store. */
#include "sim/isa/x86/crack.h"

static bool is_whole_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 32;
}

/* As in `xor eax, eax` or `vpxor xmm0, xmm1, xmm1`. */
static bool has_one_source_twice(const lp_x86_cracker *cracker)
{
    unsigned count = cracker->instruction->operand_count_visible;
    if (count < 2) return false;
    const ZydisDecodedOperand *last = &cracker->operands[count - 1];
    return is_whole_register(last) && is_whole_register(last - 1) &&
           last->reg.value == last[-1].reg.value;
}

/* A plain load, store or register copy. False when there is more to it, such as a merge. */
static bool crack_copy(const lp_x86_cracker *cracker, const lp_x86_effects *effects)
{
    if (!(cracker->recipe->traits & LP_X86_COPIES) || effects->dests.count > 1) return false;
    lp_reg source = effects->sources.regs[0], dest = effects->dests.regs[0];
    if (effects->loaded) {
        if (source || effects->stored) return false;
        lp_x86_load(cracker, effects->loaded, dest);
    } else if (effects->sources.count > 1) {
        return false;
    } else if (effects->stored) {
        lp_x86_store(cracker, effects->stored, 0, source);
    } else if (source && lp_reg_is_vector(source) != lp_reg_is_vector(dest)) {
        lp_emit(cracker->out, LP_OP_TRANSFER, dest, source, LP_NO_REG);
    } else if ((cracker->recipe->traits & LP_X86_ELIMINABLE) && source && dest && source != dest) {
        lp_emit_move(cracker->out, dest, source);
    } else {
        return false;
    }
    return true;
}

static bool has_scaled_index(const ZydisDecodedOperand *address)
{
    return address->mem.index != ZYDIS_REGISTER_NONE && address->mem.scale > 1;
}

/* The recipe as these operands change it. */
static lp_recipe adapt_recipe(const lp_x86_cracker *cracker)
{
    lp_recipe recipe = *cracker->recipe;
    if ((recipe.traits & LP_X86_CROSSES) && cracker->operands[0].size > 128)
        recipe.steps[0] = LP_OP_VEC_PERMUTE;
    if (cracker->instruction->mnemonic == ZYDIS_MNEMONIC_LEA &&
        has_scaled_index(&cracker->operands[1]))
        recipe.steps[0] = LP_OP_INT_LEA;
    return recipe;
}

/* Takes the register for the upper half of a product out of the destinations, if there is one. */
static lp_reg take_high_half(const lp_x86_cracker *cracker, lp_regs *dests)
{
    if (!(cracker->recipe->traits & LP_X86_HIGH_HALF) || !lp_reg_is_int(dests->regs[1]))
        return LP_NO_REG;
    lp_reg high = dests->regs[cracker->instruction->mnemonic == ZYDIS_MNEMONIC_MULX ? 0 : 1];
    lp_regs_remove(dests, high);
    return high;
}

static bool is_locked(const lp_x86_cracker *cracker)
{
    return (cracker->instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
           cracker->instruction->mnemonic == ZYDIS_MNEMONIC_XCHG;
}

static void crack_operation(const lp_x86_cracker *cracker, lp_x86_effects effects)
{
    lp_decoded *out = cracker->out;
    lp_recipe recipe = adapt_recipe(cracker);
    bool constant = has_one_source_twice(cracker);
    if (constant && (recipe.traits & LP_X86_ALL_ONES)) effects.sources.count = 0;

    if (effects.loaded) {
        lp_reg loaded = lp_decoded_temporary(out);
        lp_x86_load(cracker, effects.loaded, loaded);
        lp_regs_add(&effects.sources, loaded);
    }
    lp_reg result = effects.stored ? lp_decoded_temporary(out) : LP_NO_REG;
    lp_regs_add(&effects.dests, result);
    lp_reg high = take_high_half(cracker, &effects.dests);
    /* As after a divide or `cmpxchg`, where no program reads it. */
    if (effects.dests.count > LP_MAX_DESTS) lp_regs_remove(&effects.dests, LP_X86_CARRY);

    lp_uop *first = &out->uops[out->instruction.uop_count];
    lp_emit_recipe(out, &recipe, effects.sources, effects.dests);
    if (effects.loaded) first->flags |= LP_UOP_FUSIBLE;
    if (constant && (recipe.traits & LP_X86_ZEROES)) first->flags |= LP_UOP_ZEROING;
    if (high) lp_emit(out, LP_OP_INT_ALU, high, effects.dests.regs[0], LP_NO_REG);

    if (!effects.stored) return;
    if (is_locked(cracker))
        lp_uop_write(lp_emit(out, LP_OP_ATOMIC, result, result, LP_LOCK_ORDER), LP_LOCK_ORDER);
    lp_x86_store(cracker, effects.stored, 0, result);
}

/* The x87 stack moves by renaming, so its copies share slots where they can. */
static void shift_x87_stack(lp_decoded *out, bool push)
{
    for (int i = 0; i < LP_X86_X87_DEPTH - 1; i++) {
        lp_reg dest = push ? LP_X86_ST0 + LP_X86_X87_DEPTH - 1 - i : LP_X86_ST0 + i;
        lp_uop *move = lp_emit_move(out, dest, push ? dest - 1 : dest + 1);
        if (move != out->uops) move->flags |= LP_UOP_FUSIBLE;
    }
}

void lp_x86_crack_computation(const lp_x86_cracker *cracker)
{
    unsigned traits = cracker->recipe->traits;
    lp_x86_effects effects = lp_x86_find_effects(cracker);
    if (traits & LP_X86_PUSHES) shift_x87_stack(cracker->out, true);
    if (!crack_copy(cracker, &effects)) crack_operation(cracker, effects);
    if (traits & LP_X86_POPS) shift_x87_stack(cracker->out, false);
    if (traits & LP_X86_POPS_TWICE) shift_x87_stack(cracker->out, false);
}
