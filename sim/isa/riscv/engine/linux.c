/* The RISC-V Linux ABI. */
#include "sim/isa/emulated/generic.h"
#include "sim/isa/engines.h"
#include "sim/isa/riscv/decode.h"
#include "sim/isa/riscv/engine/engine.h"
#include <elf.h>
#include <errno.h>

#define BIT(number) (UINT64_C(1) << (number))
#define EXTENSION(letter) BIT((letter) - 'a')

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

typedef struct {
    int64_t key;
    uint64_t value;
} probe;

/* The numbers are those of Linux's asm/hwprobe.h. The first three keys identify the maker. */
static probe answer_to(int64_t key)
{
    enum { UNKNOWN = -1, BASE_BEHAVIOR = 3, EXTENSIONS, IMA = 1 };
    enum { FD = 0, C = 1, ZBA = 3, ZBB = 4, ZBS = 5, ZICOND = 35, ZIHINTPAUSE = 36 };
    const uint64_t extensions =
        BIT(FD) | BIT(C) | BIT(ZBA) | BIT(ZBB) | BIT(ZBS) | BIT(ZICOND) | BIT(ZIHINTPAUSE);
    if (key < 0 || key > EXTENSIONS) return (probe){UNKNOWN, 0};
    return (probe){key, key == EXTENSIONS ? extensions : key == BASE_BEHAVIOR ? IMA : 0};
}

/* All CPUs are alike, so the set that is asked about does not matter. */
static int64_t answer_probes(const lp_memory *memory, uint64_t address, uint64_t count)
{
    for (probe pair; count--; address += sizeof pair) {
        if (!lp_memory_read(memory, address, &pair, sizeof pair)) return -EFAULT;
        pair = answer_to(pair.key);
        if (!lp_memory_write(memory, address, &pair, sizeof pair)) return -EFAULT;
    }
    return 0;
}

bool lp_riscv_answer_hwprobe(lp_cpu_state *state, const lp_engine_host *host)
{
    enum { HWPROBE = 258, PAIRS = 0, COUNT, FLAGS = 4 };
    /* The call failed in the programs of older logs. */
    if (state->general[LP_RISCV_A7] != HWPROBE || host->log->is_version_2) return false;
    const uint64_t *arguments = &state->general[LP_RISCV_A0];
    int64_t result = (uint32_t)arguments[FLAGS]
                         ? -EINVAL
                         : answer_probes(host->memory, arguments[PAIRS], arguments[COUNT]);
    state->general[LP_RISCV_A0] = (uint64_t)result;
    return true;
}

static const lp_register_abi abi = {.register_in_role = register_in_role,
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
                             .hardware_capabilities =
                                 EXTENSION('i') | EXTENSION('m') | EXTENSION('a') | EXTENSION('f') |
                                 EXTENSION('d') | EXTENSION('c') | EXTENSION('b'),
                             .least_signal_stack_bytes = 2048,
                             .restorer = restorer,
                             .restorer_bytes = sizeof restorer,
                             .sysroot = "/usr/riscv64-linux-gnu",
                             /* Then a private page is there even past the end of its file. */
                             .needs_backing = true,
                             .abi = &abi,
                             .new_engine = lp_riscv_engine_new,
                             LP_GENERIC_ISA_FIELDS};
