/* The AArch64 Linux ABI. */
#include "sim/isa/aarch64/decode.h"
#include "sim/isa/emulated/engine.h"
#include "sim/isa/emulated/generic.h"
#include "sim/isa/engines.h"
#include "sim/isa/recipe.h"
#include <elf.h>
#include <fcntl.h>
#include <string.h>

enum { CALL_NUMBER_REGISTER = 8, VECTOR_RECORD_MAGIC = 0x46508001, RECORD_BYTES = 4096 };
/* FP, ASIMD, AES, PMULL, SHA1, SHA2, CRC32, ATOMICS, FPHP and ASIMDHP. */
enum { CAPABILITIES = 0x7fb };

typedef struct {
    uint32_t magic, size, fpsr, fpcr;
    uint64_t vectors[LP_CPU_REGISTERS][2];
} vector_record;

typedef struct {
    uint64_t fault_address, general[LP_CPU_REGISTERS], pc, pstate, gap;
    vector_record vector;
    uint8_t other_records[RECORD_BYTES - sizeof(vector_record)];
} machine_context;

static uint64_t *register_in_role(lp_cpu_state *state, lp_abi_role role)
{
    switch (role) {
    case LP_ABI_CALL_NUMBER: return &state->general[CALL_NUMBER_REGISTER];
    case LP_ABI_RESULT: return &state->general[0];
    case LP_ABI_STACK: return &state->general[LP_AARCH64_SP];
    case LP_ABI_THREAD_POINTER: return &state->status[LP_AARCH64_TPIDR];
    case LP_ABI_RETURN_ADDRESS: return &state->general[LP_AARCH64_LR];
    default: return &state->general[role];
    }
}

static void save_context(const lp_cpu_state *state, void *bytes)
{
    machine_context *context = bytes;
    memcpy(context->general, state->general, sizeof state->general);
    context->pc = state->pc;
    context->pstate = state->status[LP_AARCH64_NZCV];
    context->vector = (vector_record){.magic = VECTOR_RECORD_MAGIC,
                                      .size = sizeof(vector_record),
                                      .fpsr = (uint32_t)state->status[LP_AARCH64_FPSR],
                                      .fpcr = (uint32_t)state->status[LP_AARCH64_FPCR]};
    memcpy(context->vector.vectors, state->vectors, sizeof state->vectors);
}

static void load_context(lp_cpu_state *state, const void *bytes)
{
    const machine_context *context = bytes;
    memcpy(state->general, context->general, sizeof state->general);
    state->pc = context->pc;
    state->status[LP_AARCH64_NZCV] = context->pstate;
    state->status[LP_AARCH64_FPSR] = context->vector.fpsr;
    state->status[LP_AARCH64_FPCR] = context->vector.fpcr;
    memcpy(state->vectors, context->vector.vectors, sizeof state->vectors);
}

static const lp_emulated_abi abi = {
    .cpu = &lp_aarch64_cpu,
    .decode = lp_aarch64_decode,
    .advice = "only the user instructions of Armv8.2, without SVE, are supported; rebuild the "
              "program with -march=armv8.2-a",
    .registers = {.register_in_role = register_in_role,
                  .context_bytes = sizeof(machine_context),
                  .save_context = save_context,
                  .load_context = load_context}};

static int host_open_flags(int flags)
{
    enum { DIRECTORY = 040000, NOFOLLOW = 0100000, DIRECT = 0200000, LARGEFILE = 0400000 };
    return (flags & ~(DIRECTORY | NOFOLLOW | DIRECT | LARGEFILE)) |
           (flags & DIRECTORY ? O_DIRECTORY : 0) | (flags & NOFOLLOW ? O_NOFOLLOW : 0) |
           (flags & DIRECT ? O_DIRECT : 0);
}

static const uint32_t restorer[] = {0xd2801168, 0xd4000001}; /* mov x8, #139; svc #0 */

const lp_isa lp_aarch64_isa = {.name = "aarch64",
                               .machine = "aarch64",
                               .elf_machine = EM_AARCH64,
                               .int_registers = LP_CPU_REGISTERS,
                               .fp_registers = LP_CPU_REGISTERS,
                               .stack_register = LP_FIRST_INT_REG + LP_AARCH64_SP,
                               .hardware_capabilities = CAPABILITIES,
                               .least_signal_stack_bytes = 5120,
                               .sigaction_has_restorer = true,
                               .host_open_flags = host_open_flags,
                               .restorer = restorer,
                               .restorer_bytes = sizeof restorer,
                               .sysroot = "/usr/aarch64-linux-gnu",
                               .abi = &abi,
                               .needs_backing = true,
                               .new_engine = lp_emulated_engine_new,
                               LP_GENERIC_ISA_FIELDS};
