/* The output of `perf stat`. Each text here describes 6,000 instructions in 3,000 cycles. */
#include "tests/engine/correlate/reports.h"

#define HEADING " Performance counter stats for './job':\n\n"
#define ELAPSED "\n       0.154299592 seconds time elapsed\n"

static report assert_counts(const char *text)
{
    const report it = read_text(text, "perf");
    assert_near(it.values[LP_METRIC_INSTRUCTIONS], 6000, EXACT);
    assert_near(it.values[LP_METRIC_CYCLES], 3000, EXACT);
    return it;
}

static void each_of_its_three_forms(LP_UNUSED_STATE)
{
    static const char *const forms[] = {
        "# started on Monday\n\n0.61,msec,task-clock:u,610000,100.00,0.5,CPUs utilized\n"
        "6000,,instructions:u,610000,100.00,2.00,insn per cycle\n3000,,cycles:u,610000,100.00,,\n"
        "30,,branch-misses:u,610000,100.00,,\n<not supported>,,LLC-load-misses:u,0,100.00,,\n",
        "the program took 77 cycles\n" HEADING
        "              0.61 msec task-clock:u     #    0.500 CPUs utilized\n"
        "             6,000      instructions:u   #    2.00  insn per cycle     ( +-  0.70% )  "
        "(49.98%)\n"
        "                                         #    0.11  stalled cycles per insn\n"
        "             3,000      cycles:u         #    3.1 GHz\n"
        "               500      stalled-cycles-frontend:u #  16.67% frontend cycles idle\n"
        "                30      branch-misses:u  #    1.00% of all branches\n"
        "   <not supported>      LLC-load-misses:u\n" ELAPSED "99 instructions\n",
        "{\"counter-value\" : \"6000.000000\", \"unit\" : \"\", \"event\" : \"instructions\", "
        "\"pcnt-running\" : 100.00}\n"
        "{\"counter-value\" : \"3000.000000\", \"event\" : \"cpu-cycles\"}\n"
        "{\"counter-value\" : \"30.000000\", \"event\" : \"br_misp_retired.all_branches\"}\n"
        "{\"counter-value\" : \"<not counted>\", \"event\" : \"LLC-load-misses\", \"pcnt-running\" "
        ": 0.00}\n"};
    for (size_t i = 0; i < LP_COUNT_OF(forms); i++) {
        const report it = assert_counts(forms[i]);
        assert_near(it.values[LP_METRIC_BRANCH_MPKI], 5, EXACT);
        assert_true(isnan(it.values[LP_METRIC_LLC_MPKI]));
        assert_string_equal(it.warnings, "");
    }
}

static void digits_are_grouped_as_the_locale_has_it(LP_UNUSED_STATE)
{
    static const char *const counts[] = {
        "12345678",   "12,345,678", "12.345.678",           "1,23,45,678",
        "12 345 678", "12'345'678", "12\u2019345\u2019678", "12\u202f345\u202f678"};
    for (size_t i = 0; i < LP_COUNT_OF(counts); i++) {
        const report it = read_text(
            lp_test_format(
                HEADING
                "S0-C0   2   %s  instructions  # 0,33 insn per cycle\nS0-C1 2 1 instructions\n",
                counts[i]),
            "perf");
        assert_near(it.values[LP_METRIC_INSTRUCTIONS], 12345678 + 1, EXACT);
    }
}

static void intervals_and_cpus_add_up_and_their_summary_does_not(LP_UNUSED_STATE)
{
#define INTERVALS \
    "  1.000000001,4000,,instructions,9,100.00,,\n  1.000000001,1000,,cycles,9,100.00,,\n" \
    "  2.000000001,2000,,instructions,9,100.00,,\n  2.000000001,2000,,cycles,9,100.00,,\n"
    assert_counts(INTERVALS);
    assert_counts(INTERVALS
                  " summary,6000,,instructions,9,100.00,,\n summary,3000,,cycles,9,100.00,,\n");
    assert_counts(INTERVALS "6000,,instructions,9,100.00,,\n3000,,cycles,9,100.00,,\n");
    assert_contains(assert_counts(INTERVALS INTERVALS).warnings, "2 runs");
#undef INTERVALS
    assert_counts("#  time  counts unit events\n 1.000000001  5,000  instructions\n 1.000000001  "
                  "3,000  cycles\n"
                  " 2.000000001  1,000  instructions\n 2.000000001  <not counted>  cycles  "
                  "(0.00%)\n\n" HEADING "  6,000  instructions\n  3,000  cycles\n" ELAPSED);
    assert_counts("CPU0,3000,,instructions,9,100.00,,\nCPU1,3000,,instructions,9,100.00,,\nCPU0,"
                  "3000,,cycles,9,100.00,,\n");
    assert_counts("1,5;S0;2;3000;;instructions;9;100,00\n1,5;S1;2;3000;;instructions;9;100,00\n1,5;"
                  "S0;2;3000;;cycles;9;100,00\n");
    assert_counts("{\"cpu\" : \"0\", \"counter-value\" : \"3000\", \"event\" : \"instructions\"}\n"
                  "{\"cpu\" : \"1\", \"counter-value\" : \"3000\", \"event\" : \"instructions\"}\n"
                  "{\"cpu\" : \"1\", \"counter-value\" : \"3000\", \"event\" : \"cycles\"}\n");
}

static void an_event_that_is_counted_again_gives_a_mean(LP_UNUSED_STATE)
{
    const report groups = assert_counts(
        "5900,,instructions,9,50.00,,\n3000,,cycles,9,50.00,,\n6100,,inst_retired.any,9,50.00,,\n"
        "3000,,cpu-cycles,9,50.00,,\n12,,LLC-load-misses,9,50.00,,\n6,,LLC-store-misses,9,50.00,,"
        "\n");
    assert_near(groups.values[LP_METRIC_LLC_MPKI], 3, EXACT);
    assert_string_equal(groups.warnings, "");
    assert_contains(assert_counts(HEADING "5,000 instructions\n3,000 cycles\n" ELAPSED HEADING
                                          "7,000 instructions\n" ELAPSED)
                        .warnings,
                    "2 runs");
    assert_contains(
        assert_counts("5000,,instructions\n7000,,instructions\n3000,,cycles\n").warnings,
        "far apart");
    assert_refused(HEADING "5 instructions\n Performance counter stats for './other':\n",
                   ":4: this is a run of './other'");
}

static void one_privilege_level_is_taken_for_all_events(LP_UNUSED_STATE)
{
    assert_counts("6000,,instructions,1,100.00,,\n5000,,instructions:u,1,100.00,,\n3000,,cycles,1,"
                  "100.00,,\n");
    assert_counts("6000,,instructions:u\n900,,instructions:k\n6900,,instructions\n3000,,cycles:"
                  "upp\n800,,cycles:k\n3800,,cycles\n");
    assert_counts("5000,,instructions:u\n1000,,instructions:k\n3000,,cycles\n");
    const report mixed = assert_counts("6000,,instructions:u\n3000,,cycles:u\n8000,,"
                                       "instructions\n40,,branch-misses\n9,,LLC-load-misses:k\n");
    assert_near(mixed.values[LP_METRIC_BRANCH_MPKI], 5, EXACT);
    assert_true(isnan(mixed.values[LP_METRIC_LLC_MPKI]));
    assert_contains(mixed.warnings, "LLC MPKI is left out");
    assert_true(
        isnan(read_text("6000,,instructions:u\n3000,,cycles\n", "perf").values[LP_METRIC_IPC]));
    assert_refused("6000,,instructions:k\n", "no instructions of the program");
}

static void a_hybrid_cpus_rows_are_weighted_by_their_time(LP_UNUSED_STATE)
{
    /* A quarter of the time on the small cores. */
    assert_counts(
        "3000,,cpu_atom/instructions/,25,25.00,,\n7000,,cpu_core/instructions/,75,75.00,,\n"
        "1500,,cpu_atom/cycles/,25,25.00,,\n3500,,cpu_core/cycles/,75,75.00,,\n");
    /* The same with half of the time lost to multiplexing, with -r, and with decimal commas. */
    assert_counts(
        "3000,,cpu_atom/instructions/u,1,20%,25,12,50,,\n7000,,cpu_core/instructions/"
        "u,0,10%,75,37,50,,\n"
        "<not "
        "counted>,,cpu_atom/cycles/u,0,00%,0,0,00,,\n3000,,cpu_core/cycles/u,0,10%,75,37,50,,\n");
    assert_counts(HEADING "3.000  armv8_cortex_a55/inst_retired/  (12,50%)\n7.000  "
                          "armv8_cortex_a76/inst_retired/  (37,50%)\n"
                          "3.000  armv8_cortex_a76/cpu_cycles/\n9.000  arm_dsu_0/cycles/\n");
    /* Arm's big.LITTLE, where only some events name their PMUs, or one is also counted without. */
    assert_counts("6000,,instructions,100,100.00,,\n1500,,armv8_pmuv3_0/cycles/,25,25.00,,\n"
                  "3500,,armv8_pmuv3_1/cycles/,75,75.00,,\n9000,,arm_cmn_0/cycles/,100,100.00,,\n");
    assert_counts("3000,,instructions,25,25.00,,\n3000,,armv8_cortex_a53/instructions/,25,25.00,,\n"
                  "7000,,armv8_cortex_a72/instructions/,75,75.00,,\n3000,,cycles,100,100.00,,\n");
    /* Each CPU's counters are its own, all the time. */
    assert_counts(
        " Performance counter stats for 'system wide':\n2,000 cpu_atom/instructions/ (40.00%)\n"
        "4,000 cpu_core/instructions/ (50.00%)\n1,000 cycles [cpu_atom]\n2,000 cycles "
        "[cpu_core]\n");
    assert_counts("2000,,cpu_atom/instructions/,9,100.00,,\n4000,,cpu_core/instructions/"
                  ",9,100.00,,\n3000,,cpu_core/cycles/,9,100.00,,\n");
}

static void a_count_that_is_no_number_is_named(LP_UNUSED_STATE)
{
    assert_refused("6000,,instructions\nmany,,cycles\n", ":2: this row's count");
    assert_refused("6000,,cpu_atom/instructions/,9,n/a,,\n", ":1: this row's count or percentage");
    assert_refused(HEADING "6.0k instructions\n", ":3: this row's count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_of_its_three_forms),
        cmocka_unit_test(digits_are_grouped_as_the_locale_has_it),
        cmocka_unit_test(intervals_and_cpus_add_up_and_their_summary_does_not),
        cmocka_unit_test(an_event_that_is_counted_again_gives_a_mean),
        cmocka_unit_test(one_privilege_level_is_taken_for_all_events),
        cmocka_unit_test(a_hybrid_cpus_rows_are_weighted_by_their_time),
        cmocka_unit_test(a_count_that_is_no_number_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
