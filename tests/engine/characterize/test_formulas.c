/* The worked examples of the note "Performance Modeling and Correlation", by its sections. */
#include "engine/answers.h"
#include "engine/characterize/formulas.h"
#include "tests/support/test.h"

#define EXACT 1e-9

static void ten_billion_instructions_at_ipc_2_and_3_ghz_take_1_67_seconds(LP_UNUSED_STATE) /* 1.3 */
{
    lp_scenario scenario = {.machine.core_frequency = 3};
    lp_answer answer = {.scenario = &scenario, .figures.cycles = 5000000000};
    lp_answers_derive(&(lp_answers){.items = &answer, .count = 1, .instructions = 10000000000});
    assert_near(answer.ipc, 2, EXACT);
    assert_near(answer.seconds, 1.67, 0.005);
}

static void a_larger_but_slower_l1_loses_by_amat(LP_UNUSED_STATE) /* 2.2 */
{
    assert_near(lp_amat(4, 0.03, 60), 5.8, EXACT);
    assert_near(lp_amat(5, 0.02, 60), 6.2, EXACT);
}

static void halving_mispredictions_halves_their_cpi(LP_UNUSED_STATE) /* 2.2 */
{
    assert_near(lp_branch_cpi(0.20, 0.03, 15), 0.09, EXACT);
    assert_near(lp_branch_cpi(0.20, 0.015, 15), 0.045, EXACT);
}

static void littles_law_sizes_a_shop_and_a_rob(LP_UNUSED_STATE) /* 2.2, 3.1 */
{
    assert_near(lp_occupancy(2, 5), 10, EXACT);
    assert_near(lp_occupancy(2, 30), 60, EXACT);
    assert_near(lp_occupancy(2, 200), 400, EXACT);
}

static void vector_add_is_under_the_slope_and_matmul_under_the_peak(LP_UNUSED_STATE) /* 5 */
{
    const double peak = 200, bandwidth = 100, n = 1024, rounding = 0.01;
    lp_roofline add = lp_roofline_of(peak, bandwidth, 1, 24, 1);
    assert_near(add.ridge, 2, EXACT);
    assert_near(add.intensity, 0.042, rounding);
    assert_near(add.ceiling, 4.2, rounding);
    lp_roofline matmul = lp_roofline_of(peak, bandwidth, 2 * n * n * n, 3 * n * n * 8, 1);
    assert_near(matmul.intensity, 86, rounding);
    assert_near(matmul.ceiling, 200, EXACT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_billion_instructions_at_ipc_2_and_3_ghz_take_1_67_seconds),
        cmocka_unit_test(a_larger_but_slower_l1_loses_by_amat),
        cmocka_unit_test(halving_mispredictions_halves_their_cpi),
        cmocka_unit_test(littles_law_sizes_a_shop_and_a_rob),
        cmocka_unit_test(vector_add_is_under_the_slope_and_matmul_under_the_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
