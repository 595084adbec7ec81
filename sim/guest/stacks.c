#include "sim/guest/stacks.h"
#include "base/symbols/unwind.h"
#include <elf.h>
#include <string.h>
#include <sys/mman.h>

_Static_assert((int)LP_MAX_DWARF_REGISTERS <= LP_MAX_UNWOUND_REGISTERS, "the registers fit");

enum { X86_FRAME_POINTER = 6, WORD_BYTES = sizeof(uint64_t) };

struct lp_unwind_site {
    Dwarf_Frame *rules; /* NULL without any. */
    lp_control call;    /* Of a return address. */
    bool ends_handler;
};

static unsigned dwarf_stack_pointer(uint16_t elf_machine)
{
    return elf_machine == EM_X86_64 ? 7 : elf_machine == EM_AARCH64 ? 31 : 2;
}

static bool read_word(const void *memory, uint64_t address, uint64_t *word)
{
    return lp_memory_read(memory, address, word, sizeof *word);
}

static lp_unwinding first_frame(lp_linux *kernel, uint32_t thread)
{
    lp_engine *engine = kernel->engine;
    const bool is_other = thread != kernel->task.current;
    if (is_other) {
        engine->save(engine, lp_current_thread(kernel)->registers);
        engine->restore(engine, kernel->threads.items[thread].registers);
    }
    lp_unwinding frame = {.pc = engine->get(engine, LP_ABI_PC),
                          .stack_pointer = dwarf_stack_pointer(kernel->isa->elf_machine),
                          .read = read_word,
                          .memory = &kernel->memory};
    frame.register_count = engine->dwarf_registers(engine, frame.registers);
    if (is_other) engine->restore(engine, lp_current_thread(kernel)->registers);
    return frame;
}

/* The call that ends at an address. It has no length if there is none. */
static lp_control call_before(const lp_linux *kernel, uint64_t address)
{
    static const uint8_t usual_first[] = {5, 4, 2, 3, 6, 7};
    lp_control_reader *read = lp_control_reader_for(kernel->isa->elf_machine);
    for (size_t i = 0; i < sizeof usual_first; i++) {
        const uint8_t length = usual_first[i];
        uint8_t bytes[LP_MAX_INSTRUCTION_BYTES] = {0};
        if (lp_memory_extent(&kernel->memory, address - length, length, PROT_EXEC) != length ||
            !lp_memory_read(&kernel->memory, address - length, bytes, length))
            continue;
        const lp_control control = read(address - length, bytes, length);
        if (control.length == length && lp_branch_is_call(control.branch)) return control;
    }
    return (lp_control){0};
}

/* A return address may be the start of another function, so its rules lie one byte back. */
static lp_unwind_site site_at(lp_guest_unwinder *self, uint64_t pc, bool is_return_address)
{
    const uint64_t key = pc << 1 | is_return_address,
                   *number = lp_map_find(&self->site_numbers, key);
    if (number) return self->sites.items[*number];
    lp_unwind_site site = {.rules = lp_modules_unwind_rules(self->modules, pc - is_return_address)};
    if (site.rules) dwarf_frame_info(site.rules, NULL, NULL, &site.ends_handler);
    if (is_return_address) site.call = call_before(self->kernel, pc);
    if (!site.rules && !site.call.length) return site; /* It may be any word of data. */
    *lp_map_at(&self->site_numbers, key) = self->sites.count;
    LP_PUSH(self->sites, site);
    return site;
}

static lp_unwound step_without_rules(lp_guest_unwinder *self, lp_unwinding *frame, bool has_called)
{
    if (self->kernel->isa->elf_machine != EM_X86_64) return LP_UNWOUND_LOST;
    uint64_t *stack = &frame->registers[frame->stack_pointer];
    if (!has_called && read_word(frame->memory, *stack, &frame->pc) &&
        site_at(self, frame->pc, true).call.length) {
        *stack += WORD_BYTES;
        return LP_UNWOUND_CALL;
    }
    const uint64_t base = frame->registers[X86_FRAME_POINTER];
    if (base < *stack || !read_word(frame->memory, base, &frame->registers[X86_FRAME_POINTER]) ||
        !read_word(frame->memory, base + WORD_BYTES, &frame->pc))
        return LP_UNWOUND_LOST;
    *stack = base + 2 * WORD_BYTES;
    return LP_UNWOUND_CALL;
}

bool lp_guest_unwind(lp_guest_unwinder *self, uint32_t thread, size_t most)
{
    const unsigned pushed = self->kernel->isa->call_pushes;
    lp_unwinding frame = first_frame(self->kernel, thread);
    lp_unwound step = LP_UNWOUND_SIGNAL;
    bool had_rules = false;
    self->frames.count = 0;
    for (size_t steps = 0; steps < most; steps++) {
        const uint64_t pc = frame.pc, stack = frame.registers[frame.stack_pointer];
        const bool has_called = step == LP_UNWOUND_CALL;
        const lp_unwind_site site = site_at(self, pc, has_called);
        /* A coroutine's stack ends with a return address that was put there, and not by a call. */
        if (has_called && !site.call.length && !site.ends_handler)
            return had_rules && lp_modules_function_at(self->modules, pc).name;
        if (!steps || !site.ends_handler)
            LP_PUSH(self->frames,
                    (lp_guest_frame){pc, has_called && pushed ? stack - pushed : 0, site.call});
        had_rules = site.rules;
        step = site.rules ? lp_unwind_frame(site.rules, &frame)
                          : step_without_rules(self, &frame, has_called);
        if (step == LP_UNWOUND_ALL) return true;
        if (step == LP_UNWOUND_LOST ||
            (frame.pc == pc && frame.registers[frame.stack_pointer] == stack))
            break;
    }
    return false;
}

void lp_guest_unwinder_undo(lp_guest_unwinder *self, lp_trail_branch branch)
{
    if (branch.kind == LP_BRANCH_RETURN) {
        const lp_guest_frame caller = {branch.next_pc, 0, site_at(self, branch.next_pc, true).call};
        LP_PUSH(self->frames, caller);
        lp_guest_frame *frames = self->frames.items;
        memmove(frames + 2, frames + 1, (self->frames.count - 2) * sizeof *frames);
        frames[1] = caller;
    } else if (lp_branch_is_call(branch.kind) && self->frames.count > 1 &&
               self->frames.items[1].pc == branch.pc + branch.length) { /* Or a longjmp left it. */
        lp_guest_frame *frames = self->frames.items;
        memmove(frames + 1, frames + 2, (--self->frames.count - 1) * sizeof *frames);
    }
    self->frames.items->pc = branch.pc;
}

void lp_guest_unwinder_clear(lp_guest_unwinder *unwinder)
{
    for (size_t i = 0; i < unwinder->sites.count; i++) free(unwinder->sites.items[i].rules);
    free(unwinder->sites.items);
    free(unwinder->frames.items);
    lp_map_free(&unwinder->site_numbers);
    *unwinder = (lp_guest_unwinder){.kernel = unwinder->kernel, .modules = unwinder->modules};
}

size_t lp_thread_stack(lp_linux *kernel, lp_modules *modules, uint32_t thread, uint64_t *pcs,
                       size_t capacity)
{
    lp_guest_unwinder unwinder = {.kernel = kernel, .modules = modules};
    lp_guest_unwind(&unwinder, thread, capacity);
    const size_t count = unwinder.frames.count;
    for (size_t i = 0; i < count; i++) pcs[i] = unwinder.frames.items[i].pc - 1;
    lp_guest_unwinder_clear(&unwinder);
    return count;
}
