/* The RISC-V Linux ABI. */
#include "sim/isa/emulated/engine.h"
#include "sim/isa/engines.h"
#include "sim/isa/recipe.h"
#include "sim/isa/riscv/decode.h"
#include <elf.h>

#define EXTENSION(letter) (1U << ((letter) - 'a'))

typedef struct {
    uint64_t general[LP_CPU_REGISTERS]; /* The PC takes the place of x0. */
    uint64_t fp[LP_CPU_REGISTERS];
    uint32_t fcsr;
    uint8_t reserved[268];
} machine_context;

static uint64_t *register_in_role(lp_cpu_state *state, lp_abi_role role)
{
    switch (role) {
    case LP_ABI_CALL_NUMBER: return &state->general[LP_RISCV_A7];
    case LP_ABI_RESULT: return &state->general[LP_RISCV_A0];
    case LP_ABI_STACK: return &state->general[LP_RISCV_SP];
    case LP_ABI_THREAD_POINTER: return &state->general[LP_RISCV_TP];
    case LP_ABI_RETURN_ADDRESS: return &state->general[LP_RISCV_RA];
    default: return &state->general[LP_RISCV_A0 + role];
    }
}

static void save_context(const lp_cpu_state *state, void *bytes)
{
    machine_context *context = bytes;
    for (unsigned i = 0; i < LP_CPU_REGISTERS; i++) {
        context->general[i] = i ? state->general[i] : state->pc;
        context->fp[i] = state->vectors[i][0];
    }
    context->fcsr = (uint32_t)state->status[LP_RISCV_FCSR];
}

static void load_context(lp_cpu_state *state, const void *bytes)
{
    const machine_context *context = bytes;
    for (unsigned i = 0; i < LP_CPU_REGISTERS; i++) {
        *(i ? &state->general[i] : &state->pc) = context->general[i];
        state->vectors[i][0] = context->fp[i];
    }
    state->status[LP_RISCV_FCSR] = context->fcsr;
}

static const lp_emulated_abi abi = {
    .cpu = &lp_riscv_cpu,
    .decode = lp_riscv_decode,
    .advice = "only the user instructions of RV64GC are supported; rebuild the program with "
              "-march=rv64gc",
    .register_in_role = register_in_role,
    .context_bytes = sizeof(machine_context),
    .save_context = save_context,
    .load_context = load_context};

static const uint32_t restorer[] = {0x08b00893, 0x00000073}; /* li a7, 139; ecall */

const lp_isa lp_riscv_isa = {.name = "riscv64",
                             .machine = "riscv64",
                             .elf_machine = EM_RISCV,
                             .int_registers = LP_CPU_REGISTERS - 1,
                             .fp_registers = LP_CPU_REGISTERS,
                             .stack_register = LP_FIRST_INT_REG + LP_RISCV_SP,
                             .hardware_capabilities = EXTENSION('i') | EXTENSION('m') |
                                                      EXTENSION('a') | EXTENSION('f') |
                                                      EXTENSION('d') | EXTENSION('c'),
                             .least_signal_stack_bytes = 2048,
                             .restorer = restorer,
                             .restorer_bytes = sizeof restorer,
                             .sysroot = "/usr/riscv64-linux-gnu",
                             .abi = &abi,
                             LP_EMULATED_ISA_FIELDS};
