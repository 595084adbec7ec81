/* sim/guest/stacks.h: the call stack of a guest's thread, from its ELF files' unwind tables.
 * x86 code that has none, as generated code does not, is taken to have no frame yet or else a frame
 * pointer. However a return address is found, it is believed only if a call comes before it. */
#ifndef LP_SIM_GUEST_STACKS_H
#define LP_SIM_GUEST_STACKS_H
#include "sim/guest/linux/kernel.h"
#include "sim/isa/control.h"
#include "sim/isa/locator.h"
#include "sim/sample/trail.h"

typedef struct {
    uint64_t pc;     /* Where it goes on. */
    uint64_t slot;   /* Where a call has pushed that; or 0. */
    lp_control call; /* It ends at `pc`. It has no length in the first frame, or under a signal. */
} lp_guest_frame;

typedef struct lp_unwind_site lp_unwind_site;

/* Set the first two and zero the rest. */
typedef struct {
    lp_linux *kernel;
    lp_modules *modules;
    LP_ARRAY(lp_guest_frame) frames; /* The last stack found, innermost first. */
    LP_ARRAY(lp_unwind_site) sites;
    lp_map site_numbers;
} lp_guest_unwinder;

/* Finds up to `most` frames, and at least one. True if the last has no caller. */
bool lp_guest_unwind(lp_guest_unwinder *unwinder, uint32_t thread, size_t most);
/* Takes the frames back in time: to before a branch, which may be a call or a return. */
void lp_guest_unwinder_undo(lp_guest_unwinder *unwinder, lp_trail_branch branch);
/* It stays usable, and forgets what it knew of the code. */
void lp_guest_unwinder_clear(lp_guest_unwinder *unwinder);

/* Fills `pcs`, innermost first, with an address within the last instruction that each frame ran,
 * and returns how many. */
size_t lp_thread_stack(lp_linux *kernel, lp_modules *modules, uint32_t thread, uint64_t *pcs,
                       size_t capacity);
#endif
