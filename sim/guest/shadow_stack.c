#include "sim/guest/shadow_stack.h"
#include <string.h>

static uint64_t value_in(const lp_linux *kernel, lp_abi_role role)
{
    return kernel->engine->get(kernel->engine, role);
}

static lp_shadow_frame *top_of(const lp_shadow_stack *shadow)
{
    return &shadow->frames.items[shadow->frames.count - 1];
}

static void start_stretch(lp_shadow_stack *shadow, uint64_t stack)
{
    shadow->state.last_stack = stack;
    shadow->state.has_loaded = false;
    memset(shadow->state.from_stack, 0, sizeof shadow->state.from_stack);
}

static void push_frame(lp_shadow_stack *shadow, const lp_linux *kernel)
{
    uint64_t stack = value_in(kernel, LP_ABI_STACK);
    LP_PUSH(shadow->frames,
            (lp_shadow_frame){.return_address = value_in(kernel, LP_ABI_RETURN_ADDRESS),
                              .base = stack + kernel->isa->call_pushes});
    start_stretch(shadow, stack);
}

lp_shadow_stack lp_shadow_begin(const lp_linux *kernel)
{
    lp_shadow_stack shadow = {.state.handlers = lp_current_thread(kernel)->handlers_entered};
    push_frame(&shadow, kernel);
    return shadow;
}

void lp_shadow_notice_handler(lp_shadow_stack *shadow, const lp_linux *kernel)
{
    uint64_t handlers = lp_current_thread(kernel)->handlers_entered;
    if (handlers == shadow->state.handlers) return;
    shadow->state.handlers = handlers;
    uint64_t stack = shadow->state.last_stack, left_at = top_of(shadow)->left_at;
    if (!left_at) top_of(shadow)->left_at = stack; /* It may have a stack of its own. */
    push_frame(shadow, kernel);
    top_of(shadow)->interrupted_stack = stack;
    top_of(shadow)->interrupted_left_at = left_at;
}

static bool holds_return_address(const lp_shadow_stack *shadow, const lp_linux *kernel,
                                 uint64_t address)
{
    uint64_t word;
    return lp_memory_read(&kernel->memory, address, &word, sizeof word) &&
           word == shadow->frames.items[0].return_address;
}

/* Where calls do not push, a function saves its return address anywhere in its frame, or not yet.
 */
static uint64_t find_mark(const lp_shadow_stack *shadow, const lp_linux *kernel)
{
    const lp_shadow_frame *frames = shadow->frames.items;
    uint64_t low = frames[0].left_at ? frames[0].left_at : frames[1].base;
    for (uint64_t at = frames[0].base - sizeof at; at >= low && at < frames[0].base;
         at -= sizeof at)
        if (holds_return_address(shadow, kernel, at)) return at;
    return 0;
}

bool lp_shadow_resume(lp_shadow_stack *shadow, const lp_linux *kernel, bool moved)
{
    lp_shadow_frame *frames = shadow->frames.items;
    uint64_t pc = value_in(kernel, LP_ABI_PC), stack = value_in(kernel, LP_ABI_STACK);
    for (size_t depth = 1; depth < shadow->frames.count; depth++) {
        if (!frames[depth].left_at || frames[depth].return_address != pc) continue;
        uint64_t shift = stack - frames[depth].base, mark = shadow->state.mark;
        /* With no mark, only a PC in the function itself is proof. */
        if (shift &&
            !(moved && (mark ? holds_return_address(shadow, kernel, mark + shift) : depth == 1)))
            continue;
        shadow->frames.count = depth;
        for (size_t i = 0; i < depth; i++) frames[i].base += shift;
        shadow->state.handlers = lp_current_thread(kernel)->handlers_entered;
        start_stretch(shadow, stack);
        return true;
    }
    return false;
}

/* alloca() may go by way of another register, and is no switch of stacks. */
static void watch_stack_pointer(lp_shadow_state *state, lp_reg stack, const lp_uop *uop)
{
    bool is_from_stack = false;
    for (unsigned i = 0; i < LP_MAX_SOURCES && uop->op_class != LP_OP_LOAD; i++)
        is_from_stack |= uop->sources[i] == stack ||
                         state->from_stack[uop->sources[i] / 64] >> uop->sources[i] % 64 & 1;
    for (unsigned i = 0; i < LP_MAX_DESTS; i++) {
        lp_reg dest = uop->dests[i];
        if (dest == LP_NO_REG) continue;
        state->has_loaded |= dest == stack && !is_from_stack;
        state->from_stack[dest / 64] &= ~(UINT64_C(1) << dest % 64);
        state->from_stack[dest / 64] |= (uint64_t)is_from_stack << dest % 64;
    }
}

static void pop_frame(lp_shadow_stack *shadow)
{
    lp_shadow_frame popped = shadow->frames.items[--shadow->frames.count];
    if (!popped.interrupted_stack) return;
    shadow->state.last_stack = popped.interrupted_stack;
    top_of(shadow)->left_at = popped.interrupted_left_at;
}

/* As after a longjmp, or an exception that is caught within the call. */
static bool lands_in_frame(lp_shadow_stack *shadow, uint64_t stack)
{
    const lp_shadow_frame *frames = shadow->frames.items;
    for (size_t i = 0; i < shadow->frames.count; i++) {
        uint64_t low = frames[i].left_at ? frames[i].left_at : frames[i + 1].base;
        if (stack < low || stack >= frames[i].base) continue;
        shadow->frames.count = i + 1;
        top_of(shadow)->left_at = 0;
        return true;
    }
    return false;
}

/* A return or an indirect jump. `switches` if it may be to another stack. */
static lp_call_fate follow_transfer(lp_shadow_stack *shadow, const lp_linux *kernel, bool switches,
                                    uint64_t stack_before)
{
    uint64_t pc = value_in(kernel, LP_ABI_PC), stack = shadow->state.last_stack;
    const lp_shadow_frame *top = top_of(shadow);
    if (pc == top->return_address &&
        (stack == top->base || (switches && shadow->frames.count == 1))) {
        pop_frame(shadow);
    } else if (switches) {
        bool stays = lp_shadow_resume(shadow, kernel, true) || lands_in_frame(shadow, stack);
        return stays ? LP_CALL_GOES_ON : LP_CALL_IS_PARKED;
    } else if (stack_before <= top->base) {
        /* An unwinder that adds to the stack pointer. Only a leaf runs at its own base. */
        for (uint64_t slack = !kernel->isa->call_pushes;
             shadow->frames.count && !top_of(shadow)->left_at &&
             stack >= top_of(shadow)->base + slack;
             slack = 0)
            shadow->frames.count--;
    }
    return shadow->frames.count ? LP_CALL_GOES_ON : LP_CALL_HAS_ENDED;
}

lp_call_fate lp_shadow_follow(lp_shadow_stack *shadow, const lp_linux *kernel, const lp_run *run,
                              uint64_t *resumes_at)
{
    lp_shadow_state *state = &shadow->state;
    lp_branch_kind branch = LP_NOT_A_BRANCH;
    for (uint32_t i = 0; i < run->count; i++) {
        const lp_instruction *instruction = lp_code_at(kernel->host.code, run->instructions[i]);
        for (unsigned j = 0; j < instruction->uop_count; j++)
            watch_stack_pointer(state, kernel->isa->stack_register, &instruction->uops[j]);
        branch = instruction->branch;
    }
    *resumes_at = 0;
    if (!branch) return LP_CALL_GOES_ON;

    lp_shadow_frame *top = top_of(shadow);
    uint64_t before = state->last_stack, stack = value_in(kernel, LP_ABI_STACK);
    uint64_t in_frame = stack + (lp_branch_is_call(branch) ? kernel->isa->call_pushes : 0);
    /* An epilogue loads it from the frame pointer, and stays within the frame. */
    bool jumped = state->has_loaded && (top->left_at || in_frame < before || in_frame > top->base);
    if (jumped && !top->left_at) {
        top->left_at = before;
        state->mark = find_mark(shadow, kernel);
        *resumes_at = top->return_address;
    }
    start_stretch(shadow, stack);
    if (lp_branch_is_call(branch)) push_frame(shadow, kernel);
    if (branch != LP_BRANCH_RETURN && branch != LP_BRANCH_INDIRECT_JUMP) return LP_CALL_GOES_ON;
    return follow_transfer(shadow, kernel, jumped || (branch == LP_BRANCH_RETURN && top->left_at),
                           before);
}
