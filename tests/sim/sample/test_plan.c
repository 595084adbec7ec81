/* Which slots of a run are windows, and the lines that warm them. */
#include "sim/sample/plan.h"
#include "sim/sample/touches.h"
#include "tests/support/test.h"
#include <string.h>

enum { SLOTS = 1 << 18, LINE = LP_TRAIL_LINE_BYTES };

static void a_threshold_keeps_its_share_of_every_stretch_of_the_run(LP_UNUSED_STATE)
{
    enum { STRETCHES = 4 };
    for (uint64_t one_in = 3; one_in < 1000; one_in *= 5)
        for (uint64_t stretch = 0; stretch < STRETCHES; stretch++) {
            uint64_t kept = 0;
            for (uint64_t slot = stretch * SLOTS; slot < (stretch + 1) * SLOTS; slot++)
                kept += lp_is_window(lp_thread_seed(0, 0), slot, LP_EVERY_SLOT / one_in);
            assert_near(kept, (double)SLOTS / (double)one_in, 0.02);
        }
}

static void thinning_keeps_only_windows_that_were_recorded(LP_UNUSED_STATE)
{
    const uint64_t seed = lp_thread_seed(1, 2), early = LP_EVERY_SLOT / 40, late = early / 7;
    uint64_t next = lp_next_window(seed, 0, SLOTS, late);
    for (uint64_t slot = 0; slot < SLOTS; slot++) {
        assert_int_equal(lp_is_window(seed, slot, late), slot == next);
        if (slot != next) continue;
        assert_true(lp_is_window(seed, slot, early));
        next = lp_next_window(seed, slot + 1, SLOTS, late);
    }
}

/* A loop whose period is a multiple of the windows' spacing must not always show the same part. */
static void windows_keep_step_with_no_loop(LP_UNUSED_STATE)
{
    enum { PERIOD = 64 };
    unsigned by_place[PERIOD] = {0};
    for (uint64_t slot = 0; slot < SLOTS; slot++)
        by_place[slot % PERIOD] += lp_is_window(lp_thread_seed(0, 0), slot, LP_EVERY_SLOT / PERIOD);
    for (size_t i = 0; i < PERIOD; i++)
        assert_near(by_place[i], (double)SLOTS / PERIOD / PERIOD, 0.99);
}

static void the_threshold_only_falls_and_leaves_the_planned_flows(LP_UNUSED_STATE)
{
    lp_ledger ledger = {.plan = lp_plan_for(1000000), .threshold = LP_EVERY_SLOT};
    assert_int_equal(lp_ledger_add(&ledger, 5000000, 5000000), LP_EVERY_SLOT);
    assert_near(lp_ledger_add(&ledger, 95000000, 95000000), LP_EVERY_SLOT / 100.0, 0.02);
    ledger.window_touches = 1000000; /* Only the least number of windows can then be warmed. */
    const uint64_t lower = lp_ledger_add(&ledger, 0, 0);
    assert_near(lower, LP_EVERY_SLOT * LP_LEAST_WINDOWS * ledger.plan.slot_flows / 1e8, 0.01);
    ledger.window_touches = 0;
    assert_int_equal(lp_ledger_add(&ledger, 0, 0), lower);
}

/* The reference is a list that moves each line to its end. */
static void touches_are_the_last_lines_in_order_of_use(LP_UNUSED_STATE)
{
    enum { LINES = 300, DEPTH = 200, USES = 5000 };
    uint64_t random = 1, words[USES], order[LINES];
    uint32_t fresh[USES];
    size_t count = 0;
    for (size_t i = 0; i < USES; i++) {
        uint64_t draw = lp_test_random(&random), line = (1 + draw % LINES) * LINE;
        bool writes = draw / LINES % 40 == 0;
        words[i] = lp_trail_word(writes ? LP_TRAIL_WRITE : LP_TRAIL_READ, line + i % LINE);
        size_t at = 0;
        while (at < count && lp_touch_address(order[at]) != line) at++;
        uint64_t touch = (at < count ? order[at] : line) | writes;
        count += at == count;
        memmove(order + at, order + at + 1, (count - 1 - at) * sizeof *order);
        order[count - 1] = touch;
    }
    lp_touches *touches = lp_touches_new(DEPTH);
    assert_int_equal(lp_touches_add_trail(touches, (lp_trail){words, USES}, fresh), LINES);
    const lp_touch_list *list = lp_touches_list(touches);
    assert_int_equal(list->count, DEPTH);
    assert_memory_equal(list->items, order + LINES - DEPTH, DEPTH * sizeof *order);
    lp_touches_free(touches);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_keeps_its_share_of_every_stretch_of_the_run),
        cmocka_unit_test(thinning_keeps_only_windows_that_were_recorded),
        cmocka_unit_test(windows_keep_step_with_no_loop),
        cmocka_unit_test(the_threshold_only_falls_and_leaves_the_planned_flows),
        cmocka_unit_test(touches_are_the_last_lines_in_order_of_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
