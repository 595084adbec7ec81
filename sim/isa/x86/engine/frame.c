/* Signal frames, as Linux lays them out for x86-64. */
#include "sim/isa/x86/engine/engine.h"
#include "sim/isa/x86/engine/extended_state.h"
#include <ucontext.h>

enum { RED_ZONE_BYTES = 128, XSAVE_ALIGNMENT = 64, STACK_ALIGNMENT = 16 };

typedef struct {
    uint64_t return_address;
    uint64_t flags, link;
    stack_t stack;
    mcontext_t machine;
    uint64_t mask;
    siginfo_t info;
} stacked_frame;

/* Where mcontext_t keeps each general register. */
static const uint8_t slots[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                  REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                  REG_R12, REG_R13, REG_R14, REG_R15};

bool lp_x86_enter_handler(lp_engine *interface, const lp_signal_frame *frame)
{
    const lp_memory *memory = lp_x86_engine_of(interface)->cache.host.memory;
    lp_x86_registers *registers = lp_x86_registers_of(interface);
    lp_x86_xsave_area area = {0};
    /* A program may use AVX-512 without being told of it. */
    unsigned parts = lp_x86_has_avx512_state(registers) ? LP_X86_STATE_ALL : LP_X86_STATE_TO_AVX;
    lp_x86_save_state(registers, parts, &area);
    uint64_t top = frame->stack ? frame->stack : registers->general[LP_RSP] - RED_ZONE_BYTES;
    uint64_t area_at = (top - lp_x86_state_bytes(parts)) & -(uint64_t)XSAVE_ALIGNMENT;
    uint64_t frame_at =
        ((area_at - sizeof(stacked_frame)) & -(uint64_t)STACK_ALIGNMENT) - sizeof(uint64_t);

    stacked_frame stacked = {
        .return_address = frame->restorer, .mask = frame->saved_mask, .info = frame->info};
    greg_t *saved = stacked.machine.gregs;
    for (size_t i = 0; i < LP_COUNT_OF(slots); i++) saved[slots[i]] = (greg_t)registers->general[i];
    saved[REG_RIP] = (greg_t)registers->pc;
    saved[REG_EFL] = (greg_t)registers->flags;
    stacked.machine.fpregs = lp_guest_pointer(area_at);
    if (!lp_memory_write(memory, area_at, &area, lp_x86_state_bytes(parts)) ||
        !lp_memory_write(memory, frame_at, &stacked, sizeof stacked))
        return false;

    lp_x86_reset_state(registers);
    registers->general[LP_RAX] = 0;
    registers->general[LP_RDI] = (uint64_t)frame->info.si_signo;
    registers->general[LP_RSI] = frame_at + offsetof(stacked_frame, info);
    registers->general[LP_RDX] = frame_at + offsetof(stacked_frame, flags);
    registers->general[LP_RSP] = frame_at;
    registers->flags &= ~(uint64_t)LP_X86_DIRECTION;
    registers->pc = frame->handler;
    return true;
}

bool lp_x86_leave_handler(lp_engine *interface, uint64_t *saved_mask)
{
    const lp_memory *memory = lp_x86_engine_of(interface)->cache.host.memory;
    lp_x86_registers *registers = lp_x86_registers_of(interface);
    stacked_frame stacked;
    lp_x86_xsave_area area;
    uint64_t frame_at = registers->general[LP_RSP] - sizeof stacked.return_address;
    if (!lp_memory_read(memory, frame_at, &stacked, sizeof stacked)) return false;
    uint64_t area_at = (uintptr_t)stacked.machine.fpregs;
    if (!lp_memory_read(memory, area_at, &area, lp_x86_state_bytes(0)) ||
        !lp_memory_read(memory, area_at, &area, lp_x86_state_bytes((unsigned)area.present)))
        return false;
    const greg_t *saved = stacked.machine.gregs;
    for (size_t i = 0; i < LP_COUNT_OF(slots); i++)
        registers->general[i] = (uint64_t)saved[slots[i]];
    registers->pc = (uint64_t)saved[REG_RIP];
    registers->flags = (uint64_t)saved[REG_EFL];
    lp_x86_load_state(registers, LP_X86_STATE_ALL, &area);
    lp_x86_note_avx512_state(lp_x86_engine_of(interface)->cache.context);
    *saved_mask = stacked.mask;
    return true;
}
