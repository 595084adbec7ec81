#include "sim/guest/callers.h"
#include "base/hash.h"
#include "sim/guest/stacks.h"
#include <string.h>

enum { MAX_UNWOUND_FRAMES = 1 << 16 };

typedef struct {
    lp_open_calls open;
    uint64_t instructions, handlers; /* As in lp_thread, after its last run. */
    bool has_run, unfinished;
} followed_thread;

struct lp_guest_callers {
    lp_linux *kernel;
    lp_modules *modules;
    size_t known_modules;
    lp_call_follower follower;
    lp_guest_unwinder unwinder;
    LP_ARRAY(followed_thread) threads;
    bool is_whole; /* The unwinder's last frame has no caller. */
    lp_call_list found;
    lp_open_calls unstepped;
    lp_map stand_ins;    /* From an instruction's address and length to its id, counted from 1. */
    lp_map tail_numbers; /* From a call's target and a PC within it to an index in `tails`. */
    LP_ARRAY(lp_tail_calls) tails;
};

static lp_function_at function_at(void *modules, uint64_t pc)
{
    return lp_modules_function_at(modules, pc);
}

lp_guest_callers *lp_guest_callers_new(lp_linux *kernel, lp_modules *modules)
{
    lp_guest_callers *self = LP_NEW(lp_guest_callers);
    self->kernel = kernel;
    self->modules = modules;
    self->follower = (lp_call_follower){
        .numbers.code = kernel->host.code, .function_at = function_at, .context = modules};
    self->unwinder = (lp_guest_unwinder){.kernel = kernel, .modules = modules};
    return self;
}

static void forget_code(lp_guest_callers *self)
{
    lp_call_follower_forget_code(&self->follower);
    lp_guest_unwinder_clear(&self->unwinder);
    lp_map_free(&self->stand_ins);
    lp_map_free(&self->tail_numbers);
    self->tails.count = 0;
    self->known_modules = self->kernel->modules.count;
}

void lp_guest_callers_free(lp_guest_callers *self)
{
    if (!self) return;
    forget_code(self);
    lp_call_follower_free(&self->follower);
    for (size_t i = 0; i < self->threads.capacity; i++)
        free(self->threads.items[i].open.calls.items);
    free(self->threads.items);
    free(self->found.items);
    free(self->unstepped.calls.items);
    free(self->tails.items);
    free(self);
}

/* A caller may have run before anything was decoded, so it gets an entry that only has a place. */
static uint32_t stand_in_for(lp_guest_callers *self, uint64_t pc, lp_control control)
{
    lp_code *code = self->kernel->host.code;
    uint64_t *number = lp_map_at(&self->stand_ins, pc << 4 | control.length);
    if (!*number && code->count < LP_MAX_STATIC_INSTRUCTIONS / 2) {
        lp_instruction caller = {.pc = pc,
                                 .direct_target = control.target,
                                 .uops = &(lp_uop){.op_class = LP_OP_NOP},
                                 .uop_count = 1,
                                 .flags = LP_INSTRUCTION_STAND_IN,
                                 .length = control.length};
        lp_memory_read(&self->kernel->memory, pc, caller.bytes, caller.length);
        *number = lp_code_add(code, &caller) + 1;
    }
    return *number ? (uint32_t)*number - 1 : LP_NO_INSTRUCTION;
}

static lp_tail_calls tail_calls_between(const lp_guest_callers *self, uint64_t target, uint64_t pc)
{
    const lp_function_at called = lp_modules_function_at(self->modules, target),
                         running = lp_modules_function_at(self->modules, pc);
    if (!called.name || !running.name || lp_is_linkage(called) ||
        strcmp(called.name, running.name) == 0)
        return (lp_tail_calls){0};
    const lp_tail_calls found = lp_modules_tail_calls(self->modules, target, running.name);
    return found.count || !lp_has_symbol(called) ? found : (lp_tail_calls){1, {{target, 0}}};
}

static void add_tail_calls(lp_guest_callers *self, uint64_t target, uint64_t pc)
{
    uint64_t *number = lp_map_at(&self->tail_numbers, lp_mix(target) ^ pc);
    if (!*number) {
        LP_PUSH(self->tails, tail_calls_between(self, target, pc));
        *number = self->tails.count;
    }
    const lp_tail_calls *tails = &self->tails.items[*number - 1];
    for (unsigned i = 0; i < tails->count; i++) {
        const lp_control jump = {.length = tails->jumps[i].length};
        LP_PUSH(self->found,
                (lp_open_call){.instruction = stand_in_for(self, tails->jumps[i].pc, jump),
                               .by = LP_OPENED_BY_JUMP});
    }
}

void lp_callers_unwind(lp_guest_callers *self)
{
    if (self->known_modules != self->kernel->modules.count) forget_code(self);
    self->is_whole =
        lp_guest_unwind(&self->unwinder, self->kernel->task.current, MAX_UNWOUND_FRAMES);
}

void lp_callers_undo(lp_guest_callers *self, lp_trail_branch branch)
{
    lp_guest_unwinder_undo(&self->unwinder, branch);
}

static void take_frames(lp_guest_callers *self, lp_open_calls *open)
{
    const lp_guest_frame *frames = self->unwinder.frames.items;
    self->found.count = 0;
    for (size_t i = self->unwinder.frames.count; --i;) {
        const lp_guest_frame *frame = &frames[i], *inner = &frames[i - 1];
        const lp_control call = frame->call;
        const uint32_t id = call.length ? stand_in_for(self, frame->pc - call.length, call)
                                        : stand_in_for(self, frame->pc, (lp_control){.length = 1});
        LP_PUSH(self->found,
                (lp_open_call){.return_address = frame->pc,
                               .slot = frame->slot,
                               .instruction = id,
                               .by = call.length ? LP_OPENED_BY_CALL : LP_OPENED_BY_SIGNAL});
        if (call.branch == LP_BRANCH_CALL)
            add_tail_calls(self, call.target, inner->pc - inner->call.length);
    }
    lp_open_calls_correct(open, &self->found, self->is_whole);
}

uint32_t lp_callers_stack(lp_guest_callers *self)
{
    lp_open_calls_reset(&self->unstepped, LP_UNKNOWN_CALLERS);
    take_frames(self, &self->unstepped);
    return lp_open_calls_stack(&self->follower, &self->unstepped);
}

/* Takes in what has happened to the current thread since its last run. */
static void catch_up(lp_guest_callers *self, followed_thread *followed)
{
    lp_linux *kernel = self->kernel;
    const lp_thread *thread = lp_current_thread(kernel);
    const uint64_t pc = kernel->engine->get(kernel->engine, LP_ABI_PC);
    const uint64_t handlers = thread->handlers_entered - followed->handlers;
    if (self->known_modules != kernel->modules.count) forget_code(self);
    if (!followed->has_run || followed->instructions != thread->instructions || handlers > 1)
        lp_open_calls_reset(&followed->open, thread->instructions || kernel->is_child
                                                 ? LP_UNKNOWN_CALLERS
                                                 : LP_NO_CALLERS);
    else if (handlers || pc != followed->open.next_pc)
        lp_open_calls_divert(&self->follower, &followed->open, pc, handlers);
    if (!followed->open.is_doubtful) return;
    lp_callers_unwind(self);
    take_frames(self, &followed->open);
}

lp_status lp_step_with_callers(lp_guest_callers *self, bool is_measured, uint64_t limit,
                               lp_run *run, lp_stop *stop, lp_error *err)
{
    lp_linux *kernel = self->kernel;
    lp_engine *engine = kernel->engine;
    LP_RESERVE(self->threads, kernel->threads.count);
    followed_thread *followed = &self->threads.items[kernel->task.current];
    if (!followed->unfinished || followed->instructions != lp_current_thread(kernel)->instructions)
        catch_up(self, followed);
    lp_status status = engine->step(engine, limit, run, stop, err);
    if (status != LP_OK) return status;
    run->stack =
        is_measured ? lp_open_calls_stack(&self->follower, &followed->open) : LP_UNKNOWN_CALLERS;
    if (run->count) {
        const uint32_t last = run->instructions[run->count - 1];
        const unsigned own_accesses = lp_code_at(kernel->host.code, last)->access_count;
        lp_open_calls_follow(&self->follower, &followed->open, last,
                             run->addresses + run->access_count - own_accesses, run->next_pc);
    }
    followed->open.next_pc = engine->get(engine, LP_ABI_PC);
    followed->instructions = lp_current_thread(kernel)->instructions + stop->instructions;
    followed->handlers = lp_current_thread(kernel)->handlers_entered;
    followed->has_run |= run->count > 0;
    followed->unfinished = stop->unfinished;
    return LP_OK;
}
