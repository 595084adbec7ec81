/* sim/isa/x86/crack.h: what the parts of the x86-64 decoder share. */
#ifndef LP_SIM_ISA_X86_CRACK_H
#define LP_SIM_ISA_X86_CRACK_H
#include "sim/isa/recipe.h"
#include "sim/isa/x86/decode.h"

enum {
    /* The integer registers are in the order of their encoding. */
    LP_X86_RAX = LP_FIRST_INT_REG,
    LP_X86_RCX,
    LP_X86_RDX,
    LP_X86_RBX,
    LP_X86_RSP,
    LP_X86_RBP,
    LP_X86_RSI,
    LP_X86_RDI,

    /* Cores rename the carry apart from the other flags, so `inc` does not wait for `adc`. */
    LP_X86_CARRY = LP_FIRST_STATUS_REG,
    LP_X86_OTHER_FLAGS,
    LP_X86_X87_STATUS,

    LP_X86_XMM0 = LP_FIRST_VECTOR_REG,
    LP_X86_MM0 = LP_X86_XMM0 + 32,
    LP_X86_K0 = LP_X86_MM0 + 8,
    LP_X86_ST0 = LP_X86_K0 + 8,
    /* A push or pop renames this many x87 registers. Deeper ones count as the last of them. */
    LP_X86_X87_DEPTH = 4
};

enum lp_x86_traits {
    LP_X86_COPIES = 1 << 0,     /* With a memory operand, the load or store is all there is. */
    LP_X86_ELIMINABLE = 1 << 1, /* Between whole registers, rename can do it. */
    LP_X86_ZEROES = 1 << 2,     /* Gives zero when its two sources are one register. */
    LP_X86_ALL_ONES = 1 << 3,   /* Gives all ones then, which takes a port but waits for nothing. */
    LP_X86_CROSSES = 1 << 4,    /* Its 256-bit form moves data between the halves. */
    LP_X86_KEEPS_DEST = 1 << 5, /* May leave its destination as it was, so waits for it. */
    LP_X86_HIGH_HALF = 1 << 6,  /* The upper half of its product comes a cycle later. */
    LP_X86_PUSHES = 1 << 7,     /* These three move the x87 stack. */
    LP_X86_POPS = 1 << 8,
    LP_X86_POPS_TWICE = 1 << 9
};

/* One instruction on its way to micro-ops. */
typedef struct {
    const ZydisDecodedInstruction *instruction;
    const ZydisDecodedOperand *operands;
    const lp_recipe *recipe;
    lp_decoded *out;
    lp_x86_access *accesses;
} lp_x86_cracker;

/* What an instruction reads and writes, apart from the registers of its addresses. */
typedef struct {
    lp_regs sources, dests;
    const ZydisDecodedOperand *loaded, *stored; /* Either may be NULL. */
} lp_x86_effects;

/* recipes.c */
const lp_recipe *lp_x86_recipe(const ZydisDecodedInstruction *instruction);

/* operands.c */
lp_reg lp_x86_register(ZydisRegister reg); /* LP_NO_REG for one that carries no dependence. */
lp_x86_effects lp_x86_find_effects(const lp_x86_cracker *cracker);
/* These two also note the access. `displacement` is as in lp_x86_access. */
lp_uop *lp_x86_load(const lp_x86_cracker *cracker, const ZydisDecodedOperand *memory, lp_reg dest);
void lp_x86_store(const lp_x86_cracker *cracker, const ZydisDecodedOperand *memory,
                  int displacement, lp_reg data);

/* compute.c: load, compute, store. Most instructions are some part of that. */
void lp_x86_crack_computation(const lp_x86_cracker *cracker);

/* special.c: false when the instruction has no form of its own. */
bool lp_x86_crack_special(const lp_x86_cracker *cracker);
/* strings.c */
void lp_x86_crack_string(const lp_x86_cracker *cracker, lp_x86_decoded *decoded);
#endif
