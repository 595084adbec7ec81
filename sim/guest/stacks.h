/* sim/guest/stacks.h: the call stack of a guest's thread, from its ELF files' unwind tables. */
#ifndef LP_SIM_GUEST_STACKS_H
#define LP_SIM_GUEST_STACKS_H
#include "sim/guest/linux/kernel.h"

/* Fills `pcs`, innermost first, with an address within the last instruction that each frame ran,
 * and returns how many. */
size_t lp_thread_stack(lp_linux *kernel, uint32_t thread, uint64_t *pcs, size_t capacity);
#endif
