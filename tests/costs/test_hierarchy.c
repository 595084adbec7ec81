#include "tests/costs/helpers.h"
#include <string.h>

#define BASE UINT64_C(0x10000000)
#define LINE(number) (BASE + (uint64_t)(number)*LP_LINE_BYTES)

/* The textbook cache: each set is a list in order of use. */
static bool reference_access(uint64_t *sets, size_t set_count, size_t ways, uint64_t line)
{
    uint64_t *set = &sets[line % set_count * ways];
    size_t position = 0;
    while (position < ways - 1 && set[position] != line) position++;
    bool hit = set[position] == line;
    memmove(set + 1, set, position * sizeof *set);
    set[0] = line;
    return hit;
}

static void hits_are_those_of_a_textbook_lru_cache(LP_UNUSED_STATE)
{
    static const size_t shapes[][2] = {{64, 12}, {43, 3}, {128, 1}, {1, 100}};
    for (size_t i = 0; i < LP_COUNT_OF(shapes); i++) {
        size_t sets = shapes[i][0], ways = shapes[i][1];
        lp_hierarchy *hierarchy =
            hierarchy_of(MACHINE(lp_test_format("l1d.size=%zu", sets * ways * LP_LINE_BYTES),
                                 lp_test_format("l1d.ways=%zu", ways)));
        uint64_t *reference = LP_NEW_ARRAY(uint64_t, sets * ways), seed = i;
        for (int access = 0; access < 50000; access++) {
            uint64_t address = LINE(lp_test_random(&seed) % (2 * sets * ways));
            assert_int_equal(load(hierarchy, address).level == LP_LEVEL_L1,
                             reference_access(reference, sets, ways, address / LP_LINE_BYTES));
        }
        free(reference);
        lp_hierarchy_free(hierarchy);
    }
}

/* The one level that serves every line of a second walk over `lines`. */
static lp_level level_of_walk(lp_machine machine, unsigned lines)
{
    lp_hierarchy *hierarchy = hierarchy_of(machine);
    for (unsigned i = 0; i < lines; i++) load(hierarchy, LINE(i));
    lp_level level = load(hierarchy, LINE(0)).level;
    for (unsigned i = 1; i < lines; i++) assert_int_equal(load(hierarchy, LINE(i)).level, level);
    lp_hierarchy_free(hierarchy);
    return level;
}

static void a_walk_is_served_by_the_first_level_that_holds_it(LP_UNUSED_STATE)
{
    assert_int_equal(level_of_walk(MACHINE(NULL), 64), LP_LEVEL_L1);
    assert_int_equal(level_of_walk(MACHINE(NULL), 256), LP_LEVEL_L2);
    assert_int_equal(level_of_walk(MACHINE(NULL), 1024), LP_LEVEL_LLC);
    assert_int_equal(level_of_walk(MACHINE(NULL), 2048), LP_LEVEL_DRAM);
    assert_int_equal(level_of_walk(MACHINE("l1d.size=0"), 1), LP_LEVEL_L2);
    assert_int_equal(level_of_walk(MACHINE("l2.size=0"), 256), LP_LEVEL_LLC);
    assert_int_equal(level_of_walk(MACHINE("llc.size=0"), 1024), LP_LEVEL_DRAM);
    assert_int_equal(level_of_walk(MACHINE("l1d.size=32KiB", "l1d.ways=12"), 512), LP_LEVEL_L1);
    assert_int_equal(level_of_walk(MACHINE("l1d.model=recorded"), 2048), LP_LEVEL_L1);
}

static void each_dirty_line_reaches_dram_once(LP_UNUSED_STATE)
{
    enum { DIRTY_LINES = 300, FLUSH_LINES = 10000 };
    for (const char *const *setting = LP_WORDS("l2.size=16KiB", "l2.size=0", "l1d.size=0");
         *setting; setting++) {
        lp_hierarchy *hierarchy = hierarchy_of(MACHINE(*setting));
        size_t written = 0;
        for (unsigned i = 0; i < FLUSH_LINES; i++) {
            lp_access access = {.kind = i < DIRTY_LINES ? LP_ACCESS_STORE : LP_ACCESS_LOAD,
                                .address = LINE(i)};
            lp_access_outcome outcome = lp_hierarchy_access(hierarchy, &access);
            for (size_t t = 0; t < outcome.traffic_count; t++, written++) {
                assert_true(outcome.traffic[t].write_back);
                assert_true(outcome.traffic[t].line < LINE(DIRTY_LINES) / LP_LINE_BYTES);
            }
        }
        assert_int_equal(written, DIRTY_LINES);
        assert_int_equal(counts_of(hierarchy).caches[LP_LLC].cold_misses, 1024);
        lp_hierarchy_free(hierarchy);
    }
}

static lp_cost_counts stream(lp_machine machine, int64_t stride, unsigned accesses)
{
    lp_hierarchy *hierarchy = hierarchy_of(machine);
    for (int64_t i = 0; i < accesses; i++) load(hierarchy, BASE + (uint64_t)(i * stride));
    lp_cost_counts counts = counts_of(hierarchy);
    lp_hierarchy_free(hierarchy);
    return counts;
}

static void a_stream_misses_only_until_its_prefetcher_is_ahead(LP_UNUSED_STATE)
{
    /* One access finds the PC, one the stride and two confirm it; the last of them prefetches. */
    enum { TRAINING = 3, DISTANCE = 8, LINES = 5000 };
    for (const int64_t *stride = (int64_t[]){64, -64, 192, 4160, 0}; *stride; stride++) {
        lp_cost_counts counts = stream(MACHINE("l1d.prefetcher=stride"), *stride, LINES);
        assert_int_equal(counts.caches[LP_L1D].misses, TRAINING + DISTANCE);
        assert_int_equal(counts.caches[LP_L1D].prefetches, LINES - TRAINING);
        assert_int_equal(counts.caches[LP_L1D].useful_prefetches, LINES - TRAINING - DISTANCE);
    }
    assert_int_equal(stream(MACHINE("l1d.prefetcher=stride"), 8, LINES).caches[LP_L1D].misses,
                     1 + DISTANCE);
    assert_int_equal(stream(MACHINE("l2.prefetcher=stride"), 24, LINES).caches[LP_L2].misses,
                     TRAINING + DISTANCE);
    assert_int_equal(stream(MACHINE("llc.prefetcher=stride"), 128, LINES).caches[LP_LLC].misses,
                     TRAINING + DISTANCE);
    assert_int_equal(stream(MACHINE("l1d.prefetcher=next_line"), 8, LINES).caches[LP_L1D].misses,
                     1);
}

static void a_prefetch_says_where_its_line_was_and_its_first_use_is_marked(LP_UNUSED_STATE)
{
    lp_hierarchy *hierarchy = hierarchy_of(MACHINE("l2.prefetcher=next_line"));
    lp_access_outcome first = load(hierarchy, LINE(0));
    assert_int_equal(first.traffic_count, 1);
    assert_int_equal(first.traffic[0].line, LINE(1) / LP_LINE_BYTES);
    assert_int_equal(first.traffic[0].into, LP_LEVEL_L2);
    assert_int_equal(first.traffic[0].from, LP_LEVEL_DRAM);
    lp_access_outcome second = load(hierarchy, LINE(1));
    assert_true(second.level == LP_LEVEL_L2 && second.used_prefetch);
    assert_false(load(hierarchy, LINE(1)).used_prefetch);
    lp_hierarchy_free(hierarchy);
}

static void a_random_chase_sets_off_no_stride_prefetch(LP_UNUSED_STATE)
{
    lp_hierarchy *hierarchy = hierarchy_of(
        MACHINE("l1d.prefetcher=stride", "l2.prefetcher=stride", "llc.prefetcher=stride"));
    uint64_t seed = 5;
    for (int i = 0; i < 100000; i++)
        assert_int_equal(load(hierarchy, LINE(lp_test_random(&seed) % 4096)).traffic_count, 0);
    lp_hierarchy_free(hierarchy);
}

static void a_wrong_path_fills_but_neither_trains_nor_counts(LP_UNUSED_STATE)
{
    lp_hierarchy *hierarchy = hierarchy_of(MACHINE("l1d.prefetcher=next_line"));
    lp_access access = {.kind = LP_ACCESS_LOAD, .wrong_path = true, .address = LINE(0)};
    lp_access_outcome wrong = lp_hierarchy_access(hierarchy, &access);
    assert_true(wrong.level == LP_LEVEL_DRAM && wrong.page_walk && wrong.traffic_count == 0);
    lp_cost_counts counts = counts_of(hierarchy), none = {0};
    assert_memory_equal(&counts, &none, sizeof none);
    lp_access_outcome right = load(hierarchy, LINE(0));
    assert_true(right.level == LP_LEVEL_L1 && !right.tlb_miss);
    lp_hierarchy_free(hierarchy);
}

static void pages_miss_each_tlb_that_they_overflow(LP_UNUSED_STATE)
{
    /* Pages, then the misses of each level over three walks. */
    static const unsigned cases[][3] = {
        {96, 96, 96}, {192, 3 * 192, 192}, {2048, 3 * 2048, 3 * 2048}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_hierarchy *hierarchy = hierarchy_of(MACHINE("tlb.dtlb=96", "tlb.stlb=1024"));
        for (uint64_t access = 0; access < 3 * (uint64_t)cases[i][0]; access++)
            load(hierarchy, BASE + access % cases[i][0] * 4096);
        assert_int_equal(counts_of(hierarchy).dtlb_misses, cases[i][1]);
        assert_int_equal(counts_of(hierarchy).page_walks, cases[i][2]);
        lp_hierarchy_free(hierarchy);
    }
    assert_int_equal(stream(MACHINE("tlb.page=2MiB"), 4096, 1024).dtlb_misses, 2);
}

static lp_level level_of_flow(lp_hierarchy *hierarchy, uint64_t flow)
{
    lp_access access = {.kind = LP_ACCESS_LOAD, .address = BASE, .flow = flow};
    return lp_hierarchy_access(hierarchy, &access).level;
}

static void statistical_levels_draw_by_seed_and_flow_at_their_own_rates(LP_UNUSED_STATE)
{
    enum { FLOWS = 100000 };
    lp_machine machine = MACHINE("l1d.model=statistical", "l1d.hit_rate=60%",
                                 "l2.model=statistical", "l2.hit_rate=50%", "llc.size=0");
    lp_hierarchy *forward = hierarchy_of(machine), *backward = hierarchy_of(machine);
    machine.model_seed++;
    lp_hierarchy *reseeded = hierarchy_of(machine);
    static uint8_t levels[FLOWS];
    unsigned served[LP_LEVEL_COUNT] = {0}, agreed = 0;
    for (unsigned flow = 0; flow < FLOWS; flow++) {
        levels[flow] = level_of_flow(forward, flow);
        served[levels[flow]]++;
        agreed += levels[flow] == level_of_flow(reseeded, flow);
    }
    for (unsigned flow = FLOWS; flow-- > 0;)
        assert_int_equal(level_of_flow(backward, flow), levels[flow]);
    assert_near(served[LP_LEVEL_L1], 0.6 * FLOWS, 0.01);
    assert_near(served[LP_LEVEL_L2], 0.2 * FLOWS, 0.02);
    assert_near(agreed, (0.6 * 0.6 + 2 * 0.2 * 0.2) * FLOWS, 0.02);
    lp_hierarchy_free(forward);
    lp_hierarchy_free(backward);
    lp_hierarchy_free(reseeded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_are_those_of_a_textbook_lru_cache),
        cmocka_unit_test(a_walk_is_served_by_the_first_level_that_holds_it),
        cmocka_unit_test(each_dirty_line_reaches_dram_once),
        cmocka_unit_test(a_stream_misses_only_until_its_prefetcher_is_ahead),
        cmocka_unit_test(a_prefetch_says_where_its_line_was_and_its_first_use_is_marked),
        cmocka_unit_test(a_random_chase_sets_off_no_stride_prefetch),
        cmocka_unit_test(a_wrong_path_fills_but_neither_trains_nor_counts),
        cmocka_unit_test(pages_miss_each_tlb_that_they_overflow),
        cmocka_unit_test(statistical_levels_draw_by_seed_and_flow_at_their_own_rates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
