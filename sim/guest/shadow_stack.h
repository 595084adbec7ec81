/* sim/guest/shadow_stack.h: follows one call whose stack is not its thread's own, as that of a
 * goroutine or a coroutine is not. Such a stack may be left for another, moved, and taken up again
 * by any thread, so the stack pointer alone cannot tell whether the call is still running.
 *
 * When Go's f() needs more stack, for example:
 *
 *   f: call morestack         push a frame: it returns to f+9
 *   morestack: mov rsp, [g0]  the stack pointer is loaded, so f+9 is where the call may resume
 *              call newstack  push a frame; this is still the work of the call
 *   gogo: mov rsp, [g]
 *         jmp rbx             to f+9 on a copy of the stack: the call resumes, and its frames move;
 *                             or to another goroutine: the call is parked until a thread is at f+9
 *
 * A moved stack is known by the call's own return address, which lies as far up it as before.
 * Nothing is decided between two branches, so it does not matter where runs are cut. */
#ifndef LP_SIM_GUEST_SHADOW_STACK_H
#define LP_SIM_GUEST_SHADOW_STACK_H
#include "sim/guest/linux/kernel.h"

typedef struct {
    uint64_t return_address;
    uint64_t base;    /* The stack pointer once it has returned. */
    uint64_t left_at; /* The stack pointer before it went to another stack; 0 if it has not. */
    /* Of a signal handler: what to restore of the code that it interrupted. Otherwise 0. */
    uint64_t interrupted_stack, interrupted_left_at;
} lp_shadow_frame;

/* It holds no pointer. */
typedef struct {
    uint64_t last_stack;                        /* After the last branch. Since then, */
    uint64_t from_stack[LP_REG_COUNT / 64 + 1]; /* the registers that are worked out from it, */
    uint64_t has_loaded;                        /* and whether it has taken any other value. */
    uint64_t mark;     /* Where the stack holds the call's return address; 0 if nowhere. */
    uint64_t handlers; /* As in lp_thread, when last seen. */
} lp_shadow_state;

typedef struct {
    LP_ARRAY(lp_shadow_frame) frames; /* The call's own comes first. */
    lp_shadow_state state;
} lp_shadow_stack;

typedef enum { LP_CALL_GOES_ON, LP_CALL_IS_PARKED, LP_CALL_HAS_ENDED } lp_call_fate;

/* These are all about the current thread. The first is for a function's entry. */
lp_shadow_stack lp_shadow_begin(const lp_linux *kernel);
/* Takes each run of the call. *resumes_at is a new PC at which it may resume, or 0. */
lp_call_fate lp_shadow_follow(lp_shadow_stack *shadow, const lp_linux *kernel, const lp_run *run,
                              uint64_t *resumes_at);
/* Call it before each run, in case a signal handler is about to start. */
void lp_shadow_notice_handler(lp_shadow_stack *shadow, const lp_linux *kernel);
/* True if the thread has come back into the call, whose frames are then brought up to date. Only if
 * `moved` may its stack lie elsewhere than before. */
bool lp_shadow_resume(lp_shadow_stack *shadow, const lp_linux *kernel, bool moved);
#endif
