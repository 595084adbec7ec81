/* ChampSim's results, as its releases print them. */
#include "tests/engine/correlate/reports.h"

#define CORE(n, instructions) \
    "CPU " #n " cumulative IPC: 1 instructions: " #instructions " cycles: 8000\n"
#define MISSES(cache, type, count) cache " " type "  ACCESS: 999  HIT: 1  MISS: " #count "\n"

static void demand_misses_that_took_an_mshr(LP_UNUSED_STATE)
{
    const report it = read_text(
        "*** ChampSim Multicore Out-of-Order Simulator ***\n"
        "Heartbeat CPU 0 instructions: 10 cycles: 90 heartbeat IPC: 0.1 cumulative IPC: 0.1\n"
        "Region of Interest Statistics\n\n" CORE(
            0, 10000) "CPU 0 Branch Prediction Accuracy: 96.49% MPKI: 7.22 Average ROB Occupancy "
                      "at Mispredict: 7\n"
                      "cpu0->cpu0_L1D TOTAL        ACCESS: 900 HIT: 400 MISS: 500 MSHR_MERGE: 45\n"
                      "cpu0->cpu0_L1D LOAD         ACCESS: 500 HIT: 400 MISS: 100 MSHR_MERGE: 40\n"
                      "cpu0->cpu0_L1D PREFETCH     ACCESS: 380 HIT:   0 MISS: 380 MSHR_MERGE: 0\n"
                      "cpu0->cpu0_L1D WRITE        ACCESS:  20 HIT:   0 MISS:  20 MSHR_MERGE: 5\n"
                      "cpu0->LLC LOAD      ACCESS: 50  HIT: 20  MISS: 33 MISS_MERGE: 3\n"
                      "cpu0->LLC RFO       ACCESS: 10  HIT:  0  MISS: 10 MISS_MERGE: 0\n"
                      "cpu0->LLC WRITE     ACCESS: 70  HIT:  0  MISS: 70 MISS_MERGE: 0\n",
        "champsim");
    assert_near(it.values[LP_METRIC_IPC], 1.25, EXACT);
    assert_near(it.values[LP_METRIC_BRANCH_MPKI], 7.22, EXACT);
    assert_near(it.values[LP_METRIC_L1D_MPKI], (60 + 15) / 10.0, EXACT);
    assert_near(it.values[LP_METRIC_LLC_MPKI], 4, EXACT);
    assert_string_equal(it.warnings, "");
}

static void each_core_has_its_own_misses_in_every_release(LP_UNUSED_STATE)
{
#define WHOLE \
    "Total Simulation Statistics (not including warmup)\n" CORE(0, 7777) \
        MISSES("LLC", "LOAD", 777) CORE(1, 7777) "Region of Interest Statistics\n"
    static const char *const releases[] = {
        WHOLE CORE(0, 1000) MISSES("L1D", "LOAD", 20) MISSES("LLC", "LOAD", 3)
            MISSES("LLC", "RFO", 2) CORE(1, 2000) MISSES("L1D", "LOAD", 80)
                MISSES("LLC", "LOAD", 17) MISSES("LLC", "RFO", 1),
        WHOLE CORE(0, 1000) CORE(1, 2000) MISSES("LLC", "LOAD", 3) MISSES("LLC", "RFO", 2)
            MISSES("LLC", "LOAD", 17) MISSES("LLC", "RFO", 1) MISSES("cpu0_L1D", "LOAD", 20)
                MISSES("cpu0_L1D", "LOAD", 0) MISSES("cpu1_L1D", "LOAD", 0)
                    MISSES("cpu1_L1D", "LOAD", 80),
        WHOLE CORE(0, 1000) CORE(1, 2000) MISSES("cpu0->LLC", "LOAD", 5)
            MISSES("cpu1->LLC", "LOAD", 18) MISSES("cpu0->cpu0_L1D", "LOAD", 20)
                MISSES("cpu0->cpu1_L1D", "LOAD", 0) MISSES("cpu1->cpu1_L1D", "LOAD", 80),
        "[{\"name\": \"Simulation\", \"roi\": {\"cores\": [{\"instructions\": 1000, \"cycles\": "
        "8000}, {\"instructions\": 2000, \"cycles\": 8000}],\n"
        " \"LLC\": {\"LOAD\": {\"miss\": [5, 18]}}, \"cpu0_L1D\": {\"LOAD\": {\"miss\": [20, 0]}}, "
        "\"cpu1_L1D\": {\"LOAD\": {\"miss\": [0, 80]}}}}]"};
#undef WHOLE
    for (size_t i = 0; i < LP_COUNT_OF(releases); i++) {
        const char *path = lp_test_write("out.txt", releases[i]);
        const report first = read_path(path, "champsim"),
                     second =
                         read_chosen(path, "champsim", (lp_run_choice){.has_cpu = true, .cpu = 1});
        assert_near(first.values[LP_METRIC_INSTRUCTIONS], 1000, EXACT);
        assert_near(first.values[LP_METRIC_L1D_MPKI], 20, EXACT);
        assert_near(first.values[LP_METRIC_LLC_MPKI], 5, EXACT);
        assert_contains(first.warnings, "CPU 0 is used");
        assert_near(second.values[LP_METRIC_L1D_MPKI], 40, EXACT);
        assert_near(second.values[LP_METRIC_LLC_MPKI], 9, EXACT);
    }
}

static void json_gives_its_region_of_interest(LP_UNUSED_STATE)
{
    const report it =
        read_text("[{\"name\":\"Simulation\",\"roi\":{\"DRAM\":[],\"cores\":[{\"Avg ROB occupancy "
                  "at mispredict\":null,\"cycles\":4000,\"instructions\":2000,"
                  "\"mispredict\":{\"BRANCH_CONDITIONAL\":20,\"BRANCH_RETURN\":4}}],"
                  "\"cpu0_L1D\":{\"LOAD\":{\"hit\":[9],\"miss\":[50],\"mshr_merge\":[20]},"
                  "\"PREFETCH\":{\"miss\":[99]},\"WRITE\":{\"miss\":[12],\"mshr_merge\":[2]}},"
                  "\"cpu0_DTLB\":{\"LOAD\":{\"miss\":[7]}}},\"sim\":{\"cores\":[{\"cycles\":1,"
                  "\"instructions\":1}]}}]",
                  "champsim");
    assert_near(it.values[LP_METRIC_IPC], 0.5, EXACT);
    assert_near(it.values[LP_METRIC_BRANCH_MPKI], 12, EXACT);
    assert_near(it.values[LP_METRIC_L1D_MPKI], 20, EXACT);
    assert_string_equal(it.warnings, "");
    assert_refused("[{\"roi\": {}}]", "did the run finish?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(demand_misses_that_took_an_mshr),
        cmocka_unit_test(each_core_has_its_own_misses_in_every_release),
        cmocka_unit_test(json_gives_its_region_of_interest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
