/* A small form of `bench/run accuracy`, held to the same bounds. */
#include "tests/support/process.h"
#include <math.h>

static void assert_accurate(const char *core, const char *example, const char *skip)
{
    const char *program = lp_test_format("%s/examples/%s", LP_BUILD_DIR, example);
    json_t *lanes = lp_test_at(LP_LONGPOLE_JSON("run", "-c", core, "-s", "accuracy", "--verify",
                                                "--skip", skip, "--warmup", "20k", "--count", "20k",
                                                "--format", "json", "--", program),
                               "scenarios");
    size_t count = json_array_size(lanes);
    double baseline = lp_test_number(lanes, "0.verified.cycles"), errors = 0, points = 0;
    assert_true(count > 24);
    for (size_t i = 0; i < count; i++) {
        json_t *lane = json_array_get(lanes, i);
        double simulated = lp_test_number(lane, "verified.cycles");
        double error = fabs(lp_test_number(lane, "cycles") / simulated - 1);
        double miss = 100 * fabs(lp_test_number(lane, "speedup") - baseline / simulated);
        if (error > 0.06 || miss > 5)
            fail_msg("%s is off by %.1f%% and %.1f points", lp_test_string(lane, "name"),
                     100 * error, miss);
        errors += error;
        points += miss;
    }
    assert_true(errors / (double)count <= 0.02);
    assert_true(points / (double)count <= 1.5);
}

static void a_recursive_search_on_a_wide_core(LP_UNUSED_STATE)
{
    assert_accurate("golden-cove", "search", "1M");
}

static void quicksort_on_a_narrower_core(LP_UNUSED_STATE)
{
    assert_accurate("skylake", "sort", "1M");
}

static void a_hash_table_on_an_in_order_core(LP_UNUSED_STATE)
{
    assert_accurate("cortex-a55", "hash", "2M");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recursive_search_on_a_wide_core),
        cmocka_unit_test(quicksort_on_a_narrower_core),
        cmocka_unit_test(a_hash_table_on_an_in_order_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
