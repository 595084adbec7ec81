/* sim/isa/riscv/decode.h: RV64GC instructions as micro-ops. Any thread may call these. */
#ifndef LP_SIM_ISA_RISCV_DECODE_H
#define LP_SIM_ISA_RISCV_DECODE_H
#include "sim/isa/decoded.h"
#include "sim/isa/emulated/cpu.h"

enum { LP_RISCV_ZERO, LP_RISCV_RA, LP_RISCV_SP, LP_RISCV_TP = 4, LP_RISCV_T0 };
enum { LP_RISCV_A0 = 10, LP_RISCV_A7 = 17 };
enum { LP_RISCV_FCSR }; /* In lp_cpu_state.status. */

extern const lp_cpu lp_riscv_cpu;
bool lp_riscv_interpret(lp_cpu_state *state, const lp_outline *outline, void *memory);

/* What is not an RV64GC instruction gives a nop, whose text says what it may be. */
void lp_riscv_decode(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out);
#endif
