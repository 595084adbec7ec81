/* ChampSim's machines. The defaults are those that its config.sh and cache_builder give. */
#include "scenarios/ports.h"
#include "tests/scenarios/foreign/converted.h"

static void champsims_own_file(LP_UNUSED_STATE)
{
    const converted it = convert(lp_test_shared("traces/champsim-config.json"));
    assert_contains(it.unmapped, "rq_size=64");
    assert_string_equal(it.warnings, "");
    assert_int_equal(it.machine.core_rob, 352);
    assert_int_equal(it.machine.core_commit_width, 5);
    assert_int_equal(it.machine.l1d_size, 64 * 12 * 64);
    assert_int_equal(it.machine.llc_size, 2048 * 16 * 64);
    assert_near(it.machine.dram_bandwidth, 3200 * 8 / 1000.0, 1e-9);
}

static void an_empty_file_has_champsims_defaults(LP_UNUSED_STATE)
{
    const converted it = convert_text("{}");
    assert_string_equal(it.warnings, "");
    assert_string_equal(it.machine.branch_predictor.name, "hashed_perceptron");
    assert_int_equal(it.machine.branch_targets, LP_TARGETS_BASIC_BTB);
    assert_true(it.machine.l1i_prefetch_across_pages && !it.machine.l2_prefetch_across_pages);
    assert_int_equal(it.machine.core_rob, 352);
    assert_int_equal(it.machine.core_int_regs, 128);
    assert_int_equal(it.machine.core_fp_regs, 128);
    assert_int_equal(it.machine.core_forward_latency, 1);
    assert_int_equal(it.machine.wrong_path_depth + it.machine.wrong_path_max_depth, 0);
    /* A cache has so many sets for each unit above it, and the L1D has the page walker too. */
    assert_int_equal(it.machine.l1i_size, 64 * 8 * 64);
    assert_int_equal(it.machine.l1d_size, 2 * 64 * 12 * 64);
    assert_int_equal(it.machine.l2_size, 2 * 512 * 8 * 64);
    assert_int_equal(it.machine.tlb_stlb, 256 * 12);
    assert_int_equal(lp_port_count(it.machine.ports[LP_OP_LOAD]), 1);
    assert_int_equal(convert_text("{\"num_cores\": 4}").machine.llc_size, 4 * 2048 * 16 * 64);
}

static void latency_and_mshrs_follow_from_a_caches_size(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert_text("{\"L1D\": {\"size\": \"64kB\", \"ways\": 8}, \"L2C\": {\"log2_size\": 20},\n"
                     " \"LLC\": {\"size\": \"8MB\", \"hit_latency\": 30}}")
            .machine;
    /* 0.416 × lines ^ 0.343 is 4.48, 11.60 and 23.68. The larger half is the fill's, which a miss
     * pays. */
    assert_int_equal(it.l1d_latency, 4 / 2 + 3);
    assert_int_equal(it.l2_latency, 12 / 2 + 1 + 4 / 2);
    assert_int_equal(it.llc_latency, 30 + 1 + 12 / 2);
    /* Sets × fill latency × fills a cycle / 16. */
    assert_int_equal(it.l1d_mshrs, 128 * 2 * 1 / 16);
    assert_int_equal(it.l2_mshrs, 2048 * 6 * (2048 / 512) / 16);
}

static void sets_are_rounded_up_to_a_power_of_two(LP_UNUSED_STATE)
{
    const lp_machine it =
        convert_text("{\"LLC\": {\"size\": \"6MB\"}, \"L2C\": {\"sets\": 600, \"size\": 1}}")
            .machine;
    assert_int_equal(it.llc_size, 8 << 20);
    assert_int_equal(it.l2_size, 1024 * 8 * 64);
}

static void prefetchers_of_every_age(LP_UNUSED_STATE)
{
    static const struct {
        const char *theirs, *ours;
        unsigned degree;
        bool is_stand_in;
    } cases[] = {{"\"no\"", "none", 3, false},
                 {"\"no_l1d\"", "none", 3, false},
                 {"\"prefetcher/no_instr/\"", "none", 3, false},
                 {"\"next_line_l1d\"", "next_line", 1, false},
                 {"[\"no\", {\"path\": \"../prefetcher/ip_stride\"}]", "ip_stride", 3, false},
                 {"[\"next_line\", \"ip_stride\"]", "next_line", 1, true},
                 {"\"no_regrets\"", "stride", 3, true}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        const converted it = convert_text(lp_test_format(
            "{\"branch_predictor\": \"gshare\", \"L1D\": {\"prefetcher\": %s}}", cases[i].theirs));
        assert_string_equal(it.machine.l1d_prefetcher.name, cases[i].ours);
        assert_int_equal(it.machine.l1d_prefetch_degree, cases[i].degree);
        assert_int_equal(it.machine.l1d_prefetch_distance, 1);
        assert_int_equal(*it.warnings != '\0', cases[i].is_stand_in);
    }
}

static void an_old_file_has_the_old_units_and_defaults(LP_UNUSED_STATE)
{
    const lp_machine old =
        convert_text("{\"physical_memory\": {\"frequency\": 3200, \"tCAS\": 12.5}}").machine;
    assert_near(old.dram_latency, 3 * 12.5 + 8 / 3.2 + (1 + 1) / 4.0, 1e-9);
    assert_int_equal(old.core_int_regs, 16384);
    assert_int_equal(old.l1d_size, 48 << 10);
    assert_int_equal(old.llc_latency, 19 + 1 + 1);
    const lp_machine recent =
        convert_text("{\"physical_memory\": {\"frequency\": 4000, \"tCAS\": 30, \"tRAS\": 60}}")
            .machine;
    assert_near(recent.dram_latency, (24 + 24 + 30) / 2.0 + 8 / 4.0 + (8 + 1) / 4.0, 1e-9);
    assert_contains(
        convert_text("{\"physical_memory\": {\"frequency\": 3200, \"tCAS\": 24}}").warnings,
        "taken as nanoseconds");
}

static void inner_keys_win_and_levels_can_be_cut(LP_UNUSED_STATE)
{
    const converted it = convert_text(
        "[{\"rob_size\": 100, \"lq_size\": 20000, \"L1D\": {\"size\": \"64kB\", \"ways\": 4, "
        "\"frequency\": 2000},\n"
        "  \"ooo_cpu\": [{\"rob_size\": 200, \"L1D\": {\"ways\": 8, \"lower_level\": \"mid\"}}],\n"
        "  \"caches\": [{\"name\": \"mid\", \"sets\": 512, \"latency\": 7, \"lower_level\": "
        "\"DRAM\"}]}, {}]");
    assert_contains(it.unmapped, "core.lq would be 20000");
    assert_contains(it.warnings, "2 configurations");
    assert_int_equal(it.machine.core_rob, 200);
    assert_int_equal(it.machine.l1d_size, 65536);
    assert_int_equal(it.machine.l1d_ways, 8);
    assert_int_equal(it.machine.l2_size, 512 * 8 * 64);
    assert_int_equal(it.machine.l2_latency, (3 + 2) * 4000 / 2000 + 1);
    assert_int_equal(it.machine.llc_size, 0);
}

static void what_is_no_machine_is_refused(LP_UNUSED_STATE)
{
    assert_contains(refusal(lp_test_write("a", "[{\"name\": \"Simulation\", \"roi\": {}}]")),
                    "none of the keys");
    assert_contains(refusal(lp_test_write("a", "{\"L2C\": {\"lower_level\": \"L3\"}}")),
                    "lower_level names L3");
    assert_contains(refusal(lp_test_write("a", "{\"LLC\": {\"lower_level\": \"cpu0_L1D\"}}")),
                    "in a circle");
    assert_contains(refusal(lp_test_write("a", LP_LONGPOLE("config", "--format", "json").out)),
                    "give the INI file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(champsims_own_file),
        cmocka_unit_test(an_empty_file_has_champsims_defaults),
        cmocka_unit_test(latency_and_mshrs_follow_from_a_caches_size),
        cmocka_unit_test(sets_are_rounded_up_to_a_power_of_two),
        cmocka_unit_test(prefetchers_of_every_age),
        cmocka_unit_test(an_old_file_has_the_old_units_and_defaults),
        cmocka_unit_test(inner_keys_win_and_levels_can_be_cut),
        cmocka_unit_test(what_is_no_machine_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
