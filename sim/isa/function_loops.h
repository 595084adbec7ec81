/* sim/isa/function_loops.h: the basic blocks of one function of an ELF file, and the natural loops
 * that they are in, from its code alone. Addresses are the file's own. */
#ifndef LP_SIM_ISA_FUNCTION_LOOPS_H
#define LP_SIM_ISA_FUNCTION_LOOPS_H
#include "base/alloc.h"
#include "base/symbols/symbols.h"
#include "mfir/software/loops.h"

typedef struct {
    LP_ARRAY(uint64_t) starts; /* Of the blocks, ascending. */
    lp_block_loops *loops;     /* By block. */
} lp_function_loops;

lp_function_loops lp_function_loops_find(lp_elf *elf, const lp_elf_function *function);
void lp_function_loops_free(lp_function_loops *loops);
/* The header block of the innermost loop around an address, or LP_NO_BLOCK. */
uint32_t lp_function_loops_at(const lp_function_loops *loops, uint64_t address);
#endif
