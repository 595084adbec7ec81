#include "sim/isa/recipe.h"
#include <assert.h>
#include <string.h>

/* Moves *pattern to the end of its word. */
static bool word_matches(const char **pattern, const char *mnemonic)
{
    const char *at = *pattern;
    while (*mnemonic && (*at == *mnemonic || *at == '?')) at++, mnemonic++;
    bool matches = *at == '*' || (!*mnemonic && (*at == ' ' || !*at));
    while (*at && *at != ' ') at++;
    *pattern = at;
    return matches;
}

bool lp_mnemonic_in(const char *mnemonic, const char *mnemonics)
{
    for (const char *at = mnemonics;; at++) {
        if (word_matches(&at, mnemonic)) return true;
        if (!*at) return false;
    }
}

const lp_recipe *lp_recipe_find(const lp_recipe *table, const char *mnemonic)
{
    while (table->mnemonics && !lp_mnemonic_in(mnemonic, table->mnemonics)) table++;
    return table;
}

void lp_regs_add(lp_regs *set, lp_reg reg)
{
    if (reg == LP_NO_REG) return;
    for (unsigned i = 0; i < set->count; i++)
        if (set->regs[i] == reg) return;
    assert(set->count < LP_MAX_OPERAND_REGISTERS);
    set->regs[set->count++] = reg;
}

void lp_regs_remove(lp_regs *set, lp_reg reg)
{
    lp_regs rest = {0};
    for (unsigned i = 0; i < set->count; i++)
        if (set->regs[i] != reg) lp_regs_add(&rest, set->regs[i]);
    *set = rest;
}

static void write_register(lp_uop *uop, lp_reg reg)
{
    lp_uop_write(uop, reg);
    if (lp_reg_is_int(reg)) uop->flags |= LP_UOP_WRITES_INT;
    if (lp_reg_is_vector(reg)) uop->flags |= LP_UOP_WRITES_FP;
}

lp_uop *lp_emit(lp_decoded *out, lp_op_class op_class, lp_reg dest, lp_reg source, lp_reg other)
{
    lp_uop *uop = lp_decoded_add(out, op_class);
    lp_uop_read(uop, source);
    lp_uop_read(uop, other);
    write_register(uop, dest);
    return uop;
}

lp_uop *lp_emit_move(lp_decoded *out, lp_reg dest, lp_reg source)
{
    bool vector = lp_reg_is_vector(dest) || lp_reg_is_vector(source);
    lp_uop *move = lp_emit(out, vector ? LP_OP_VEC_ALU : LP_OP_INT_ALU, dest, source, LP_NO_REG);
    move->flags |= LP_UOP_ELIMINABLE;
    return move;
}

lp_uop *lp_emit_load(lp_decoded *out, unsigned bytes, lp_reg dest, lp_reg base, lp_reg index)
{
    lp_uop *load = lp_emit(out, LP_OP_LOAD, dest, base, index);
    load->access_bytes = (uint8_t)bytes;
    return load;
}

void lp_emit_store(lp_decoded *out, unsigned bytes, lp_reg base, lp_reg index, lp_reg data)
{
    lp_emit(out, LP_OP_STORE, LP_NO_REG, base, index)->access_bytes = (uint8_t)bytes;
    lp_emit(out, LP_OP_STORE_DATA, LP_NO_REG, data, LP_NO_REG)->flags |= LP_UOP_FUSIBLE;
}

lp_uop *lp_emit_fence(lp_decoded *out)
{
    return lp_emit(out, LP_OP_ATOMIC, LP_LOCK_ORDER, LP_LOCK_ORDER, LP_NO_REG);
}

void lp_emit_atomic(lp_decoded *out, unsigned bytes, lp_reg dest, lp_reg base, lp_reg operand)
{
    lp_reg value = lp_decoded_temporary(out);
    lp_emit_load(out, bytes, value, base, LP_NO_REG);
    lp_uop *change = lp_emit_fence(out);
    lp_uop_read(change, value);
    lp_uop_read(change, operand);
    lp_uop_write(change, value);
    lp_emit_store(out, bytes, base, LP_NO_REG, value);
    if (dest) lp_emit_move(out, dest, value);
}

static bool runs_on_vector_side(lp_op_class op_class)
{
    return op_class >= LP_OP_FP_ADD && op_class <= LP_OP_VEC_MUL;
}

/* Removes the integer registers from a set, and returns them. */
static lp_regs take_int_registers(lp_regs *set)
{
    lp_regs taken = {0}, left = {0};
    for (unsigned i = 0; i < set->count; i++)
        lp_regs_add(lp_reg_is_int(set->regs[i]) ? &taken : &left, set->regs[i]);
    *set = left;
    return taken;
}

static lp_regs only(lp_reg reg)
{
    return (lp_regs){{reg}, 1};
}

/* Returns the micro-op that does the work. */
static lp_uop *emit_step(lp_decoded *out, lp_op_class op_class, lp_regs sources, lp_regs dests)
{
    lp_op_class simple = runs_on_vector_side(op_class) ? LP_OP_VEC_ALU : LP_OP_INT_ALU;
    while (sources.count > LP_MAX_SOURCES) {
        lp_reg joined = lp_decoded_temporary(out);
        lp_uop *join = lp_emit(out, simple, joined, LP_NO_REG, LP_NO_REG);
        for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
            lp_uop_read(join, sources.regs[--sources.count]);
        lp_regs_add(&sources, joined);
    }
    lp_uop *uop = lp_decoded_add(out, op_class);
    for (unsigned i = 0; i < sources.count; i++) lp_uop_read(uop, sources.regs[i]);
    for (unsigned i = 0; i < dests.count; i++) {
        if (i < LP_MAX_DESTS)
            write_register(uop, dests.regs[i]);
        else
            lp_emit(out, simple, dests.regs[i], dests.regs[0], LP_NO_REG);
    }
    return uop;
}

void lp_emit_recipe(lp_decoded *out, const lp_recipe *recipe, lp_regs sources, lp_regs dests)
{
    lp_regs int_dests = {0};
    if (runs_on_vector_side(recipe->steps[0])) {
        lp_regs int_sources = take_int_registers(&sources);
        if (int_sources.count) {
            lp_reg arrived = lp_decoded_temporary(out);
            emit_step(out, LP_OP_TRANSFER, int_sources, only(arrived));
            lp_regs_add(&sources, arrived);
        }
    }
    unsigned last = 0;
    for (; last + 1 < LP_MAX_STEPS && recipe->steps[last + 1] != LP_OP_NOP; last++) {
        lp_regs partial = only(lp_decoded_temporary(out));
        emit_step(out, recipe->steps[last], sources, partial);
        sources = partial;
    }
    if (runs_on_vector_side(recipe->steps[last])) int_dests = take_int_registers(&dests);
    lp_reg leaving = int_dests.count ? lp_decoded_temporary(out) : LP_NO_REG;
    lp_regs_add(&dests, leaving);
    emit_step(out, recipe->steps[last], sources, dests)->extra_latency = recipe->extra_latency;
    if (leaving) emit_step(out, LP_OP_TRANSFER, only(leaving), int_dests);
}
