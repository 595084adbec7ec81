#include "mfir/software/stack_numbers.h"
#include "base/hash.h"

/* An x86 call is found backwards from a return address, so only its end is sure. */
static uint64_t end_of(const lp_code *code, uint32_t call)
{
    if (call == LP_LOST_CALLS) return UINT64_MAX;
    return lp_code_at(code, call)->pc + lp_code_at(code, call)->length;
}

static uint64_t key_of(const lp_code *code, uint32_t outer, uint32_t call)
{
    return lp_mix(lp_mix(end_of(code, call)) + outer);
}

static uint32_t find_or_add(lp_stack_numbers *numbers, uint32_t outer, uint32_t call)
{
    lp_code *code = numbers->code;
    LP_RESERVE(numbers->distinct, (size_t)lp_code_stack_count(code) + 1);
    uint16_t *distinct = numbers->distinct.items;
    uint32_t earlier = outer;
    while (earlier >= LP_FIRST_STACK &&
           end_of(code, lp_code_stack(code, earlier)->call) != end_of(code, call))
        earlier = lp_code_stack(code, earlier)->outer;
    const bool recurs = earlier >= LP_FIRST_STACK;
    if (recurs && distinct[earlier] == distinct[outer]) return earlier;
    const uint32_t inner = lp_code_add_stack(code, outer, call);
    distinct[inner] = distinct[outer] + !recurs;
    return inner;
}

uint32_t lp_stack_within(lp_stack_numbers *numbers, uint32_t outer, uint32_t call)
{
    const lp_code *code = numbers->code;
    const uint64_t *known = lp_map_find(&numbers->inner, key_of(code, outer, call));
    if (known) return (uint32_t)*known;
    const lp_stack *last = outer >= LP_FIRST_STACK ? lp_code_stack(code, outer) : NULL;
    if (last && last->call == LP_LOST_CALLS) return outer;
    /* The other half is kept, so that each stack can still get one with LP_LOST_CALLS. */
    if (numbers->inner.count >= LP_MAX_STACKS / 2 - LP_FIRST_STACK ||
        (last && last->depth + 1 == LP_MAX_CALL_DEPTH))
        call = LP_LOST_CALLS;
    uint64_t *inner = lp_map_at(&numbers->inner, key_of(code, outer, call));
    if (!*inner) *inner = find_or_add(numbers, outer, call);
    return (uint32_t)*inner;
}

void lp_stack_numbers_free(lp_stack_numbers *numbers)
{
    lp_map_free(&numbers->inner);
    free(numbers->distinct.items);
}
