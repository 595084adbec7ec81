/* costs/return_stack.h: the circular stack that predicts returns. Overflow overwrites the oldest
 * entry, and underflow reads whatever is there: 0 in a slot that no call has written. */
#ifndef LP_COSTS_RETURN_STACK_H
#define LP_COSTS_RETURN_STACK_H
#include "base/alloc.h"
#include "scenarios/machine.h"
#include <string.h>

typedef struct {
    uint64_t *entries, *saved_entries;
    uint32_t size, top, saved_top;
} lp_return_stack;

static inline lp_return_stack lp_return_stack_new(uint32_t size)
{
    uint64_t *entries = LP_NEW_ARRAY(uint64_t, 2 * (size_t)size);
    return (lp_return_stack){.entries = entries, .saved_entries = entries + size, .size = size};
}

static inline void lp_return_stack_free(lp_return_stack *stack)
{
    free(stack->entries);
    *stack = (lp_return_stack){0};
}

static inline void lp_return_stack_push(lp_return_stack *stack, uint64_t return_pc)
{
    stack->top = stack->top + 1 == stack->size ? 0 : stack->top + 1;
    stack->entries[stack->top] = return_pc;
}

static inline uint64_t lp_return_stack_pop(lp_return_stack *stack)
{
    uint64_t return_pc = stack->entries[stack->top];
    stack->top = (stack->top ? stack->top : stack->size) - 1;
    return return_pc;
}

/* Call it once the mispredicted branch has done its own push or pop. There is one checkpoint. */
static inline void lp_return_stack_checkpoint(lp_return_stack *stack)
{
    stack->saved_top = stack->top;
    memcpy(stack->saved_entries, stack->entries, stack->size * sizeof *stack->entries);
}

static inline void lp_return_stack_repair(lp_return_stack *stack, lp_ras_repair repair)
{
    if (repair == LP_REPAIR_NONE) return;
    stack->top = stack->saved_top;
    stack->entries[stack->top] = stack->saved_entries[stack->top];
    if (repair == LP_REPAIR_FULL)
        memcpy(stack->entries, stack->saved_entries, stack->size * sizeof *stack->entries);
}
#endif
