/* sim/isa/riscv/engine/floating.h: the F and D extensions, but for their loads and stores. */
#ifndef LP_SIM_ISA_RISCV_ENGINE_FLOATING_H
#define LP_SIM_ISA_RISCV_ENGINE_FLOATING_H
#include "sim/isa/emulated/cpu.h"
#include "sim/isa/riscv/engine/blocks.h"

enum { LP_RISCV_FCSR }; /* In lp_cpu_state.status. */

/* A register holds a single inside a NaN, with these bits above it. */
#define LP_RISCV_NAN_BOX UINT64_C(0xffffffff00000000)

/* Both may write x0. The first is false, with no effect, under a reserved rounding mode. */
bool lp_riscv_compute_float(lp_cpu_state *state, const lp_riscv_op *op);
void lp_riscv_access_fcsr(lp_cpu_state *state, const lp_riscv_op *op);
#endif
