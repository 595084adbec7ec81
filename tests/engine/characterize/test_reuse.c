#include "engine/characterize/reuse.h"
#include "tests/support/test.h"
#include <string.h>

enum { LINES = 1500 };

/* The definition itself: a line's depth in a move-to-front stack. */
static void touch_stack(uint64_t *stack, lp_reuse_histogram *histogram, uint64_t line)
{
    size_t depth = 0, bucket = 0;
    while (depth < histogram->first_touches && stack[depth] != line) depth++;
    while ((size_t)1 << bucket <= depth) bucket++;
    if (depth == histogram->first_touches)
        histogram->first_touches++;
    else
        histogram->reuses[bucket]++;
    memmove(stack + 1, stack, depth * sizeof *stack);
    stack[0] = line;
}

static void distances_equal_those_of_a_plain_stack(LP_UNUSED_STATE)
{
    uint64_t seed = 1, stack[LINES];
    lp_reuse_histogram expected = {0};
    lp_reuse *reuse = lp_reuse_new(LINES);
    for (int i = 0; i < 30000; i++) {
        uint64_t range = 1 + lp_test_random(&seed) % (i % 2 ? LINES : 30);
        uint64_t line = lp_test_random(&seed) % range;
        lp_reuse_touch(reuse, line);
        touch_stack(stack, &expected, line);
    }
    lp_reuse_histogram found = lp_reuse_histogram_of(reuse);
    assert_int_equal(found.first_touches, expected.first_touches);
    assert_memory_equal(found.reuses, expected.reuses, sizeof found.reuses);
    lp_reuse_free(reuse);
}

static void a_sample_of_lines_finds_a_working_set_beyond_its_limit(LP_UNUSED_STATE)
{
    const uint64_t lines = 48000, laps = 4;
    lp_reuse *reuse = lp_reuse_new(2000);
    for (uint64_t i = 0; i < laps * lines; i++) lp_reuse_touch(reuse, i % lines);
    lp_reuse_histogram found = lp_reuse_histogram_of(reuse);
    assert_true(found.sampling > 1);
    assert_near(found.first_touches, lines, 0.05);
    assert_int_equal(lp_working_set_lines(&found, 0.9), 65536);
    lp_reuse_free(reuse);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_equal_those_of_a_plain_stack),
        cmocka_unit_test(a_sample_of_lines_finds_a_working_set_beyond_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
