/* sim/isa/tail_calls.h: the tail calls that lie between two frames of a stack, which keeps no trace
 * of them. If a frame has called f and the next is in h, then f has jumped there, perhaps by way of
 * others, and the code shows how. */
#ifndef LP_SIM_ISA_TAIL_CALLS_H
#define LP_SIM_ISA_TAIL_CALLS_H
#include "base/symbols/symbols.h"

enum { LP_MAX_INFERRED_JUMPS = 4 };

typedef struct {
    unsigned count;
    struct {
        uint64_t pc;
        uint8_t length; /* 0 if only the function is known, whose entry `pc` then is. */
    } jumps[LP_MAX_INFERRED_JUMPS];
} lp_tail_calls;

/* The direct jumps that lead from the function at `entry` to one of this name. There are none
 * unless a single chain of functions does. */
lp_tail_calls lp_find_tail_calls(lp_elf *elf, uint64_t entry, const char *name);
#endif
