/* The engine's life, its registers and its signal frames. */
#include "sim/isa/emulated/private.h"
#include <string.h>

enum { STACK_ALIGNMENT = 16 };

/* As Linux lays it out. The machine context follows. */
typedef struct {
    siginfo_t info;
    uint64_t flags, link;
    stack_t stack;
    uint64_t mask;
    uint8_t unused[128];
} frame_start;

static uint64_t *in_role(lp_engine *interface, lp_abi_role role)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_cpu_state *state = lp_emulated_settle(engine);
    return role == LP_ABI_PC ? &state->pc : engine->abi->register_in_role(state, role);
}

static uint64_t get(lp_engine *interface, lp_abi_role role)
{
    return role == LP_ABI_PC ? lp_emulated_pc(lp_emulated_engine_of(interface))
                             : *in_role(interface, role);
}

static void set(lp_engine *interface, lp_abi_role role, uint64_t value)
{
    if (get(interface, role) != value) *in_role(interface, role) = value;
}

static lp_cpu_state *state_of(lp_engine *interface)
{
    return lp_emulated_settle(lp_emulated_engine_of(interface));
}

static void reset(lp_engine *interface)
{
    *state_of(interface) = (lp_cpu_state){0};
}

static void save(lp_engine *interface, void *registers)
{
    _Static_assert(sizeof(lp_cpu_state) <= LP_MAX_REGISTER_BYTES, "a thread keeps its registers");
    memcpy(registers, state_of(interface), sizeof(lp_cpu_state));
}

static void restore(lp_engine *interface, const void *registers)
{
    memcpy(state_of(interface), registers, sizeof(lp_cpu_state));
}

static unsigned dwarf_registers(lp_engine *interface, uint64_t *out)
{
    const lp_cpu_state *state = state_of(interface);
    memcpy(out, state->general, sizeof state->general);
    return LP_CPU_REGISTERS;
}

static bool enter_handler(lp_engine *interface, const lp_signal_frame *frame)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    size_t size = sizeof(frame_start) + engine->abi->context_bytes;
    uint64_t top = frame->stack ? frame->stack : get(interface, LP_ABI_STACK);
    uint64_t at = (top - size) & -(uint64_t)STACK_ALIGNMENT;
    frame_start *start = lp_alloc(1, size);
    *start = (frame_start){.info = frame->info, .mask = frame->saved_mask};
    engine->abi->save_context(state_of(interface), start + 1);
    bool fits = lp_memory_write(engine->host.memory, at, start, size);
    free(start);
    if (!fits) return false;
    set(interface, LP_ABI_ARGUMENT, (uint64_t)frame->info.si_signo);
    set(interface, LP_ABI_ARGUMENT + 1, at + offsetof(frame_start, info));
    set(interface, LP_ABI_ARGUMENT + 2, at + offsetof(frame_start, flags));
    set(interface, LP_ABI_RETURN_ADDRESS, frame->restorer);
    set(interface, LP_ABI_STACK, at);
    set(interface, LP_ABI_PC, frame->handler);
    return true;
}

static bool leave_handler(lp_engine *interface, uint64_t *saved_mask)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    size_t size = sizeof(frame_start) + engine->abi->context_bytes;
    frame_start *start = lp_alloc(1, size);
    bool found = lp_memory_read(engine->host.memory, get(interface, LP_ABI_STACK), start, size);
    if (found) {
        engine->abi->load_context(state_of(interface), start + 1);
        *saved_mask = start->mask;
    }
    free(start);
    return found;
}

static void forget_code(lp_engine *interface)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_emulated_settle(engine);
    engine->link.map_is_current = false;
}

static void release(lp_engine *interface)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_link_close(&engine->link);
    lp_map_free(&engine->ids);
    free(engine->forks.items);
    free(engine->overwritten.items);
    free(engine);
}

lp_status lp_emulated_engine_new(const void *abi, const lp_engine_host *host, lp_engine **out,
                                 lp_error *err)
{
    (void)err;
    lp_emulated_engine *engine = LP_NEW(lp_emulated_engine);
    engine->interface = (lp_engine){.run = lp_emulated_run,
                                    .step = lp_emulated_step,
                                    .fork = lp_emulated_fork_path,
                                    .undo = lp_emulated_undo_paths,
                                    .get = get,
                                    .set = set,
                                    .reset = reset,
                                    .save = save,
                                    .restore = restore,
                                    .dwarf_registers = dwarf_registers,
                                    .enter_handler = enter_handler,
                                    .leave_handler = leave_handler,
                                    .forget_code = forget_code,
                                    .release = release};
    engine->abi = abi;
    engine->host = *host;
    engine->link = (lp_link){.host = &engine->host, .elf_machine = engine->abi->cpu->elf_machine};
    *out = &engine->interface;
    return LP_OK;
}
