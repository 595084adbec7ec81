/* Where no real file is at hand, the text follows the source of the tool that writes it. */
#include "engine/correlate/runs.h"
#include "tests/support/scratch.h"
#include <math.h>

#define EXACT 1e-9

static lp_measurement read_path(const char *path, const char *tool)
{
    lp_runs runs = {0};
    lp_error err;
    assert_ok(lp_runs_load(path, NULL, &runs, &err), &err);
    assert_int_equal(runs.runs.count, 1);
    assert_string_equal(runs.runs.items->tool, tool);
    lp_measurement measured = runs.runs.items->measured;
    lp_runs_free(&runs);
    return measured;
}

static lp_measurement read_text(const char *text, const char *tool)
{
    return read_path(lp_test_write("report.txt", text), tool);
}

static void assert_refused(const char *text, const char *part)
{
    lp_runs runs = {0};
    lp_error err;
    assert_int_equal(lp_runs_load(lp_test_write("bad.txt", text), NULL, &runs, &err), LP_BAD_INPUT);
    assert_contains(err.message, "bad.txt");
    assert_contains(err.message, part);
    lp_runs_free(&runs);
}

static void a_real_gem5_run_gives_the_ipc_that_gem5_printed(LP_UNUSED_STATE)
{
    lp_measurement measured = read_path(lp_test_shared("traces/gem5-stats.txt"), "gem5");
    assert_near(measured.values[LP_METRIC_INSTRUCTIONS], 3724, EXACT);
    assert_near(measured.values[LP_METRIC_IPC], 0.146776, 1e-5);
    assert_near(measured.values[LP_METRIC_BRANCH_MPKI], 439 / 3.724, EXACT);
    assert_near(measured.values[LP_METRIC_L1D_MPKI], 67 / 3.724, EXACT);
    assert_near(measured.seconds, 25371 / 2e9, EXACT);
}

static void a_recent_gem5_gives_the_busy_core_of_its_last_dump(LP_UNUSED_STATE)
{
    lp_measurement measured =
        read_text("\n---------- Begin Simulation Statistics ----------\r\n"
                  "simInsts 7000 # Number of instructions simulated (Count)\r\n"
                  "board.processor.start.core.numCycles 7000\r\n"
                  "---------- End Simulation Statistics   ----------\r\n"
                  "---------- Begin Simulation Statistics ----------\r\n"
                  "simInsts 9000\r\n"
                  "board.processor.start.core.numCycles 0\r\n"
                  "board.processor.start.core.ipc nan\r\n"
                  "board.processor.switch.core.numCycles 4000\r\n"
                  "board.processor.switch.core.commitStats0.numInsts 2000\r\n"
                  "board.cache_hierarchy.l1d-cache-0.demandMshrMisses::total 50\r\n"
                  "board.cache_hierarchy.dptw_caches.demandMshrMisses::total 9\r\n"
                  "board.cache_hierarchy.l2caches.demandMshrMisses::total 10\r\n"
                  "---------- End Simulation Statistics   ----------\r\n",
                  "gem5");
    assert_near(measured.values[LP_METRIC_IPC], 0.5, EXACT);
    assert_near(measured.values[LP_METRIC_L1D_MPKI], 25, EXACT);
    assert_near(measured.values[LP_METRIC_L2_MPKI], 5, EXACT);
    assert_true(isnan(measured.values[LP_METRIC_LLC_MPKI]));
}

static void champsim_gives_the_demand_misses_of_its_region_of_interest(LP_UNUSED_STATE)
{
    lp_measurement measured = read_text(
        "*** ChampSim Multicore Out-of-Order Simulator ***\n"
        "Heartbeat CPU 0 instructions: 10 cycles: 90 heartbeat IPC: 0.1 cumulative IPC: 0.1\n"
        "Region of Interest Statistics\n\n"
        "CPU 0 cumulative IPC: 1.25 instructions: 10000 cycles: 8000\n"
        "CPU 0 Branch Prediction Accuracy: 96.49% MPKI: 7.22 Average ROB Occupancy at Mispredict: "
        "7\n"
        "cpu0->cpu0_L1D TOTAL        ACCESS: 900 HIT: 400 MISS: 500 MSHR_MERGE: 0\n"
        "cpu0->cpu0_L1D LOAD         ACCESS: 500 HIT: 400 MISS: 100 MSHR_MERGE: 0\n"
        "cpu0->cpu0_L1D PREFETCH     ACCESS: 380 HIT:   0 MISS: 380 MSHR_MERGE: 0\n"
        "cpu0->cpu0_L1D WRITE        ACCESS:  20 HIT:   0 MISS:  20 MSHR_MERGE: 0\n"
        "LLC LOAD      ACCESS: 50  HIT: 20  MISS: 30\n"
        "LLC RFO       ACCESS: 10  HIT:  0  MISS: 10\n"
        "LLC WRITE     ACCESS: 70  HIT:  0  MISS: 70\n",
        "champsim");
    assert_near(measured.values[LP_METRIC_IPC], 1.25, EXACT);
    assert_near(measured.values[LP_METRIC_BRANCH_MPKI], 7.22, EXACT);
    assert_near(measured.values[LP_METRIC_L1D_MPKI], 12, EXACT);
    assert_near(measured.values[LP_METRIC_LLC_MPKI], 4, EXACT);
}

static void perf_counts_add_up_over_intervals_and_kinds_of_core(LP_UNUSED_STATE)
{
    static const char *const forms[] = {
        "# started on Monday\n\n0.61,msec,task-clock:u,610000,100.00,0.5,CPUs utilized\n"
        "6000,,instructions:u,610000,100.00,2.00,insn per cycle\n3000,,cycles:u,610000,100.00,,\n"
        "30,,branch-misses:u,610000,100.00,,\n<not supported>,,LLC-load-misses:u,0,100.00,,\n",
        "1,001;4000;;cpu_core/instructions/u;9;100,00\n1,001;<not counted>;;cpu_atom/cycles/u;0;0\n"
        "2,002;2000;;cpu_atom/instructions/u;9;100,00\n2,002;3000;;cpu_core/cycles/u;9;100,00\n"
        "2,002;30;;cpu_core/branch-misses/u;9;100,00\n"};
    for (size_t i = 0; i < LP_COUNT_OF(forms); i++) {
        lp_measurement measured = read_text(forms[i], "perf");
        assert_near(measured.values[LP_METRIC_IPC], 2, EXACT);
        assert_near(measured.values[LP_METRIC_BRANCH_MPKI], 5, EXACT);
        assert_true(isnan(measured.values[LP_METRIC_LLC_MPKI]));
    }
}

static void a_spreadsheets_table_is_read_by_its_header(LP_UNUSED_STATE)
{
    lp_measurement measured = read_text("\xef\xbb\xbfWorkload,note,cycles,Instructions\r\n"
                                        "\"xz, \"\"fast\"\"\",,400, 1e3\r\n\r\n",
                                        "table");
    assert_near(measured.values[LP_METRIC_IPC], 2.5, EXACT);
    measured = read_text("IPC;L1D MPKI;L2 MPKI\r;;\r1.5;12;n/a\r", "table");
    assert_near(measured.values[LP_METRIC_L1D_MPKI], 12, EXACT);
    measured = read_text("note\tipc\tcycles\n\t1.5\t\n", "table");
    assert_near(measured.values[LP_METRIC_IPC], 1.5, EXACT);
}

static void a_file_without_figures_is_refused_with_the_cause(LP_UNUSED_STATE)
{
    assert_refused("", "empty");
    assert_refused("dear reader\n", "of no known kind");
    assert_refused("--- Begin Simulation Statistics ---\nsimTicks 5\n", "no simInsts");
    assert_refused("*** ChampSim Multicore Out-of-Order Simulator ***\n", "did the run finish?");
    assert_refused("<not supported>,,instructions:u,0,100.00,,\n", "hardware counters");
    assert_refused("workload,ipc\nxz,1\ngzip,fast\n", ":3: 'fast' in column 2");
    assert_refused("workload,ipc\nxz\n", ":2: the row has 1 fields");
    assert_refused("{\"a\": 1}", "no instructions and cycles");
    assert_refused("{\n\"a\": ", ":2:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_gem5_run_gives_the_ipc_that_gem5_printed),
        cmocka_unit_test(a_recent_gem5_gives_the_busy_core_of_its_last_dump),
        cmocka_unit_test(champsim_gives_the_demand_misses_of_its_region_of_interest),
        cmocka_unit_test(perf_counts_add_up_over_intervals_and_kinds_of_core),
        cmocka_unit_test(a_spreadsheets_table_is_read_by_its_header),
        cmocka_unit_test(a_file_without_figures_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
