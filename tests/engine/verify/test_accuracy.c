/* A small form of `bench/run accuracy`, with every example, held to the same bounds. */
#include "tests/support/process.h"
#include <math.h>

typedef struct {
    const char *core, *example, *skip;
} point;

static void an_example_is_within_the_bounds(void **state)
{
    const point *run = *state;
    const char *program = lp_test_format("%s/examples/%s", LP_BUILD_DIR, run->example);
    json_t *lanes = lp_test_at(
        LP_LONGPOLE_JSON("run", "-c", run->core, "-s", "accuracy", "--verify", "--skip", run->skip,
                         "--warmup", "20k", "--count", "10k", "--format", "json", "--", program),
        "scenarios");
    size_t count = json_array_size(lanes);
    double baseline = lp_test_number(lanes, "0.verified.cycles"), errors = 0;
    assert_true(count > 24);
    for (size_t i = 0; i < count; i++) {
        json_t *lane = json_array_get(lanes, i);
        double simulated = lp_test_number(lane, "verified.cycles");
        double error = fabs(lp_test_number(lane, "cycles") / simulated - 1);
        double gain = lp_test_number(lane, "speedup") - 1,
               simulated_gain = baseline / simulated - 1;
        if (error > 0.06 ||
            (gain * simulated_gain < 0 && fmax(fabs(gain), fabs(simulated_gain)) >= 0.02))
            fail_msg("%s is off by %.1f%%, and gains %.1f%% for %.1f%%",
                     lp_test_string(lane, "name"), 100 * error, 100 * gain, 100 * simulated_gain);
        errors += error;
    }
    assert_true(errors / (double)count <= 0.01);
}

#define EXAMPLE(core, example, skip) \
    { \
        example " on " core, an_example_is_within_the_bounds, NULL, NULL, &(point) \
        { \
            core, example, skip \
        } \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXAMPLE("skylake", "chase", "4M"),          EXAMPLE("golden-cove", "hash", "2M"),
        EXAMPLE("cortex-a55", "interpreter", "1M"), EXAMPLE("zen4", "matmul", "1M"),
        EXAMPLE("golden-cove", "search", "1M"),     EXAMPLE("skylake", "sort", "1M")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
