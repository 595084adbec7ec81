/* sim/isa/riscv/engine/interpret.h: executes the operations of a block. */
#ifndef LP_SIM_ISA_RISCV_ENGINE_INTERPRET_H
#define LP_SIM_ISA_RISCV_ENGINE_INTERPRET_H
#include "sim/isa/riscv/engine/access.h"
#include "sim/isa/riscv/engine/floating.h"

typedef struct {
    lp_cpu_state state;
    lp_stop halt; /* Is set by an instruction that faults, calls the system or spins. */
    uint32_t access_count;
    uint64_t addresses[LP_RUN_MAX_ACCESSES], values[LP_RUN_MAX_ACCESSES]; /* As in lp_run. */
    lp_riscv_access access;
} lp_riscv_hart;

/* Executes the first `count` instructions, moves the PC and appends the accesses. Returns how many
 * it has executed, which is fewer if one faults, is refused, or cannot be on a wrong path.
 * `nanoseconds` is the time of the first. */
unsigned lp_riscv_interpret(lp_riscv_hart *hart, const lp_riscv_block *block, unsigned count,
                            uint64_t nanoseconds);
#endif
