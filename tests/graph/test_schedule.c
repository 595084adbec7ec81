#include "graph/schedule.h"
#include "tests/support/test.h"
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { TILES = 300, GROUPS = 5, PAUSE_EVERY = 7, NEVER = TILES };

typedef struct {
    _Atomic uint64_t prepared, timed[GROUPS], faults;
    uint64_t fails_at;
} ledger;

static bool pauses(uint64_t tile)
{
    return tile % PAUSE_EVERY == 0;
}

static lp_status prepare(void *context, uint64_t tile, lp_tile_sequel *sequel, lp_error *err)
{
    (void)err;
    ledger *seen = context;
    uint64_t still_live = tile && !pauses(tile - 1);
    seen->faults += seen->prepared != tile;
    for (size_t group = 0; group < GROUPS; group++)
        seen->faults += seen->timed[group] + still_live < tile;
    sched_yield();
    *sequel = tile + 1 == TILES ? LP_TILE_ENDS : pauses(tile) ? LP_TILE_PAUSES : LP_TILE_GOES_ON;
    seen->prepared++;
    return LP_OK;
}

static lp_status time_tile(void *context, uint64_t tile, size_t group, lp_error *err)
{
    ledger *seen = context;
    seen->faults += seen->prepared <= tile || seen->timed[group] != tile;
    if (tile == seen->fails_at && group == 0) return lp_fail(err, LP_BAD_INPUT, "planted");
    for (size_t i = 0; i < group; i++) sched_yield();
    seen->timed[group]++;
    return LP_OK;
}

static void each_group_times_each_tile_in_order_while_it_is_live(LP_UNUSED_STATE)
{
    for (unsigned threads = 1; threads <= GROUPS + 2; threads++) {
        ledger seen = {.fails_at = NEVER};
        lp_error err;
        assert_ok(
            lp_schedule_tiles(&(lp_tile_work){prepare, time_tile, &seen, GROUPS}, threads, &err),
            &err);
        assert_int_equal(seen.faults, 0);
        assert_int_equal(seen.prepared, TILES);
        for (size_t group = 0; group < GROUPS; group++) assert_int_equal(seen.timed[group], TILES);
    }
}

static void a_failure_ends_the_run_with_its_message(LP_UNUSED_STATE)
{
    ledger seen = {.fails_at = 10};
    lp_error err;
    assert_int_equal(lp_schedule_tiles(&(lp_tile_work){prepare, time_tile, &seen, GROUPS}, 3, &err),
                     LP_BAD_INPUT);
    assert_string_equal(err.message, "planted");
    assert_in_range(seen.prepared, seen.fails_at + 1, seen.fails_at + 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_group_times_each_tile_in_order_while_it_is_live),
        cmocka_unit_test(a_failure_ends_the_run_with_its_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
