/* The engine's life, and the x86-64 Linux ABI. */
#include "sim/isa/x86/engine/engine.h"
#include "sim/isa/recipe.h"
#include "sim/isa/x86/engine/emulate.h"
#include "sim/isa/x86/engine/extended_state.h"
#include <elf.h>
#include <string.h>

static uint64_t *register_in_role(lp_x86_registers *registers, lp_abi_role role)
{
    static const uint8_t arguments[] = {LP_RDI, LP_RSI, LP_RDX, LP_R10, LP_R8, LP_R9};
    switch (role) {
    case LP_ABI_CALL_NUMBER:
    case LP_ABI_RESULT: return &registers->general[LP_RAX];
    case LP_ABI_PC: return &registers->pc;
    case LP_ABI_STACK: return &registers->general[LP_RSP];
    case LP_ABI_THREAD_POINTER: return &registers->fs_base;
    case LP_ABI_SECOND_THREAD_POINTER: return &registers->gs_base;
    default: assert(role < LP_COUNT_OF(arguments)); return &registers->general[arguments[role]];
    }
}

static uint64_t get(lp_engine *interface, lp_abi_role role)
{
    lp_x86_registers *registers = lp_x86_registers_of(interface);
    if (role != LP_ABI_RETURN_ADDRESS) return *register_in_role(registers, role);
    uint64_t address = 0;
    lp_memory_read(lp_x86_engine_of(interface)->cache.host.memory, registers->general[LP_RSP],
                   &address, sizeof address);
    return address;
}

static void set(lp_engine *interface, lp_abi_role role, uint64_t value)
{
    *register_in_role(lp_x86_registers_of(interface), role) = value;
}

static void reset(lp_engine *interface)
{
    enum { INITIAL_FLAGS = 0x202 };
    lp_x86_registers *registers = lp_x86_registers_of(interface);
    memset(registers, 0, sizeof *registers);
    registers->flags = INITIAL_FLAGS;
    lp_x86_reset_state(registers);
}

static void save(lp_engine *interface, void *registers)
{
    memcpy(registers, lp_x86_registers_of(interface), sizeof(lp_x86_registers));
}

static void restore(lp_engine *interface, const void *registers)
{
    memcpy(lp_x86_registers_of(interface), registers, sizeof(lp_x86_registers));
    lp_x86_note_avx512_state(lp_x86_engine_of(interface)->cache.context);
}

static unsigned dwarf_registers(lp_engine *interface, uint64_t *out)
{
    static const uint8_t first[] = {LP_RAX, LP_RDX, LP_RCX, LP_RBX, LP_RSI, LP_RDI, LP_RBP, LP_RSP};
    const lp_x86_registers *registers = lp_x86_registers_of(interface);
    unsigned count = 0;
    for (; count < LP_COUNT_OF(registers->general); count++)
        out[count] = registers->general[count < LP_COUNT_OF(first) ? first[count] : count];
    out[count++] = registers->pc;
    return count;
}

static void forget_code(lp_engine *interface)
{
    lp_x86_cache_flush(&lp_x86_engine_of(interface)->cache);
}

static void release(lp_engine *interface)
{
    lp_x86_engine *engine = lp_x86_engine_of(interface);
    lp_x86_release_faults(engine);
    lp_map_free(&engine->vector_watch.flagged_ids);
    lp_x86_cache_close(&engine->cache);
    free(engine->forks.items);
    free(engine->undo.items);
    free(engine->readable.items);
    free(engine->writable.items);
    free(engine);
}

static lp_status new_engine(const void *abi, const lp_engine_host *host, lp_engine **out,
                            lp_error *err)
{
    (void)abi;
    lp_x86_engine *engine = LP_NEW(lp_x86_engine);
    lp_status status = lp_x86_cache_open(&engine->cache, host, err);
    if (status != LP_OK) {
        free(engine);
        return status;
    }
    engine->interface = (lp_engine){.run = lp_x86_run,
                                    .trace = lp_x86_trace,
                                    .step = lp_x86_step,
                                    .fork = lp_x86_fork_path,
                                    .undo = lp_x86_undo_paths,
                                    .get = get,
                                    .set = set,
                                    .reset = reset,
                                    .save = save,
                                    .restore = restore,
                                    .dwarf_registers = dwarf_registers,
                                    .enter_handler = lp_x86_enter_handler,
                                    .leave_handler = lp_x86_leave_handler,
                                    .forget_code = forget_code,
                                    .release = release};
    LP_RESERVE(engine->undo, 1);
    engine->cache.context->undo = engine->undo.items;
    lp_x86_catch_faults(engine);
    *out = &engine->interface;
    return LP_OK;
}

enum { HAS_SEGMENT_BASE_INSTRUCTIONS = 1 << 1 };

static const char *const call_names[] = {
#include "x86_call_names.inc"
};

const lp_isa lp_x86_isa = {.name = "x86-64",
                           .machine = "x86_64",
                           .elf_machine = EM_X86_64,
                           .int_registers = LP_X86_INT_REGISTERS,
                           .fp_registers = LP_X86_FP_REGISTERS,
                           .stack_register = LP_FIRST_INT_REG + LP_RSP,
                           .call_pushes = sizeof(uint64_t),
                           .hardware_capabilities = LP_X86_BASIC_FEATURES,
                           .more_capabilities = HAS_SEGMENT_BASE_INSTRUCTIONS,
                           .least_signal_stack_bytes = 2048,
                           .unsteady_registers = 1 << LP_R11, /* After a system call. */
                           .call_names = call_names,
                           .call_count = LP_COUNT_OF(call_names),
                           .call_bytes = 2,
                           .sigaction_has_restorer = true,
                           .new_engine = new_engine};
