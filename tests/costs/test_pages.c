/* What depends on pages: walks, placement, huge pages, and prefetchers that stop at their end. */
#include "tests/costs/helpers.h"
#include "tests/support/test.h"

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, START = 1 << 30 };

static size_t walk_reads(lp_hierarchy *tags, uint64_t address)
{
    lp_access_outcome outcome = load(tags, address);
    size_t reads = 0;
    for (size_t i = 0; i < outcome.traffic_count; i++) reads += outcome.traffic[i].walks;
    return reads;
}

static void a_walk_reads_what_the_walk_caches_lack(LP_UNUSED_STATE)
{
    lp_hierarchy *tags = hierarchy_of(MACHINE("tlb.walkers=1"));
    assert_int_equal(walk_reads(tags, START), 4);
    assert_int_equal(walk_reads(tags, START + 8), 0);
    assert_int_equal(walk_reads(tags, START + PAGE), 1);
    assert_int_equal(walk_reads(tags, START + HUGE_PAGE), 2);
    assert_int_equal(walk_reads(tags, 2 * (uint64_t)START), 3);
    lp_hierarchy_free(tags);
}

static void only_whole_huge_pages_that_were_asked_for_are_given(LP_UNUSED_STATE)
{
    lp_source_facts facts = {0};
    LP_PUSH(facts.huge_pages, ((lp_address_range){START - PAGE, START + HUGE_PAGE + 2 * PAGE}));
    for (size_t honoured = 0; honoured <= 1; honoured++) {
        lp_machine machine = MACHINE(honoured ? "tlb.madvise=on" : "tlb.madvise=off");
        lp_hierarchy *tags;
        lp_error err;
        assert_ok(lp_hierarchy_new(&machine, &facts, &tags, &err), &err);
        for (uint64_t address = START - PAGE; address < START + HUGE_PAGE + 2 * PAGE;
             address += PAGE)
            load(tags, address);
        assert_int_equal(counts_of(tags).page_walks, 3 + (honoured ? 1 : HUGE_PAGE / PAGE));
        lp_hierarchy_free(tags);
    }
    free(facts.huge_pages.items);
}

/* Of 16 lines 128 KiB apart, on their second visit. They share one set of 8 ways, where addresses
 * are virtual. Their pages' frames spread them over 32 sets of a 1 MiB L2. */
static size_t l2_hits(lp_machine machine)
{
    lp_hierarchy *tags = hierarchy_of(machine);
    size_t hits = 0;
    for (uint64_t i = 0; i < 32; i++)
        hits += load(tags, START + i % 16 * (128 << 10)).level == LP_LEVEL_L2;
    lp_hierarchy_free(tags);
    return hits;
}

static void physical_addresses_index_l2(LP_UNUSED_STATE)
{
    assert_int_equal(l2_hits(MACHINE("l2.size=1MiB")), 0);
    assert_int_equal(l2_hits(MACHINE("l2.size=1MiB", "tlb.placement=random")), 16);
    assert_int_equal(l2_hits(MACHINE("l2.size=1MiB", "tlb.placement=random", "tlb.page=2MiB")), 0);
}

static size_t dram_loads(lp_machine machine, uint64_t count, int64_t stride)
{
    lp_hierarchy *tags = hierarchy_of(machine);
    size_t misses = 0;
    for (int64_t i = 0; i < (int64_t)count; i++)
        misses += load(tags, (uint64_t)(START - (stride < 0) * LP_LINE_BYTES + i * stride)).level ==
                  LP_LEVEL_DRAM;
    lp_hierarchy_free(tags);
    return misses;
}

static void a_streamer_needs_three_lines_of_each_page(LP_UNUSED_STATE)
{
    lp_machine machine =
        MACHINE("l2.prefetcher=stream", "l2.prefetch_degree=2", "l2.prefetch_across_pages=off");
    assert_int_equal(dram_loads(machine, 5 * PAGE / LP_LINE_BYTES, LP_LINE_BYTES), 5 * 3);
    assert_int_equal(dram_loads(machine, 5 * PAGE / LP_LINE_BYTES, -LP_LINE_BYTES), 5 * 3);
}

static void the_adjacent_line_halves_the_misses_of_a_scan(LP_UNUSED_STATE)
{
    assert_int_equal(dram_loads(MACHINE("l2.adjacent_line=on"), 100, LP_LINE_BYTES), 50);
    assert_int_equal(dram_loads(MACHINE("l2.adjacent_line=on"), 100, 2 * (int64_t)LP_LINE_BYTES),
                     100);
}

static void a_stride_beyond_the_limit_is_not_followed(LP_UNUSED_STATE)
{
    lp_machine machine =
        MACHINE("l1d.prefetcher=stride", "l1d.prefetch_distance=1", "l1d.prefetch_max_stride=2048");
    assert_in_range(dram_loads(machine, 100, 2048), 3, 5);
    assert_int_equal(dram_loads(machine, 100, 2048 + LP_LINE_BYTES), 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_reads_what_the_walk_caches_lack),
        cmocka_unit_test(only_whole_huge_pages_that_were_asked_for_are_given),
        cmocka_unit_test(physical_addresses_index_l2),
        cmocka_unit_test(a_streamer_needs_three_lines_of_each_page),
        cmocka_unit_test(the_adjacent_line_halves_the_misses_of_a_scan),
        cmocka_unit_test(a_stride_beyond_the_limit_is_not_followed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
