/* Tables, and what is refused. */
#include "tests/engine/correlate/reports.h"

static void a_spreadsheets_table_is_read_by_its_header(LP_UNUSED_STATE)
{
    report measured = read_text("\xef\xbb\xbfWorkload,note,cycles,Instructions\r\n"
                                "\"xz, \"\"fast\"\"\",,400, 1e3\r\n\r\n",
                                "table");
    assert_near(measured.values[LP_METRIC_IPC], 2.5, EXACT);
    measured =
        read_text("note,\"host\nname\",ipc\r\n\"two\r\n\"\"lines\"\",\n# 9\",a,1.5\r\n", "table");
    assert_near(measured.values[LP_METRIC_IPC], 1.5, EXACT);
    assert_refused("note,ipc\n\"a\nb\",1\nc,x\n", ":4:");
    measured = read_text("IPC;L1D MPKI;L2 MPKI\r;;\r1.5;12;n/a\r", "table");
    assert_near(measured.values[LP_METRIC_L1D_MPKI], 12, EXACT);
    measured = read_text("note\tipc\tcycles\n\t1.5\t\n", "table");
    assert_near(measured.values[LP_METRIC_IPC], 1.5, EXACT);
}

static void a_table_may_have_a_title_and_a_locales_numbers(LP_UNUSED_STATE)
{
    report it =
        read_text("Results of Monday\n\ninstructions,cycles\n\"1,500,000\",\"500,000\"\n", "table");
    assert_near(it.values[LP_METRIC_IPC], 3, EXACT);
    it = read_text("sep=;\ninstructions;cycles;l1d_mpki\n1.500.000;500\u00a0000;12,125\n", "table");
    assert_near(it.values[LP_METRIC_IPC], 3, EXACT);
    assert_near(it.values[LP_METRIC_L1D_MPKI], 12.125, EXACT);
    assert_near(read_text("ipc\n1.500\n", "table").values[LP_METRIC_IPC], 1.5, EXACT);
    assert_refused("instructions;cycles\n1.500.000;500.000\n",
                   ":2: '500.000' in column 2 may be thousands");
    assert_refused("ipc,workload\n#DIV/0!,xz\n", ":2: '#DIV/0!' in column 1");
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
        cmocka_unit_test(a_spreadsheets_table_is_read_by_its_header),
        cmocka_unit_test(a_table_may_have_a_title_and_a_locales_numbers),
        cmocka_unit_test(a_file_without_figures_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
