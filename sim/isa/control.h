/* sim/isa/control.h: what one instruction does to control flow. It is much quicker to find than
 * the micro-ops, so whole functions can be scanned. */
#ifndef LP_SIM_ISA_CONTROL_H
#define LP_SIM_ISA_CONTROL_H
#include "mfir/schema/instruction.h"
#include <stddef.h>

typedef struct {
    uint8_t length; /* At least 1. */
    uint8_t branch; /* lp_branch_kind */
    bool padding;   /* It does nothing. */
    bool traps;     /* Execution never goes past it. */
    uint64_t target;
    uint64_t constant; /* An address that it names, such as that of a jump table; or 0. */
} lp_control;

typedef lp_control lp_control_reader(uint64_t pc, const uint8_t *bytes, size_t available);

lp_control_reader lp_aarch64_control, lp_riscv_control, lp_x86_control;

/* NULL for an instruction set that is not known. */
lp_control_reader *lp_control_reader_for(uint16_t elf_machine);
#endif
