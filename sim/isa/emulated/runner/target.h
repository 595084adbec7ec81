/* sim/isa/emulated/runner/target.h: an instruction set in Unicorn's terms. */
#ifndef LP_SIM_ISA_EMULATED_RUNNER_TARGET_H
#define LP_SIM_ISA_EMULATED_RUNNER_TARGET_H
#include "sim/isa/emulated/cpu.h"
#include <unicorn/unicorn.h>

typedef struct {
    const lp_cpu *cpu;
    uc_arch architecture;
    uc_mode mode;
    int model;
    /* Floating point is off until this register has this value. */
    int enabling_register;
    uint64_t enabling_value;

    /* Unicorn's numbers for the registers of lp_cpu_state. Unused status registers have 0. */
    int (*general)(unsigned number);
    int first_vector;
    int status[LP_CPU_STATUS_REGISTERS];
} lp_unicorn_target;

extern const lp_unicorn_target lp_aarch64_target;
#endif
