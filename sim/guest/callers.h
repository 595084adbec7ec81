/* sim/guest/callers.h: the call stack of each run of a guest. It follows the calls of each thread,
 * and unwinds the thread's real stack wherever they are in doubt, as they are after any instruction
 * that it has not seen. */
#ifndef LP_SIM_GUEST_CALLERS_H
#define LP_SIM_GUEST_CALLERS_H
#include "sim/guest/linux/kernel.h"
#include "sim/isa/locator.h"
#include "sim/sample/trail.h"

typedef struct lp_guest_callers lp_guest_callers;

/* The stacks go to the kernel's code table. */
lp_guest_callers *lp_guest_callers_new(lp_linux *kernel, lp_modules *modules);
void lp_guest_callers_free(lp_guest_callers *callers); /* Accepts NULL. */

/* The engine's step() on the correct path, which also fills in the stack of a measured run. */
lp_status lp_step_with_callers(lp_guest_callers *callers, bool is_measured, uint64_t limit,
                               lp_run *run, lp_stop *stop, lp_error *err);

/* For code that ran without steps. The first unwinds the current thread's stack. The second takes
 * what that found back to before a branch, so it is given the latest first. The third numbers it.
 */
void lp_callers_unwind(lp_guest_callers *callers);
void lp_callers_undo(lp_guest_callers *callers, lp_trail_branch branch);
uint32_t lp_callers_stack(lp_guest_callers *callers);
#endif
