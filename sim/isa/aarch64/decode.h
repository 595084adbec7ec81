/* sim/isa/aarch64/decode.h: AArch64 instructions as micro-ops. Any thread may call these. */
#ifndef LP_SIM_ISA_AARCH64_DECODE_H
#define LP_SIM_ISA_AARCH64_DECODE_H
#include "sim/isa/emulated/cpu.h"
#include "sim/isa/recipe.h"

enum { LP_AARCH64_FP = 29, LP_AARCH64_LR, LP_AARCH64_SP, LP_AARCH64_ZERO = LP_AARCH64_SP };
/* In lp_cpu_state.status. */
enum { LP_AARCH64_NZCV, LP_AARCH64_FPCR, LP_AARCH64_FPSR, LP_AARCH64_TPIDR };
enum { LP_AARCH64_FLAGS = LP_FIRST_STATUS_REG };

extern const lp_cpu lp_aarch64_cpu;
bool lp_aarch64_interpret(lp_cpu_state *state, const lp_outline *outline, void *memory);

/* Where `available` also covers the next instruction, fusion with it is marked. */
void lp_aarch64_decode(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out);
#endif
