/* mfir/software/open_calls.h: the calls that are open in a thread, followed from its flows.
 *
 * Most are opened by a call and closed by a return. A jump to another function's entry is a tail
 * call, and stays open until the call around it closes. A signal handler is a call from the code
 * that it interrupts. Anything else, such as a longjmp, an exception or a switch of coroutines, is
 * settled by a guess and marked as doubtful, so that a reader who has the stack itself can look. */
#ifndef LP_MFIR_SOFTWARE_OPEN_CALLS_H
#define LP_MFIR_SOFTWARE_OPEN_CALLS_H
#include "base/names.h"
#include "mfir/software/stack_numbers.h"

typedef struct {
    const char *name, *module; /* NULL when unknown. */
    uint64_t entry;
} lp_function_at;

/* What the threads of one execution share. Set the first three, and zero the rest. */
typedef struct {
    lp_stack_numbers numbers;
    lp_function_at (*function_at)(void *context, uint64_t pc);
    void *context;

    lp_names functions;
    lp_map by_pc;
    LP_ARRAY(bool) stays_inside; /* By instruction: a direct jump within its function. */
} lp_call_follower;

/* Call it when other code may have come to lie at known addresses. */
void lp_call_follower_forget_code(lp_call_follower *follower);
void lp_call_follower_free(lp_call_follower *follower);
/* Whether a jump out of this function only links two others, as a stub in the PLT does. */
bool lp_is_linkage(lp_function_at function);
bool lp_has_symbol(lp_function_at function); /* Its name is not made up from its address. */

typedef enum { LP_OPENED_BY_CALL, LP_OPENED_BY_JUMP, LP_OPENED_BY_SIGNAL } lp_opened_by;
#define LP_NO_INSTRUCTION UINT32_MAX

typedef struct {
    uint64_t return_address;
    uint64_t slot;        /* Where the call has stored that; 0 if it has not. */
    uint32_t instruction; /* The caller's; for a signal it may be LP_NO_INSTRUCTION. */
    lp_opened_by by;
    uint32_t stack; /* Within it. It is numbered when first needed. */
} lp_open_call;

typedef LP_ARRAY(lp_open_call) lp_call_list; /* Outermost first. */

/* A thread of which nothing is known is zeroed. Release it with free(calls.items). */
typedef struct {
    lp_call_list calls;
    size_t numbered;
    uint32_t outside; /* The stack around the first call. */
    bool is_doubtful;
    uint64_t next_pc; /* Where the last flow leads; 0 when unknown. */
    uint32_t last;    /* Its instruction. */
} lp_open_calls;

/* Starts again, with no call open within `outside`. */
void lp_open_calls_reset(lp_open_calls *thread, uint32_t outside);
/* The thread goes on at `pc`, though its last flow led elsewhere. */
void lp_open_calls_divert(const lp_call_follower *follower, lp_open_calls *thread, uint64_t pc,
                          bool is_handler);
/* Takes a flow of the correct path; one that is no branch may be left out if another follows it.
 * `addresses` are its own. */
void lp_open_calls_follow(lp_call_follower *follower, lp_open_calls *thread, uint32_t id,
                          const uint64_t *addresses, uint64_t next_pc);
/* Settles a doubt by what the stack itself shows. Unless `is_whole`, more lies outside. */
void lp_open_calls_correct(lp_open_calls *thread, const lp_call_list *found, bool is_whole);

/* The stack of the next flow. */
static inline uint32_t lp_open_calls_stack(lp_call_follower *follower, lp_open_calls *thread)
{
    lp_open_call *calls = thread->calls.items;
    uint32_t stack = thread->numbered ? calls[thread->numbered - 1].stack : thread->outside;
    for (; thread->numbered < thread->calls.count; calls[thread->numbered++].stack = stack)
        if (calls[thread->numbered].instruction != LP_NO_INSTRUCTION)
            stack = lp_stack_within(&follower->numbers, stack, calls[thread->numbered].instruction);
    return stack;
}
#endif
