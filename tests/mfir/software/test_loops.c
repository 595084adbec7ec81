#include "base/alloc.h"
#include "mfir/software/loops.h"
#include "tests/support/scratch.h"

#define LOOPS_OF(blocks, ...) \
    lp_test_keep(lp_find_loops((blocks), (const lp_block_edge[]){__VA_ARGS__}, \
                               LP_COUNT_OF(((const lp_block_edge[]){__VA_ARGS__}))))

static void an_inner_loop_points_to_the_one_around_it(LP_UNUSED_STATE)
{
    const lp_block_loops *loops = LOOPS_OF(5, {0, 1}, {1, 2}, {2, 2}, {2, 3}, {3, 1}, {3, 4});
    const uint32_t headers[] = {LP_NO_BLOCK, 1, 2, 1, LP_NO_BLOCK};
    for (size_t block = 0; block < LP_COUNT_OF(headers); block++)
        assert_int_equal(loops[block].header, headers[block]);
    assert_int_equal(loops[2].outer, 1);
    assert_int_equal(loops[1].outer, LP_NO_BLOCK);
}

static void two_ways_back_to_one_header_make_one_loop(LP_UNUSED_STATE)
{
    const lp_block_loops *loops = LOOPS_OF(3, {0, 1}, {0, 2}, {1, 0}, {2, 0});
    for (size_t block = 0; block < 3; block++) assert_int_equal(loops[block].header, 0);
    assert_int_equal(loops[0].outer, LP_NO_BLOCK);
}

static void a_cycle_with_two_ways_in_or_none_is_no_loop(LP_UNUSED_STATE)
{
    const lp_block_loops *loops = LOOPS_OF(5, {0, 1}, {0, 2}, {1, 2}, {2, 1}, {3, 4}, {4, 3});
    for (size_t block = 0; block < 5; block++) assert_int_equal(loops[block].header, LP_NO_BLOCK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inner_loop_points_to_the_one_around_it),
        cmocka_unit_test(two_ways_back_to_one_header_make_one_loop),
        cmocka_unit_test(a_cycle_with_two_ways_in_or_none_is_no_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
