/* gem5's stats.txt. */
#include "tests/engine/correlate/reports.h"
#include "tests/support/process.h"

#define DUMP(lines) \
    "\n---------- Begin Simulation Statistics ----------\r\n" lines \
    "---------- End Simulation Statistics   ----------\r\n"
#define CORE(name, instructions, cycles) \
    name ".numCycles " #cycles " # cycles\r\n" name ".commitStats0.numInsts " #instructions "\r\n"

static void an_old_run_gives_the_ipc_that_gem5_printed(LP_UNUSED_STATE)
{
    const report it = read_path(lp_test_shared("traces/gem5-stats.txt"), "gem5");
    assert_near(it.values[LP_METRIC_INSTRUCTIONS], 3724, EXACT);
    assert_near(it.values[LP_METRIC_IPC], 0.146776, 1e-5);
    assert_near(it.values[LP_METRIC_BRANCH_MPKI], 439 / 3.724, EXACT);
    assert_near(it.values[LP_METRIC_L1D_MPKI], 67 / 3.724, EXACT);
    assert_near(it.seconds, 25371 / 2e9, EXACT);
    assert_contains(it.warnings, "wrong paths");
}

static void mispredictions_are_those_that_commit(LP_UNUSED_STATE)
{
#define PREDICTED(lines) \
    read_text(DUMP(CORE("system.cpu", 1000, 500) lines), "gem5").values[LP_METRIC_BRANCH_MPKI]
    assert_near(
        PREDICTED(
            "system.cpu.branchPred.mispredicted_0::DirectCond "
            "9\nsystem.cpu.branchPred.mispredicted_0::total 12\n"
            "system.cpu.branchPred.condIncorrect 20\nsystem.cpu.commit.branchMispredicts 17\n"),
        12, EXACT);
    assert_near(PREDICTED("system.cpu.branchPred.committed_0::total "
                          "80\nsystem.cpu.commit.branchMispredicts 17\n"),
                0, EXACT);
    assert_near(PREDICTED("system.cpu.branchPred.condIncorrect 20\n"), 20, EXACT);
#undef PREDICTED
}

static void the_region_of_interest_is_chosen_among_dumps(LP_UNUSED_STATE)
{
    const char *stats = lp_test_write("stats.txt", DUMP(CORE("system.cpu", 9000, 9000))
                                                       DUMP(CORE("system.cpu", 4000, 2000))
                                                           DUMP(CORE("system.cpu", 90, 900)));
    const report longest = read_path(stats, "gem5");
    assert_near(longest.values[LP_METRIC_INSTRUCTIONS], 9000, EXACT);
    assert_contains(longest.warnings, "of its 3 dumps, number 1 is used");

    const char *ours = lp_test_write("ours.csv", "instructions,cycles\n4001,2000\n");
    assert_near(lp_test_number(LP_LONGPOLE_JSON("correlate", "--format", "json", ours, stats),
                               "comparisons.2.reference"),
                2, EXACT);
    assert_near(lp_test_number(
                    LP_LONGPOLE_JSON("correlate", "--format", "json", "--dump", "3", ours, stats),
                    "comparisons.2.reference"),
                0.1, EXACT);
    assert_contains(assert_exits(LP_LONGPOLE("correlate", "--dump", "4", ours, stats), 1).err,
                    "its last is 3");
    assert_exits(LP_LONGPOLE("correlate", "--dump", "0", ours, stats), 2);
}

static void the_cpu_that_fast_forwards_is_left_out(LP_UNUSED_STATE)
{
#define DETAILED \
    CORE("board.processor.switch.core", 2000, 4000) \
    "board.cache_hierarchy.l1d-cache-0.demandMshrMisses::total " \
    "50\r\nboard.cache_hierarchy.dptw_caches.demandMshrMisses::total 9\r\n" \
    "board.cache_hierarchy.l2caches.demandMshrMisses::total 10\r\n"
    static const char *const files[] = {
        DUMP(CORE("board.processor.start.core", 7000, 7000))
            DUMP("simInsts 9000\r\nboard.processor.start.core.numCycles 0\r\n" DETAILED),
        DUMP("simInsts 9000\r\n" CORE("board.processor.start.core", 7000, 7000) DETAILED)};
#undef DETAILED
    for (size_t i = 0; i < LP_COUNT_OF(files); i++) {
        const report it = read_text(files[i], "gem5");
        assert_near(it.values[LP_METRIC_IPC], 0.5, EXACT);
        assert_near(it.values[LP_METRIC_L1D_MPKI], 25, EXACT);
        assert_near(it.values[LP_METRIC_L2_MPKI], 5, EXACT);
        assert_true(isnan(it.values[LP_METRIC_LLC_MPKI]));
    }
}

static void one_of_several_cores_has_only_its_own_misses(LP_UNUSED_STATE)
{
    const char *path = lp_test_write(
        "stats.txt",
        DUMP(CORE("system.cpu0", 1000, 8000) CORE("system.cpu1", 4000, 8000) CORE(
            "system.cpu10", 10,
            9000) "system.cpu0.dcache.demandMshrMisses::cpu0.data "
                  "7\nsystem.cpu1.dcache.demandMshrMisses::cpu1.data 40\n"
                  "system.l2.demandMshrMisses::cpu0.data 2\nsystem.l2.demandMshrMisses::cpu1.inst "
                  "4\nsystem.l2.demandMshrMisses::cpu1.data 8\n"
                  "system.l2.demandMshrMisses::cpu1.dcache.prefetcher "
                  "100\nsystem.l2.demandMshrMisses::cpu10.data "
                  "1\nsystem.l2.demandMshrMisses::total 115\n"));
    const report busiest = read_path(path, "gem5"),
                 first = read_chosen(path, "gem5", (lp_run_choice){.has_cpu = true});
    assert_near(busiest.values[LP_METRIC_IPC], 0.5, EXACT);
    assert_near(busiest.values[LP_METRIC_L1D_MPKI], 10, EXACT);
    assert_near(busiest.values[LP_METRIC_L2_MPKI], 3, EXACT);
    assert_contains(busiest.warnings, "system.cpu1 is used");
    assert_near(first.values[LP_METRIC_L2_MPKI], 2, EXACT);
}

static void rubys_caches(LP_UNUSED_STATE)
{
    const report three = read_text(
        DUMP(CORE("system.cpu", 1000, 500) "system.ruby.l0_cntrl0.Dcache.m_demand_misses "
                                           "30\nsystem.ruby.l0_cntrl0.Icache.m_demand_misses 3\n"
                                           "system.ruby.l1_cntrl0.cache.m_demand_misses "
                                           "20\nsystem.ruby.l2_cntrl0.L2cache.m_demand_misses 4\n"
                                           "system.ruby.l2_cntrl1.L2cache.m_demand_misses 6\n"),
        "gem5");
    assert_near(three.values[LP_METRIC_L1I_MPKI], 3, EXACT);
    assert_near(three.values[LP_METRIC_L1D_MPKI], 30, EXACT);
    assert_near(three.values[LP_METRIC_L2_MPKI], 20, EXACT);
    assert_near(three.values[LP_METRIC_LLC_MPKI], 10, EXACT);

    const report two_cores = read_text(
        DUMP(CORE("system.cpu0", 2000, 500) CORE(
            "system.cpu1", 1000, 500) "system.ruby.l1_cntrl0.L1Dcache.demand_misses "
                                      "30\nsystem.ruby.l1_cntrl1.L1Dcache.demand_misses 70\n"
                                      "system.ruby.l2_cntrl0.L2cache.demand_misses 4\n"),
        "gem5");
    assert_near(two_cores.values[LP_METRIC_L1D_MPKI], 15, EXACT);
    assert_true(isnan(two_cores.values[LP_METRIC_L2_MPKI]));
    assert_contains(two_cores.warnings, "a shared cache is left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_run_gives_the_ipc_that_gem5_printed),
        cmocka_unit_test(mispredictions_are_those_that_commit),
        cmocka_unit_test(the_region_of_interest_is_chosen_among_dumps),
        cmocka_unit_test(the_cpu_that_fast_forwards_is_left_out),
        cmocka_unit_test(one_of_several_cores_has_only_its_own_misses),
        cmocka_unit_test(rubys_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
