/* mfir/software/stack_numbers.h: numbers the call stacks of one execution, and keeps them in its
 * code table. The numbers depend on the calls' addresses alone, so every pass gives the same.
 *
 * Recursion would make stacks without end, so a call goes back to an earlier stack that ended with
 * it, if every call since was on that one already. With the calls m, a and b:
 *
 *   m a b   + a  =  m a b a    b is new since the first a
 *   m a b a + b  =  m a b
 *
 * So a stack still has each call that is open, and each of them follows one of its real callers. */
#ifndef LP_MFIR_SOFTWARE_STACK_NUMBERS_H
#define LP_MFIR_SOFTWARE_STACK_NUMBERS_H
#include "base/map.h"
#include "mfir/schema/code.h"

/* Set `code`, which has no stacks yet, and zero the rest. */
typedef struct {
    lp_code *code;
    lp_map inner;                /* From a stack and a call to the stack that they make. */
    LP_ARRAY(uint16_t) distinct; /* By stack: how many different calls it has. */
} lp_stack_numbers;

/* The stack within a call that is made from `outer`. Where there is no room for one more, it ends
 * with LP_LOST_CALLS. */
uint32_t lp_stack_within(lp_stack_numbers *numbers, uint32_t outer, uint32_t call);
void lp_stack_numbers_free(lp_stack_numbers *numbers);
#endif
