/* mfir/import/cracking.h: micro-ops for an instruction that a trace describes only by a class and
 * lists of registers. */
#ifndef LP_MFIR_IMPORT_CRACKING_H
#define LP_MFIR_IMPORT_CRACKING_H
#include "mfir/schema/instruction.h"

enum { LP_MAX_LISTED_REGISTERS = 16 };
/* For an access of unknown size, so that a load waits only for a store to its own address. Any more
 * would chain the neighbouring elements of an array. */
enum { LP_UNSIZED_ACCESS_BYTES = 1 };
#define LP_NO_ACCESS_SIZES "no access sizes: a load waits only for a store to the same address"

/* Empty when zeroed. */
typedef struct {
    lp_reg items[LP_MAX_LISTED_REGISTERS];
    unsigned count;
} lp_registers;

/* Ignores LP_NO_REG, one that is there already, and any past the limit. */
void lp_registers_add(lp_registers *list, lp_reg reg);
bool lp_registers_have(const lp_registers *list, lp_reg reg);
bool lp_registers_remove(lp_registers *list, lp_reg reg); /* Says whether it was there. */

static inline lp_registers lp_one_register(lp_reg reg)
{
    return (lp_registers){{reg}, reg != LP_NO_REG};
}

/* Zero all but the three registers. */
typedef struct {
    lp_reg first_vector, last_vector; /* These need vector physical registers, */
    lp_reg flags;                     /* this needs none, and the rest need integer ones. */
    lp_uop uops[LP_MAX_UOPS];
    uint8_t count;
} lp_cracking;

/* Gives at most LP_MAX_SOURCES registers that are ready when all of `sources` are. Those at the end
 * of a longer list pass through integer micro-ops, which write `temporary`. */
lp_registers lp_merge_registers(lp_cracking *cracking, lp_registers sources, lp_reg temporary);
/* Adds a micro-op and returns it. Registers beyond what one micro-op can name pass through further
 * integer micro-ops. Every micro-op but the first may share a slot. */
lp_uop *lp_crack(lp_cracking *cracking, lp_op_class op_class, lp_registers sources,
                 lp_registers dests);
void lp_crack_store(lp_cracking *cracking, lp_registers address, lp_registers data, unsigned bytes);
#endif
