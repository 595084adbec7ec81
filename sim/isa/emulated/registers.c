#include "sim/isa/emulated/registers.h"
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

static const lp_cpu_engine *engine_of(const lp_engine *interface)
{
    return (const lp_cpu_engine *)interface;
}

static lp_cpu_state *state_of(lp_engine *interface)
{
    return engine_of(interface)->state_of(interface);
}

static uint64_t *in_role(lp_engine *interface, lp_abi_role role)
{
    lp_cpu_state *state = state_of(interface);
    return role == LP_ABI_PC ? &state->pc
                             : engine_of(interface)->abi->register_in_role(state, role);
}

static uint64_t get(lp_engine *interface, lp_abi_role role)
{
    return role == LP_ABI_PC ? engine_of(interface)->pc_of(interface) : *in_role(interface, role);
}

static void set(lp_engine *interface, lp_abi_role role, uint64_t value)
{
    if (get(interface, role) != value) *in_role(interface, role) = value;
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
    const lp_cpu_engine *engine = engine_of(interface);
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
    const lp_cpu_engine *engine = engine_of(interface);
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

void lp_cpu_engine_serve_registers(lp_cpu_engine *engine)
{
    lp_engine *interface = &engine->interface;
    interface->get = get;
    interface->set = set;
    interface->reset = reset;
    interface->save = save;
    interface->restore = restore;
    interface->dwarf_registers = dwarf_registers;
    interface->enter_handler = enter_handler;
    interface->leave_handler = leave_handler;
}
