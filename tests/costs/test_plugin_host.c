/* What a cache offers its plug-ins: a clock, its queues, the level to fill, bypass and branches. */
#include "tests/costs/helpers.h"
#include "tests/costs/plugins/spy.h"
#include <dlfcn.h>
#include <string.h>

#define BASE UINT64_C(0x10000000)
#define LINE(number) (BASE + (uint64_t)(number)*LP_LINE_BYTES)
enum { LATENCY = 200 };

static spy_notes *notes; /* By level. */

/* Gives "plugin:PATH", and clears the notes. */
static const char *spy(int version)
{
    static const char *paths[LP_PLUGIN_VERSION + 1];
    if (!paths[version])
        paths[version] = lp_test_compile(
            lp_test_format("spy%d.so", version),
            "#include \"" LP_SOURCE_DIR "/tests/costs/plugins/spy.c\"\n",
            lp_test_format("-shared -fPIC -DVERSION=%d -I" LP_SOURCE_DIR "/include", version));
    notes = dlsym(dlopen(paths[version], RTLD_NOW), "notes");
    assert_non_null(notes);
    memset(notes, 0, 3 * sizeof *notes);
    return lp_test_format("plugin:%s", paths[version]);
}

static const char *spy_as(const char *key, int version)
{
    return lp_test_format("%s=%s", key, spy(version));
}

static bool admits_all(void *context, lp_cache_id cache)
{
    (void)context, (void)cache;
    return true;
}

static uint64_t arrival_of_last(void *context, lp_cache_id cache, uint64_t line)
{
    (void)cache, (void)line;
    return *(const uint64_t *)context + LATENCY;
}

/* Every line takes LATENCY cycles. */
static void load_at(lp_hierarchy *hierarchy, uint64_t address, uint64_t cycle)
{
    static uint64_t last_cycle;
    const lp_access access = {.kind = LP_ACCESS_LOAD, .pc = 0x400000, .address = address};
    lp_hierarchy_timed_access(hierarchy, &access,
                              (lp_timing){admits_all, arrival_of_last, &last_cycle, cycle});
    last_cycle = cycle;
}

static void a_fill_is_told_once_its_line_has_come_with_its_latency(LP_UNUSED_STATE)
{
    lp_hierarchy *hierarchy = hierarchy_of(MACHINE(spy_as("l1d.prefetcher", 2)));
    load_at(hierarchy, LINE(0), 1000);
    const uint64_t start = notes->seen.cycle;
    load_at(hierarchy, LINE(0), 1000 + LATENCY - 1);
    assert_int_equal(notes->seen.cycle, start + LATENCY - 1);
    assert_true(notes->seen.hit && notes->seen.on_its_way);
    assert_int_equal(notes->fills, 0);

    load_at(hierarchy, LINE(0), 1000 + 3 * LATENCY);
    assert_false(notes->seen.on_its_way);
    assert_int_equal(notes->fills, 1);
    assert_int_equal(notes->filled.address, LINE(0));
    assert_int_equal(notes->filled.cycle, start + LATENCY);
    assert_int_equal(notes->filled.latency, LATENCY);
    lp_hierarchy_free(hierarchy);
}

static void the_lines_in_flight_are_those_asked_for_within_one_latency(LP_UNUSED_STATE)
{
    enum { GAP = 30 };
    lp_hierarchy *hierarchy = hierarchy_of(MACHINE(spy_as("l1d.prefetcher", 2)));
    for (uint64_t i = 0; i < 20; i++) {
        notes->wanted.address = LINE(2 * i + 1);
        load_at(hierarchy, LINE(2 * i), i * GAP);
        const uint64_t earlier = LP_MIN(i, (uint64_t)LATENCY / GAP);
        assert_int_equal(notes->seen.misses_in_flight, 2 * earlier);
        assert_int_equal(notes->seen.prefetches_in_flight, earlier);
    }
    lp_hierarchy_free(hierarchy);
}

static void a_prefetch_fills_the_level_that_it_names_and_carries_its_metadata(LP_UNUSED_STATE)
{
    for (uint32_t down = 0; down < 5; down++) {
        lp_hierarchy *hierarchy =
            hierarchy_of(MACHINE(spy_as("l1d.prefetcher", 2), spy_as("l2.prefetcher", 2)));
        notes->wanted = (lp_plugin_request){LINE(5), down, 77};
        load(hierarchy, LINE(0));
        assert_int_equal(notes[1].seen.kind, LP_PLUGIN_PREFETCH);
        assert_int_equal(notes[1].seen.metadata, 77);
        assert_int_equal(load(hierarchy, LINE(5)).level, LP_LEVEL_L1 + LP_MIN(down, 2));
        lp_hierarchy_free(hierarchy);
    }
}

static void a_request_beyond_the_page_is_refused_where_that_is_not_allowed(LP_UNUSED_STATE)
{
    for (int crosses = 0; crosses < 2; crosses++) {
        lp_hierarchy *hierarchy = hierarchy_of(MACHINE(
            spy_as("l1d.prefetcher", 2), lp_test_format("l1d.prefetch_across_pages=%d", crosses)));
        notes->wanted.address = LINE(64);
        load(hierarchy, LINE(63));
        assert_int_equal(notes->was_accepted, crosses);
        assert_int_equal(lp_hierarchy_l1d_holds(hierarchy, LINE(64)), crosses);
        lp_hierarchy_free(hierarchy);
    }
}

/* Nine lines go through the eight ways of one set. */
static lp_hierarchy *overfilled_with_bypass(int version)
{
    lp_hierarchy *hierarchy =
        hierarchy_of(MACHINE("l1d.size=512", spy_as("l1d.replacement", version)));
    notes->victim = LP_PLUGIN_BYPASS;
    for (int i = 0; i < 9; i++) load(hierarchy, LINE(i));
    return hierarchy;
}

static void a_line_that_bypasses_displaces_none_and_stays_below(LP_UNUSED_STATE)
{
    lp_hierarchy *hierarchy = overfilled_with_bypass(2);
    for (int i = 0; i < 9; i++)
        assert_int_equal(load(hierarchy, LINE(i)).level, i < 8 ? LP_LEVEL_L1 : LP_LEVEL_L2);
    lp_hierarchy_free(hierarchy);
}

static void a_plugin_of_the_first_version_has_no_bypass_clock_or_branches(LP_UNUSED_STATE)
{
    lp_hierarchy *hierarchy = overfilled_with_bypass(1);
    for (uint32_t i = 0; i < 9; i++)
        assert_int_equal(lp_hierarchy_l1d_holds(hierarchy, LINE(i)), i != UINT32_MAX % 8);
    lp_hierarchy_free(hierarchy);

    hierarchy = hierarchy_of(MACHINE(spy_as("l1i.prefetcher", 1), spy_as("l1d.prefetcher", 1)));
    load_at(hierarchy, LINE(0), 1000);
    lp_hierarchy_branch(hierarchy, &(lp_plugin_branch){.pc = BASE});
    assert_int_equal(notes->fills, 1);
    assert_int_equal(notes->branch.pc, 0);
    lp_hierarchy_free(hierarchy);
}

static void only_an_instruction_prefetcher_sees_branches(LP_UNUSED_STATE)
{
    lp_hierarchy *hierarchy =
        hierarchy_of(MACHINE(spy_as("l1i.prefetcher", 2), spy_as("l2.prefetcher", 2)));
    lp_hierarchy_branch(hierarchy, &(lp_plugin_branch){BASE, LINE(9), LP_PLUGIN_CALL, true});
    assert_int_equal(notes[0].branch.next_pc, LINE(9));
    assert_int_equal(notes[1].branch.pc, 0);
    lp_hierarchy_free(hierarchy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fill_is_told_once_its_line_has_come_with_its_latency),
        cmocka_unit_test(the_lines_in_flight_are_those_asked_for_within_one_latency),
        cmocka_unit_test(a_prefetch_fills_the_level_that_it_names_and_carries_its_metadata),
        cmocka_unit_test(a_request_beyond_the_page_is_refused_where_that_is_not_allowed),
        cmocka_unit_test(a_line_that_bypasses_displaces_none_and_stays_below),
        cmocka_unit_test(a_plugin_of_the_first_version_has_no_bypass_clock_or_branches),
        cmocka_unit_test(only_an_instruction_prefetcher_sees_branches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
