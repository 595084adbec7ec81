/* sim/isa/riscv/engine/engine.h: the engine for RISC-V. One interpreter runs freely, steps and
 * follows wrong paths, in the guest's own process. */
#ifndef LP_SIM_ISA_RISCV_ENGINE_ENGINE_H
#define LP_SIM_ISA_RISCV_ENGINE_ENGINE_H
#include "sim/isa/emulated/registers.h"
#include "sim/isa/riscv/engine/floating.h"

/* For lp_isa.new_engine, where `abi` is an lp_register_abi. It never fails. */
lp_status lp_riscv_engine_new(const void *abi, const lp_engine_host *host, lp_engine **out,
                              lp_error *err);

/* Carries out the system call riscv_hwprobe, which tells a program of the extensions, as CPUID does
 * on x86. False, with no effect, if the registers ask for another. */
bool lp_riscv_answer_hwprobe(lp_cpu_state *state, const lp_engine_host *host);
#endif
