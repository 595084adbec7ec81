/* The wrong paths that a recording from another simulator lacks. Each round of the loop is:
 *
 *   STEP: a = next(a);  SKIP: if (rare) goto FIRST;  COUNT: n++;
 *   FIRST: load [a];  SECOND: load [n];  BACK: goto STEP
 */
#include "base/alloc.h"
#include "engine/wrong_paths/completion.h"
#include "tests/support/flows.h"
#include "tests/support/kernels.h"
#include "tests/support/test.h"

enum { STEP, SKIP, COUNT, FIRST, SECOND, BACK, LOOP_LENGTH };
enum { A = 1, N, LOADED, ROUNDS = 60, RARE_ROUND = 30, DEPTH = 20, RECORDED_ADDRESS = 0x7000 };

static uint64_t pc_of(uint32_t id)
{
    return 0x1000 + 4 * (uint64_t)id;
}

static uint64_t address_of(uint32_t load, uint64_t round)
{
    return 0x100000 * (uint64_t)load + 64 * round;
}

static lp_test_flows loop(bool has_recorded_path)
{
    lp_test_flows flows = lp_test_flows_new();
    lp_test_declare(&flows, pc_of(STEP), LP_OP_INT_ALU, A, A, LP_NO_REG);
    lp_test_declare(&flows, pc_of(SKIP), LP_OP_BRANCH, LP_NO_REG, A, LP_NO_REG);
    lp_test_declare(&flows, pc_of(COUNT), LP_OP_INT_ALU, N, N, LP_NO_REG);
    lp_test_declare(&flows, pc_of(FIRST), LP_OP_LOAD, LOADED, A, LP_NO_REG);
    lp_test_declare(&flows, pc_of(SECOND), LP_OP_LOAD, LOADED, N, LP_NO_REG);
    lp_test_declare(&flows, pc_of(BACK), LP_OP_BRANCH, LP_NO_REG, LP_NO_REG, LP_NO_REG);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        const bool skips = round == RARE_ROUND;
        lp_test_execute(&flows, STEP, 0, 0);
        lp_test_execute(&flows, SKIP, skips ? LP_FLOW_TAKEN : 0, pc_of(skips ? FIRST : COUNT));
        for (uint32_t id = COUNT; skips && has_recorded_path && id <= BACK; id++)
            lp_test_execute(&flows, id, LP_FLOW_WRONG_PATH, id == SECOND ? RECORDED_ADDRESS : 0);
        if (!skips) lp_test_execute(&flows, COUNT, 0, 0);
        lp_test_execute(&flows, FIRST, 0, address_of(FIRST, round));
        lp_test_execute(&flows, SECOND, 0, address_of(SECOND, round));
        lp_test_execute(&flows, BACK, LP_FLOW_TAKEN, pc_of(STEP));
    }
    return flows;
}

/* Returns how many flows the rare round's wrong path has. */
static size_t check_path(const lp_batch *batch, const lp_code *code, uint64_t first_by_count)
{
    lp_cursor at = {0};
    lp_cursor_skip(&at, batch, code, RARE_ROUND * LOOP_LENGTH + SKIP);
    lp_cursor_step(&at, lp_code_at(code, SKIP));
    size_t count = 0;
    for (; batch->flags[at.flow] & LP_FLOW_WRONG_PATH; count++) {
        const uint32_t id = (uint32_t)((COUNT + count) % LOOP_LENGTH);
        const uint64_t later = (COUNT + count) / LOOP_LENGTH;
        assert_int_equal(batch->instructions[at.flow], id);
        if (id == FIRST)
            assert_int_equal(batch->addresses[at.access], address_of(FIRST, RARE_ROUND + later));
        if (id == SECOND) assert_int_equal(batch->addresses[at.access], later ? 0 : first_by_count);
        lp_cursor_step(&at, lp_code_at(code, id));
    }
    assert_int_equal(lp_cursor_skip(&at, batch, code, SIZE_MAX),
                     (ROUNDS - RARE_ROUND) * LOOP_LENGTH - FIRST);
    return count;
}

static size_t completed_length(bool has_recorded_path, unsigned holds)
{
    lp_test_flows flows = loop(has_recorded_path);
    lp_source *source = lp_test_source(&flows, flows.flows.count);
    source->facts.holds |= holds;
    lp_machine machine = lp_test_ideal_machine(LP_CORE_OOO);
    machine.wrong_path_depth = machine.wrong_path_max_depth = DEPTH;
    lp_error err;
    const lp_batch *batch;
    assert_ok(lp_machine_set(&machine, "branch.predictor", "bimodal", &err), &err);
    assert_ok(lp_complete_wrong_paths(&source, &machine, &err), &err);
    assert_ok(lp_source_next(source, &batch, &err), &err);
    const size_t length = check_path(batch, source->code, has_recorded_path ? RECORDED_ADDRESS : 0);
    lp_source_close(source);
    lp_test_flows_free(&flows);
    return length;
}

static void a_missing_path_has_the_addresses_that_owe_nothing_to_its_detour(LP_UNUSED_STATE)
{
    assert_int_equal(completed_length(false, LP_HOLDS_PARTIAL_PATHS), DEPTH);
}

static void a_recorded_path_keeps_its_addresses_and_goes_on(LP_UNUSED_STATE)
{
    assert_int_equal(completed_length(true, LP_HOLDS_PARTIAL_PATHS), DEPTH);
}

static void any_other_input_is_left_as_it_is(LP_UNUSED_STATE)
{
    assert_int_equal(completed_length(false, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_path_has_the_addresses_that_owe_nothing_to_its_detour),
        cmocka_unit_test(a_recorded_path_keeps_its_addresses_and_goes_on),
        cmocka_unit_test(any_other_input_is_left_as_it_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
