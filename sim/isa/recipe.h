/* sim/isa/recipe.h: tables that say how each mnemonic computes its result, and the step from an
 * instruction's registers to its computing micro-ops. Every decoder uses them. */
#ifndef LP_SIM_ISA_RECIPE_H
#define LP_SIM_ISA_RECIPE_H
#include "sim/isa/decoded.h"

enum { LP_MAX_STEPS = 4, LP_MAX_OPERAND_REGISTERS = 12 };

typedef struct {
    /* Separated by spaces. `?` stands for any letter, and a final `*` for any ending. */
    const char *mnemonics;
    /* Classes of a chain of micro-ops. A nop ends the list, unless it is first. */
    uint8_t steps[LP_MAX_STEPS];
    uint8_t extra_latency; /* Of the last step. */
    unsigned traits;       /* Each instruction set has its own. */
} lp_recipe;

/* The first row that names the mnemonic. The table's last row has no mnemonics, and is the answer
 * when no other is. */
const lp_recipe *lp_recipe_find(const lp_recipe *table, const char *mnemonic);
bool lp_mnemonic_in(const char *mnemonic, const char *mnemonics);

/* A set of registers, empty when zeroed. */
typedef struct {
    lp_reg regs[LP_MAX_OPERAND_REGISTERS];
    unsigned count;
} lp_regs;

void lp_regs_add(lp_regs *set, lp_reg reg); /* Ignores LP_NO_REG. */
void lp_regs_remove(lp_regs *set, lp_reg reg);

/* Appends one micro-op. Any register may be LP_NO_REG. */
lp_uop *lp_emit(lp_decoded *out, lp_op_class op_class, lp_reg dest, lp_reg source, lp_reg other);
/* Appends a copy that rename can do. */
lp_uop *lp_emit_move(lp_decoded *out, lp_reg dest, lp_reg source);
lp_uop *lp_emit_load(lp_decoded *out, unsigned bytes, lp_reg dest, lp_reg base, lp_reg index);
/* Appends a store and its data, which may share a slot. */
void lp_emit_store(lp_decoded *out, unsigned bytes, lp_reg base, lp_reg index, lp_reg data);
/* Appends a read, a change by `operand` and a write, all in order with other atomic operations. */
void lp_emit_atomic(lp_decoded *out, unsigned bytes, lp_reg dest, lp_reg base, lp_reg operand);
lp_uop *lp_emit_fence(lp_decoded *out);
/* Appends the recipe's steps. A vector operation gains a transfer for integer registers that it
 * reads or writes, and any operation gains micro-ops for registers that one cannot name. */
void lp_emit_recipe(lp_decoded *out, const lp_recipe *recipe, lp_regs sources, lp_regs dests);
#endif
