/* sim/isa/riscv/decode.h: RISC-V instructions as micro-ops. Any thread may call these. */
#ifndef LP_SIM_ISA_RISCV_DECODE_H
#define LP_SIM_ISA_RISCV_DECODE_H
#include "sim/isa/decoded.h"

enum { LP_RISCV_ZERO, LP_RISCV_RA, LP_RISCV_SP, LP_RISCV_TP = 4, LP_RISCV_T0 };
enum { LP_RISCV_A0 = 10, LP_RISCV_A7 = 17 };

/* An instruction that is not known gives a nop, whose text says what it may be. */
void lp_riscv_decode(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out);
#endif
