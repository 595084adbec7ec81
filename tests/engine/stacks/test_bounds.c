/* What keeps the memory of call stacks bounded, and what it costs the answer. */
#include "graph/stack_cycles.h"
#include "mfir/software/open_calls.h"
#include "tests/support/test.h"

/* Instruction n is a call at 16 * (n + 1). */
static lp_code *calls(uint32_t count)
{
    lp_code *code = lp_code_new();
    for (uint32_t i = 0; i < count; i++)
        lp_code_add(code, &(lp_instruction){.pc = 16 * (i + 1),
                                            .length = 4,
                                            .branch = LP_BRANCH_CALL,
                                            .uops = &(lp_uop){.op_class = LP_OP_BRANCH},
                                            .uop_count = 1});
    return code;
}

static void folded_recursion_keeps_every_open_call_and_only_real_pairs(LP_UNUSED_STATE)
{
    enum { SITES = 4, STEPS = 20000, MOST_OPEN = 200 };
    lp_stack_numbers numbers = {.code = calls(SITES)};
    uint32_t open[MOST_OPEN], stacks[MOST_OPEN + 1] = {LP_NO_CALLERS}, depth = 0;
    uint64_t seed = 1;
    for (int step = 0; step < STEPS; step++) {
        if (depth == MOST_OPEN || (depth && lp_test_random(&seed) % 2)) {
            depth--;
            continue;
        }
        open[depth] = (uint32_t)(lp_test_random(&seed) % SITES);
        stacks[depth + 1] = lp_stack_within(&numbers, stacks[depth], open[depth]);
        depth++;
        unsigned real = 0, real_pairs = 0, shown = 0, shown_pairs = 0;
        for (uint32_t i = 0; i < depth; i++) {
            real |= 1U << open[i];
            if (i) real_pairs |= 1U << (open[i - 1] * SITES + open[i]);
        }
        const lp_stack *stack = lp_code_stack(numbers.code, stacks[depth]);
        assert_int_equal(stack->call, open[depth - 1]);
        assert_true(stack->depth <= SITES * (SITES + 1) / 2);
        for (shown = 1U << stack->call; stack->outer != LP_NO_CALLERS; shown |= 1U << stack->call) {
            const uint32_t inner = stack->call;
            stack = lp_code_stack(numbers.code, stack->outer);
            shown_pairs |= 1U << (stack->call * SITES + inner);
        }
        assert_int_equal(shown, real);
        assert_int_equal(shown_pairs & ~real_pairs, 0);
    }
    lp_stack_numbers_free(&numbers);
    lp_code_free(numbers.code);
}

static void calls_past_the_limits_are_marked_as_lost(LP_UNUSED_STATE)
{
    enum { SITES = 2 * LP_MAX_CALL_DEPTH };
    lp_stack_numbers numbers = {.code = calls(SITES)};
    uint32_t stack = LP_NO_CALLERS;
    for (uint32_t call = 0; call < SITES; call++) stack = lp_stack_within(&numbers, stack, call);
    assert_int_equal(lp_code_stack(numbers.code, stack)->depth, LP_MAX_CALL_DEPTH);
    assert_int_equal(lp_code_stack(numbers.code, stack)->call, LP_LOST_CALLS);

    uint32_t outer = 0;
    for (uint32_t pair = 0; pair < LP_MAX_STACKS; pair++) {
        outer = lp_stack_within(&numbers, LP_NO_CALLERS, pair % SITES);
        stack = lp_stack_within(&numbers, outer, SITES - 1 - pair / SITES);
    }
    assert_true(lp_code_stack_count(numbers.code) <= LP_MAX_STACKS);
    assert_int_equal(lp_code_stack(numbers.code, stack)->call, LP_LOST_CALLS);
    assert_int_equal(lp_code_stack(numbers.code, stack)->outer, outer);
    lp_stack_numbers_free(&numbers);
    lp_code_free(numbers.code);
}

static void a_program_that_never_returns_keeps_its_outermost_caller(LP_UNUSED_STATE)
{
    enum { CALLS = 3 << 19 };
    lp_call_follower follower = {.numbers.code = calls(2)};
    lp_open_calls thread = {.outside = LP_NO_CALLERS};
    for (uint32_t i = 0; i < CALLS; i++) lp_open_calls_follow(&follower, &thread, i > 0, NULL, 32);
    assert_true(thread.calls.count < CALLS);
    const uint32_t number = lp_open_calls_stack(&follower, &thread);
    const lp_stack *stack = lp_code_stack(follower.numbers.code, number);
    assert_int_equal(stack->depth, 2);
    assert_int_equal(lp_code_stack(follower.numbers.code, stack->outer)->call, 0);
    free(thread.calls.items);
    lp_call_follower_free(&follower);
    lp_code_free(follower.numbers.code);
}

static void a_full_table_keeps_its_sum_and_its_shares(LP_UNUSED_STATE)
{
    enum { LANES = 4096, ROOM = 4096, STACKS = 100000 };
    lp_stack_cycles *table = lp_stack_cycles_new(LANES);
    for (uint32_t stack = 1; stack <= STACKS; stack++) {
        lp_stack_cycles_add(table, (lp_stack_charge){0, 0, 1});
        lp_stack_cycles_add(table, (lp_stack_charge){stack, 0, stack <= STACKS / 2 ? 1 : 5});
    }
    lp_stack_charges charges = lp_stack_cycles_list(table);
    double halves[2] = {0};
    for (size_t i = 1; i < charges.count; i++)
        halves[charges.items[i].stack > STACKS / 2] += charges.items[i].cycles;
    assert_true(charges.count <= ROOM);
    assert_near(charges.items->cycles, STACKS, 0);
    assert_near(halves[0] + halves[1], 3 * STACKS, 0);
    assert_near(halves[0], STACKS / 2.0, 0.02);
    free(charges.items);
    lp_stack_cycles_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folded_recursion_keeps_every_open_call_and_only_real_pairs),
        cmocka_unit_test(calls_past_the_limits_are_marked_as_lost),
        cmocka_unit_test(a_program_that_never_returns_keeps_its_outermost_caller),
        cmocka_unit_test(a_full_table_keeps_its_sum_and_its_shares)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
