#include "mfir/software/open_calls.h"
#include "base/file.h"
#include "base/text.h"
#include <string.h>

enum {
    MAX_OPEN_CALLS = 1 << 20, /* Of a program that never returns. */
    MAX_TAIL_CALLS = 8,       /* In a row. An interpreter may make nothing else. */
    MAX_SEARCHED_CALLS = 4096,
    MAX_POPPED_BYTES = 4096 /* Of arguments, past which a callee may move its return address. */
};

typedef struct {
    uint32_t number; /* Of its name, from 1; 0 outside any. A cold part has that of its function. */
    bool is_entry, is_linkage, has_symbol, is_known;
} function_facts;

bool lp_is_linkage(lp_function_at function)
{
    return (function.name && lp_ends_with(function.name, "@plt")) ||
           (function.module && lp_starts_with(lp_path_name(function.module), "ld-"));
}

bool lp_has_symbol(lp_function_at function)
{
    return function.name && !strstr(function.name, "+0x");
}

static function_facts function_of(lp_call_follower *follower, uint64_t pc)
{
    _Static_assert(sizeof(function_facts) == sizeof(uint64_t), "a map holds it");
    uint64_t *kept = lp_map_at(&follower->by_pc, pc);
    function_facts facts;
    memcpy(&facts, kept, sizeof facts);
    if (facts.is_known) return facts;
    const lp_function_at found = follower->function_at(follower->context, pc);
    facts = (function_facts){found.name ? lp_names_number(&follower->functions, found.name) + 1 : 0,
                             found.name && found.entry == pc, lp_is_linkage(found),
                             lp_has_symbol(found), true};
    memcpy(kept, &facts, sizeof facts);
    return facts;
}

void lp_call_follower_forget_code(lp_call_follower *follower)
{
    lp_map_free(&follower->by_pc);
}

void lp_call_follower_free(lp_call_follower *follower)
{
    lp_stack_numbers_free(&follower->numbers);
    lp_names_free(&follower->functions);
    lp_map_free(&follower->by_pc);
    free(follower->stays_inside.items);
}

static void keep_calls(lp_open_calls *thread, size_t count)
{
    thread->calls.count = count;
    thread->numbered = LP_MIN(thread->numbered, count);
}

void lp_open_calls_reset(lp_open_calls *thread, uint32_t outside)
{
    keep_calls(thread, 0);
    thread->outside = outside;
    thread->is_doubtful = outside == LP_UNKNOWN_CALLERS;
}

/* How many calls are open, without the tail calls that came last. */
static size_t returning_depth(const lp_open_calls *thread)
{
    size_t depth = thread->calls.count;
    while (depth && thread->calls.items[depth - 1].by == LP_OPENED_BY_JUMP) depth--;
    return depth;
}

/* The one that the next return should close, or NULL. */
static const lp_open_call *innermost(const lp_open_calls *thread)
{
    const size_t depth = returning_depth(thread);
    return depth ? &thread->calls.items[depth - 1] : NULL;
}

static void close_innermost(lp_open_calls *thread)
{
    keep_calls(thread, returning_depth(thread) - 1);
}

void lp_open_calls_divert(const lp_call_follower *follower, lp_open_calls *thread, uint64_t pc,
                          bool is_handler)
{
    const lp_open_call *top = innermost(thread);
    if (top && top->by == LP_OPENED_BY_SIGNAL && top->return_address == pc && !is_handler) {
        close_innermost(thread);
    } else if (is_handler && thread->calls.count < MAX_OPEN_CALLS) {
        /* After a branch, the last instruction may be that of another function. */
        const lp_branch_kind last = lp_code_at(follower->numbers.code, thread->last)->branch;
        const bool has_left = lp_branch_is_call(last) || last == LP_BRANCH_RETURN;
        LP_PUSH(thread->calls,
                (lp_open_call){.return_address = thread->next_pc,
                               .instruction = has_left ? LP_NO_INSTRUCTION : thread->last,
                               .by = LP_OPENED_BY_SIGNAL});
    } else {
        lp_open_calls_reset(thread, LP_UNKNOWN_CALLERS);
    }
}

/* The address of the first access of this class, or 0. */
static uint64_t address_of(const lp_instruction *instruction, lp_op_class op_class,
                           const uint64_t *addresses)
{
    for (unsigned i = 0, access = 0; access < instruction->access_count; i++) {
        if (instruction->uops[i].op_class == op_class) return addresses[access];
        access += lp_uop_accesses_memory(&instruction->uops[i]);
    }
    return 0;
}

static void forget_outer_calls(lp_call_follower *follower, lp_open_calls *thread)
{
    enum { FORGOTTEN = MAX_OPEN_CALLS / 2 };
    lp_open_call *calls = thread->calls.items;
    lp_open_calls_stack(follower, thread);
    thread->outside = calls[FORGOTTEN - 1].stack;
    keep_calls(thread, thread->calls.count - FORGOTTEN);
    memmove(calls, calls + FORGOTTEN, thread->calls.count * sizeof *calls);
}

static void follow_call(lp_call_follower *follower, lp_open_calls *thread, lp_open_call call)
{
    /* A return address that is overwritten is one that nothing will return to. */
    for (const lp_open_call *top;
         (top = innermost(thread)) && top->slot && top->slot <= call.slot;) {
        close_innermost(thread);
        thread->is_doubtful = true;
    }
    /* The code that could not be unwound may have been left by now. */
    thread->is_doubtful |= !thread->calls.count && thread->outside == LP_UNKNOWN_CALLERS;
    if (thread->calls.count >= MAX_OPEN_CALLS) forget_outer_calls(follower, thread);
    LP_PUSH(thread->calls, call);
}

/* Closes the latest call that this function has made, of those from `floor` on, and all in it. */
static bool go_back_to(lp_call_follower *follower, lp_open_calls *thread, uint32_t function,
                       size_t floor)
{
    for (size_t depth = thread->calls.count; function && depth-- > floor;) {
        const uint32_t id = thread->calls.items[depth].instruction;
        if (id == LP_NO_INSTRUCTION ||
            function_of(follower, lp_code_at(follower->numbers.code, id)->pc).number != function)
            continue;
        keep_calls(thread, depth);
        return true;
    }
    return false;
}

static size_t search_floor(const lp_open_calls *thread)
{
    return thread->calls.count - LP_MIN(thread->calls.count, MAX_SEARCHED_CALLS);
}

/* Where a trace has no lengths, a return goes to just past its call, however long that was. */
static bool returns_from(const lp_code *code, const lp_open_call *call, uint64_t target)
{
    if (call->by != LP_OPENED_BY_CALL) return false;
    return target == call->return_address ||
           (target - call->return_address <= LP_MAX_INSTRUCTION_BYTES &&
            !lp_code_at(code, call->instruction)->length);
}

static void follow_return(lp_call_follower *follower, lp_open_calls *thread, uint64_t slot,
                          uint64_t target)
{
    const lp_code *code = follower->numbers.code;
    const lp_open_call *top = innermost(thread);
    if (top && top->by == LP_OPENED_BY_SIGNAL) { /* To the code that ends a handler. */
        keep_calls(thread, returning_depth(thread));
        return;
    }
    if (top && returns_from(code, top, target)) {
        /* Two coroutines may have yielded at the same place. */
        thread->is_doubtful |= slot && top->slot && slot - top->slot > MAX_POPPED_BYTES;
        close_innermost(thread);
        return;
    }
    thread->is_doubtful = true;
    for (size_t depth = thread->calls.count, floor = search_floor(thread); depth-- > floor;) {
        const lp_open_call *call = &thread->calls.items[depth];
        if (!returns_from(code, call, target) && !(slot && slot == call->slot)) continue;
        keep_calls(thread, depth);
        return;
    }
    if (!go_back_to(follower, thread, function_of(follower, target).number, search_floor(thread)))
        lp_open_calls_reset(thread, LP_UNKNOWN_CALLERS);
}

static void follow_jump(lp_call_follower *follower, lp_open_calls *thread, uint32_t id,
                        uint64_t target)
{
    LP_RESERVE(follower->stays_inside, (size_t)id + 1);
    if (follower->stays_inside.items[id]) return;
    const lp_instruction *jump = lp_code_at(follower->numbers.code, id);
    const bool is_indirect = jump->branch == LP_BRANCH_INDIRECT_JUMP;
    const function_facts from = function_of(follower, jump->pc), to = function_of(follower, target);
    follower->stays_inside.items[id] = from.number == to.number && !is_indirect;
    const size_t depth = returning_depth(thread);
    if (from.number == to.number || go_back_to(follower, thread, to.number, depth)) return;
    if (to.is_entry) {
        /* Not every stub has a name. */
        const bool links = from.is_linkage || (is_indirect && !from.has_symbol) ||
                           (to.is_linkage && !from.has_symbol);
        if (depth && from.number && !links && thread->calls.count - depth < MAX_TAIL_CALLS)
            LP_PUSH(thread->calls, (lp_open_call){.instruction = id, .by = LP_OPENED_BY_JUMP});
    } else if (is_indirect && to.number && !to.is_linkage) {
        thread->is_doubtful = true;
        go_back_to(follower, thread, to.number, search_floor(thread));
    }
}

void lp_open_calls_follow(lp_call_follower *follower, lp_open_calls *thread, uint32_t id,
                          const uint64_t *addresses, uint64_t next_pc)
{
    const lp_instruction *instruction = lp_code_at(follower->numbers.code, id);
    const uint64_t end = instruction->pc + instruction->length;
    thread->last = id;
    thread->next_pc = next_pc;
    if (!instruction->branch) return;
    if (instruction->branch == LP_BRANCH_RETURN)
        follow_return(follower, thread, address_of(instruction, LP_OP_LOAD, addresses), next_pc);
    else if (lp_branch_is_call(instruction->branch))
        follow_call(follower, thread,
                    (lp_open_call){.return_address = end,
                                   .slot = address_of(instruction, LP_OP_STORE, addresses),
                                   .instruction = id});
    else if (next_pc != end || instruction->branch != LP_BRANCH_CONDITIONAL)
        follow_jump(follower, thread, id, next_pc);
}

/* Tail calls are left out: a stack holds no trace of them. */
static bool agree(const lp_call_list *first, const lp_call_list *second)
{
    for (size_t i = 0, k = 0;; i++, k++) {
        while (i < first->count && first->items[i].by == LP_OPENED_BY_JUMP) i++;
        while (k < second->count && second->items[k].by == LP_OPENED_BY_JUMP) k++;
        if (i == first->count || k == second->count) return i == first->count && k == second->count;
        if (first->items[i].return_address != second->items[k].return_address ||
            first->items[i].slot != second->items[k].slot)
            return false;
    }
}

void lp_open_calls_correct(lp_open_calls *thread, const lp_call_list *found, bool is_whole)
{
    const bool knows_more =
        thread->outside != LP_UNKNOWN_CALLERS || thread->calls.count > found->count;
    if (is_whole ? thread->outside != LP_NO_CALLERS || !agree(&thread->calls, found)
                 : !knows_more) {
        lp_open_calls_reset(thread, is_whole ? LP_NO_CALLERS : LP_UNKNOWN_CALLERS);
        for (size_t i = 0; i < found->count; i++) LP_PUSH(thread->calls, found->items[i]);
    }
    thread->is_doubtful = false;
}
