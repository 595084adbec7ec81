/* The predictors and prefetchers that gem5's and ChampSim's files name. */
#include "costs/branch_unit.h"
#include "mfir/input.h"
#include "tests/costs/helpers.h"

enum { PC = 0x1000, TARGET = 0x800, LENGTH = 2 };
#define BASE UINT64_C(0x10000000)
#define LINE(number) (BASE + (uint64_t)(number)*LP_LINE_BYTES)

static lp_branch_unit *unit_of(lp_machine machine)
{
    lp_branch_unit *unit;
    lp_error err;
    assert_ok(lp_branch_unit_new(&machine, &unit, &err), &err);
    return unit;
}

static lp_branch_unit *predictor(const char *name, const char *size)
{
    return unit_of(MACHINE(lp_test_format("branch.predictor=%s", name),
                           lp_test_format("branch.size=%s", size)));
}

static lp_prediction decide(lp_branch_unit *unit, uint64_t pc, bool taken)
{
    lp_branch_site site = {pc, TARGET, LP_BRANCH_CONDITIONAL, LENGTH};
    return lp_branch_unit_resolve(unit, &site, taken ? LP_FLOW_TAKEN : 0,
                                  taken ? TARGET : pc + LENGTH);
}

static lp_prediction go(lp_branch_unit *unit, lp_branch_kind kind, uint64_t pc, uint64_t target)
{
    return lp_branch_unit_resolve(unit, &(lp_branch_site){pc, 0, kind, LENGTH}, LP_FLOW_TAKEN,
                                  target);
}

/* Mispredictions in the last 100 of 200 runs of a loop. */
static unsigned loop_misses(const char *name, const char *size, unsigned trips)
{
    lp_branch_unit *unit = predictor(name, size);
    unsigned misses = 0;
    for (unsigned run = 0; run < 200; run++)
        for (unsigned trip = 1; trip <= trips; trip++)
            misses += decide(unit, PC, trip < trips).mispredicted && run >= 100;
    lp_branch_unit_free(unit);
    return misses;
}

static void each_learns_the_loops_that_its_history_covers(LP_UNUSED_STATE)
{
    assert_int_equal(loop_misses("gem5_local", "256", 10), 100);
    assert_int_equal(loop_misses("champsim_bimodal", "4KiB", 10), 100);
    /* 13 outcomes index 8,192 counters, and the exit follows 13 taken branches. */
    assert_int_equal(loop_misses("tournament", "7424", 14), 0);
    assert_int_equal(loop_misses("tournament", "7424", 15), 100);
    assert_int_equal(loop_misses("tournament", "14848", 15), 0);
    assert_int_equal(loop_misses("champsim_gshare", "4KiB", 15), 0);
    /* The last two trips share a counter, which swings across its threshold of 1. */
    assert_int_equal(loop_misses("champsim_gshare", "4KiB", 16), 200);
    assert_int_equal(loop_misses("hashed_perceptron", "64KiB", 20), 0);
    assert_int_equal(loop_misses("tage", "8KiB", 100), 0);
    assert_int_equal(loop_misses("tage", "8KiB", 200), 100);
    assert_int_equal(loop_misses("tage:history=5/300", "8KiB", 200), 0);
}

static void the_loop_predictor_fails_once_iterations_overlap(LP_UNUSED_STATE)
{
    assert_int_equal(loop_misses("ltage", "32KiB", 1000), 0);
    assert_int_equal(loop_misses("ltage:loops=0", "32KiB", 1000), 100);
    assert_in_range(loop_misses("ltage:delay=7", "32KiB", 1000), 100, 200);
}

/* Whether two branches that go opposite ways disturb each other. */
static bool collide(const char *name, const char *size, uint64_t apart)
{
    lp_branch_unit *unit = predictor(name, size);
    unsigned misses = 0;
    for (int i = 0; i < 20; i++) {
        bool missed = decide(unit, PC, true).mispredicted;
        missed |= decide(unit, PC + apart, false).mispredicted;
        misses += missed && i >= 10;
    }
    lp_branch_unit_free(unit);
    return misses > 0;
}

static void tables_of_counters_alias_where_their_indexes_do(LP_UNUSED_STATE)
{
    assert_true(collide("gem5_local", "256", 2));
    assert_false(collide("gem5_local:shift=1", "256", 2));
    assert_true(collide("gem5_local", "256", 4 * UINT64_C(1024)));
    assert_false(collide("gem5_local", "512", 4 * UINT64_C(1024)));
    assert_true(collide("champsim_bimodal", "4KiB", 16381));
    assert_false(collide("champsim_bimodal", "4KiB", 16384));
}

static void short_branches_side_by_side_take_each_others_entry(LP_UNUSED_STATE)
{
    for (const char *const *kind = LP_WORDS("gem5", "basic_btb"); *kind; kind++)
        for (unsigned shift = 1; shift <= 2; shift++) {
            lp_branch_unit *unit = unit_of(MACHINE("branch.predictor=bimodal",
                                                   lp_test_format("branch.targets=%s", *kind),
                                                   lp_test_format("branch.btb_shift=%u", shift)));
            unsigned misses = 0;
            for (uint64_t i = 0; i < 20; i++)
                misses +=
                    go(unit, LP_BRANCH_JUMP, PC + i % 2 * LENGTH, TARGET + i % 2 * 64).btb_miss;
            assert_int_equal(misses, shift == 2 ? 20 : 2);
            lp_branch_unit_free(unit);
        }
}

static void gem5_falls_through_a_branch_that_its_btb_lacks(LP_UNUSED_STATE)
{
    /* Our bimodal starts at "taken". 16 entries put these two branches in one. */
    lp_branch_unit *unit =
        unit_of(MACHINE("branch.predictor=bimodal", "branch.targets=gem5", "branch.btb=16"));
    lp_prediction first = decide(unit, PC, true);
    assert_true(first.mispredicted && first.next_pc == PC + LENGTH);
    assert_false(decide(unit, PC, true).mispredicted);
    decide(unit, PC + 16 * 4, true);
    assert_true(decide(unit, PC, true).mispredicted);
    lp_branch_unit_free(unit);
}

static void basic_btb_knows_a_return_only_by_its_entry(LP_UNUSED_STATE)
{
    enum { DEPTH = 6, STACK = 4, RETURN = 0x2000 };
    lp_branch_unit *unit =
        unit_of(MACHINE("branch.predictor=bimodal", "branch.targets=basic_btb", "branch.ras=4"));
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < DEPTH; i++) go(unit, LP_BRANCH_CALL, PC, TARGET);
        /* A circular stack would be right all the way down this recursion. */
        for (int i = 0; i < DEPTH; i++)
            assert_int_equal(go(unit, LP_BRANCH_RETURN, RETURN, PC + LENGTH).mispredicted,
                             i >= STACK || (round == 0 && i == 0));
    }
    lp_branch_unit_free(unit);
}

static void indirect_targets_follow_the_latest_outcomes(LP_UNUSED_STATE)
{
    for (const char *const *kind = LP_WORDS("gem5", "basic_btb"); *kind; kind++)
        for (unsigned entries = 0; entries <= 4096; entries += 4096) {
            lp_branch_unit *unit = unit_of(MACHINE("branch.predictor=bimodal",
                                                   lp_test_format("branch.targets=%s", *kind),
                                                   lp_test_format("branch.indirect=%u", entries)));
            unsigned misses = 0;
            for (uint64_t i = 0; i < 100; i++) {
                decide(unit, PC, i % 2);
                misses +=
                    go(unit, LP_BRANCH_INDIRECT_JUMP, PC + 64, TARGET + i % 2 * 64).mispredicted &&
                    i >= 50;
            }
            assert_int_equal(misses, entries ? 0 : 50);
            lp_branch_unit_free(unit);
        }
}

static void a_wrong_setting_is_named_with_what_would_work(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"ltage:table=9", "'table' is not one of its settings: it takes tables, tags, history"},
        {"gshare:bits=3", "it takes none"},
        {"perfect:bits=3", "it takes no settings"},
        {"ltage:delay", "delay needs a value"},
        {"ltage:delay=1:delay=2", "delay is given twice"},
        {"ltage:delay=256", "delay takes a whole number from 0 to 255"},
        {"ltage:history=4", "history takes 2 whole numbers from 1 to 1024"},
        {"LTAGE:Tables=9/9", "there are 2 tables and 13 tags"}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_machine machine = MACHINE(lp_test_format("branch.predictor=%s", cases[i][0]));
        lp_branch_unit *unit;
        lp_error err;
        assert_int_equal(lp_branch_unit_new(&machine, &unit, &err), LP_BAD_INPUT);
        assert_contains(err.message, cases[i][1]);
    }
}

/* The misses of one instruction that takes `count` steps from the start of a page. */
static uint64_t misses_of(lp_machine machine, lp_cache_id cache, lp_access_kind kind, uint64_t step,
                          uint64_t count)
{
    lp_hierarchy *hierarchy = hierarchy_of(machine);
    for (uint64_t i = 0; i < count; i++)
        lp_hierarchy_access(hierarchy,
                            &(lp_access){.kind = kind, .pc = PC, .address = BASE + i * step});
    uint64_t misses = counts_of(hierarchy).caches[cache].misses;
    lp_hierarchy_free(hierarchy);
    return misses;
}

static void ip_stride_follows_loads_by_their_lines(LP_UNUSED_STATE)
{
    for (lp_cache_id cache = LP_L1D; cache <= LP_L2; cache++) {
        const char *name = cache == LP_L1D ? "l1d" : "l2";
        lp_machine machine = MACHINE(lp_test_format("%s.prefetcher=ip_stride", name),
                                     lp_test_format("%s.prefetch_distance=1", name),
                                     lp_test_format("%s.prefetch_across_pages=off", name));
        /* In each page one access finds the place, one the stride, and one confirms it. */
        assert_int_equal(misses_of(machine, cache, LP_ACCESS_LOAD, 128, 64), 2 * 3);
        assert_int_equal(misses_of(machine, cache, LP_ACCESS_STORE, 128, 64), 64);
        /* Only the first level sees the second access to a line. */
        assert_int_equal(misses_of(machine, cache, LP_ACCESS_LOAD, 32, 64),
                         cache == LP_L1D ? 32 : 3);
    }
}

static uint64_t gem5_stride_misses(const char *settings, lp_access_kind kind)
{
    return misses_of(MACHINE(lp_test_format("l1d.prefetcher=gem5_stride%s", settings),
                             "l1d.prefetch_degree=4", "l1d.prefetch_distance=1"),
                     LP_L1D, kind, LP_LINE_BYTES, 53);
}

static void gem5_stride_runs_on_by_the_hits_that_it_sees(LP_UNUSED_STATE)
{
    assert_int_equal(gem5_stride_misses("", LP_ACCESS_STORE), 3);
    assert_int_equal(gem5_stride_misses(":stores=0", LP_ACCESS_STORE), 53);
    /* From 1 of 7, the wrong first stride takes it to 0, and four right ones to the threshold. */
    assert_int_equal(gem5_stride_misses(":start=1", LP_ACCESS_LOAD), 2 + 4);
    /* Seeing misses alone, it takes the four lines that it skips for a new stride. */
    assert_true(gem5_stride_misses(":hits=0", LP_ACCESS_LOAD) > 53 / 5);
}

static void ampm_finds_a_stride_whatever_instructions_make_it(LP_UNUSED_STATE)
{
    for (int64_t step = -3; step <= 3; step += 6) {
        lp_hierarchy *hierarchy =
            hierarchy_of(MACHINE("l2.prefetcher=va_ampm_lite", "l2.prefetch_distance=256"));
        for (int64_t i = 0; i < 10; i++)
            lp_hierarchy_access(hierarchy, &(lp_access){.kind = LP_ACCESS_LOAD,
                                                        .pc = PC + 64 * (uint64_t)i,
                                                        .address = LINE(32 + i * step)});
        /* The first access is not marked, and the fourth is the first with two marks behind it. */
        assert_int_equal(counts_of(hierarchy).caches[LP_L2].misses, 4);
        lp_hierarchy_free(hierarchy);
    }
}

/* The figures are ChampSim's own, from results.csv. It counts a BTB miss as a misprediction. */
static void champsims_files_give_champsims_mispredictions(LP_UNUSED_STATE)
{
    enum { WARMUP = 1000000, COUNT = 2000000, MACHINES = 2 };
    static const double their_mpki[MACHINES] = {13.88, 3.667};
    const char *files[MACHINES] = {lp_test_shared("reference/champsim/configs/baseline.json"),
                                   lp_test_shared("reference/champsim/configs/perceptron.json")};
    lp_error err;
    lp_branch_unit *units[MACHINES];
    for (int i = 0; i < MACHINES; i++) {
        lp_machine machine;
        assert_ok(lp_machine_load(files[i], &machine, &err), &err);
        units[i] = unit_of(machine);
    }
    lp_source *source;
    assert_ok(lp_input_open_flows(&(lp_input){.path = lp_test_shared(
                                                  "reference/champsim/traces/sqlite.champsim.xz")},
                                  &(lp_region){.warmup = WARMUP, .count = COUNT}, &source, &err),
              &err);
    double misses[MACHINES] = {0};
    for (const lp_batch *batch; lp_source_next(source, &batch, &err) == LP_OK && batch;)
        for (size_t flow = 0, branch = 0; flow < batch->count; flow++) {
            lp_branch_site site =
                lp_branch_site_of(lp_code_at(source->code, batch->instructions[flow]));
            for (int i = 0; site.kind && i < MACHINES; i++) {
                lp_prediction guess = lp_branch_unit_resolve(units[i], &site, batch->flags[flow],
                                                             batch->targets[branch]);
                misses[i] += (guess.mispredicted || guess.btb_miss) && !batch->warmup;
            }
            branch += site.kind != LP_NOT_A_BRANCH;
        }
    for (int i = 0; i < MACHINES; i++) {
        assert_near(1000 * misses[i] / COUNT, their_mpki[i], 0.01);
        lp_branch_unit_free(units[i]);
    }
    lp_source_close(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_learns_the_loops_that_its_history_covers),
        cmocka_unit_test(the_loop_predictor_fails_once_iterations_overlap),
        cmocka_unit_test(tables_of_counters_alias_where_their_indexes_do),
        cmocka_unit_test(short_branches_side_by_side_take_each_others_entry),
        cmocka_unit_test(gem5_falls_through_a_branch_that_its_btb_lacks),
        cmocka_unit_test(basic_btb_knows_a_return_only_by_its_entry),
        cmocka_unit_test(indirect_targets_follow_the_latest_outcomes),
        cmocka_unit_test(a_wrong_setting_is_named_with_what_would_work),
        cmocka_unit_test(ip_stride_follows_loads_by_their_lines),
        cmocka_unit_test(gem5_stride_runs_on_by_the_hits_that_it_sees),
        cmocka_unit_test(ampm_finds_a_stride_whatever_instructions_make_it),
        cmocka_unit_test(champsims_files_give_champsims_mispredictions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
