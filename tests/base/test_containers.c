#include "base/map.h"
#include "base/names.h"
#include "tests/support/test.h"

static void a_map_agrees_with_an_array_under_random_changes(LP_UNUSED_STATE)
{
    enum { KEYS = 500, STRIDE = 4096 };
    uint64_t expected[KEYS] = {0}, seed = 1;
    lp_map map = {0};
    for (uint64_t step = 1; step < 20000; step++) {
        uint64_t key = lp_test_random(&seed) % KEYS;
        const uint64_t *found = lp_map_find(&map, key * STRIDE);
        assert_int_equal(found ? *found : 0, expected[key]);
        if (lp_test_random(&seed) % 2) {
            *lp_map_at(&map, key * STRIDE) = expected[key] = step;
        } else {
            assert_int_equal(lp_map_remove(&map, key * STRIDE), expected[key] != 0);
            expected[key] = 0;
        }
    }
    lp_map_free(&map);
}

static void a_name_is_numbered_once(LP_UNUSED_STATE)
{
    lp_names names = {0};
    assert_int_equal(lp_names_number(&names, "fetch"), 0);
    assert_int_equal(lp_names_number(&names, "issue"), 1);
    assert_int_equal(lp_names_number(&names, "fetch"), 0);
    assert_ptr_equal(lp_names_intern(&names, "issue"), names.texts.items[1]);
    assert_ptr_equal(lp_names_printf(&names, "%ss%s", "is", "ue"), names.texts.items[1]);

    lp_names merged = {0};
    lp_names_number(&merged, "issue");
    lp_names_add_all(&merged, &names);
    assert_int_equal(merged.texts.count, 2);
    assert_string_equal(merged.texts.items[1], "fetch");
    lp_names_free(&merged);
    lp_names_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_under_random_changes),
        cmocka_unit_test(a_name_is_numbered_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
