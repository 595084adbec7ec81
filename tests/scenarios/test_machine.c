#include "scenarios/keys.h"
#include "scenarios/ports.h"
#include "scenarios/shipped.h"
#include "tests/support/scratch.h"

static lp_machine load(const char *text)
{
    lp_machine machine;
    lp_error err;
    assert_ok(lp_machine_convert(lp_test_write("m.ini", text), true, NULL, &machine, &err), &err);
    return machine;
}

static void assert_refused(const char *text, const char *message)
{
    lp_machine machine;
    lp_error err;
    assert_int_equal(lp_machine_load(lp_test_write("m.ini", text), &machine, &err), LP_BAD_INPUT);
    assert_contains(err.message, message);
}

static void every_shipped_machine_has_a_port_for_every_class(LP_UNUSED_STATE)
{
    lp_ini_list names = lp_shipped_names(LP_SHIPPED_MACHINES);
    assert_true(names.count >= 5);
    for (size_t i = 0; i < names.count; i++) {
        lp_machine machine;
        lp_error err;
        assert_ok(lp_machine_load(names.items[i], &machine, &err), &err);
        assert_string_equal(machine.name, names.items[i]);
        for (int op_class = LP_OP_NOP + 1; !lp_is_kernel_class(op_class); op_class++)
            assert_int_not_equal(machine.ports[op_class], 0);
    }
    lp_ini_list_free(&names);
}

static void setting_a_key_to_its_own_value_changes_nothing(LP_UNUSED_STATE)
{
    lp_machine machine = load("[core]\nbase = skylake\nwidth = 4\n"), changed = machine;
    lp_error err;
    for (const lp_key *key = NULL; (key = lp_key_next(key));) {
        if (key->type == LP_KEY_BASE) continue;
        assert_ok(lp_machine_set(&changed, key->name, lp_key_text(key, &machine).text, &err), &err);
        assert_memory_equal(&changed, &machine, sizeof machine);
    }
}

static void a_specific_width_wins_within_a_file_but_not_from_its_base(LP_UNUSED_STATE)
{
    const char *narrow = "[core]\nfetch_width = 2\nwidth = 8\n";
    assert_int_equal(load(narrow).core_fetch_width, 2);
    assert_int_equal(load(narrow).core_commit_width, 8);
    lp_test_write("narrow.ini", narrow);
    assert_int_equal(load("[core]\nwidth = 3\nbase = narrow.ini\n").core_fetch_width, 3);
}

static void units_leave_a_class_that_many_ports(LP_UNUSED_STATE)
{
    for (uint32_t count = 1; count <= LP_MAX_PORTS; count++) {
        lp_machine machine =
            load(lp_test_format("[units]\nint_alu = %1$u\nstore = %1$u\nfp_mul = %1$u\n", count));
        assert_int_equal(lp_port_count(machine.ports[LP_OP_INT_ALU]), count);
        assert_int_equal(lp_port_count(machine.ports[LP_OP_STORE_DATA]), count);
        assert_int_equal(machine.ports[LP_OP_FP_FMA], machine.ports[LP_OP_FP_MUL]);
        assert_int_equal(machine.ports[LP_OP_INT_SHIFT] & ~machine.ports[LP_OP_INT_ALU], 0);
    }
    /* Golden Cove uses ports 0 to 11, so the first free one is 12. */
    assert_int_equal(load("[units]\nint_mul = 2\n").ports[LP_OP_INT_MUL], 1 << 4 | 1 << 12);
}

static void a_divider_stays_as_pipelined_when_its_latency_changes(LP_UNUSED_STATE)
{
    assert_int_equal(load("[latency]\nfp_div = 28\n").interval_fp_div, 2 * 4);
    assert_int_equal(load("[latency]\nfp_div = 1\n").interval_fp_div, 1);
    assert_int_equal(load("[interval]\nfp_div = 7\n[latency]\nfp_div = 26\n").interval_fp_div, 7);
    assert_refused("[interval]\nfp_div = 99\n", "m.ini:2: interval.fp_div = 99 is longer");
}

static void a_cache_size_takes_the_nearest_ways_that_fit(LP_UNUSED_STATE)
{
    assert_int_equal(load("[l1d]\nsize = 64 KB\n").l1d_ways, 16);
    assert_int_equal(load("[l1d]\nsize = 96KiB\n").l1d_ways, 12);
    assert_int_equal(load("[l1d]\nways = 2\nsize = 64KiB\n").l1d_ways, 2);
    assert_refused("[l1d]\nsize = 32KiB\nways = 3\n", "m.ini:3: l1d.size = 32KiB does not divide");
}

static void dram_latency_in_cycles_uses_the_files_frequency(LP_UNUSED_STATE)
{
    assert_near(load("[dram]\nlatency = 200 cycles\n[core]\nfrequency = 4GHz\n").dram_latency, 50,
                1e-12);
}

static void a_bandwidth_may_be_in_bytes_or_in_bits(LP_UNUSED_STATE)
{
    assert_near(load("[dram]\nbandwidth = 400GB/s\n").dram_bandwidth, 400, 1e-12);
    assert_near(load("[dram]\nbandwidth = 400gb/s\n").dram_bandwidth, 400, 1e-12);
    assert_near(load("[dram]\nbandwidth = 400Gb/s\n").dram_bandwidth, 50, 1e-12);
    assert_near(load("[dram]\nbandwidth = 400 Gbps\n").dram_bandwidth, 50, 1e-12);
}

static void a_plug_ins_keys_are_kept_for_it(LP_UNUSED_STATE)
{
    lp_machine machine =
        load("[branch]\npredictor = plugin:/My.so\nplugin.Bits = 3\n[branch.plugin]\nbits = 4\n");
    assert_string_equal(machine.branch_predictor.name, "plugin:/My.so");
    assert_int_equal(machine.plugin_option_count, 1);
    assert_string_equal(machine.plugin_options[0].value, "4");
}

static void mistakes_get_their_line_and_a_way_out(LP_UNUSED_STATE)
{
    assert_refused("[core]\n\nrbo = 4\n", "m.ini:3: unknown key core.rbo; did you mean core.rob?");
    assert_refused("[core]\nrob_size = 4\n", "did you mean core.rob?");
    assert_refused("[latency]\nload = 4\n", "did you mean l1d.latency?");
    assert_refused("[core]\nrob = 0\n", "m.ini:2: core.rob = 0 is out of range; use 1 to 8192");
    assert_refused("[core]\nrob = -4\n", "out of range");
    assert_refused("[core]\nkind = vliw\n", "use ooo, inorder or edge");
    assert_refused("[core]\nbase = skylark\n", "did you mean skylake?");
    assert_refused("[core]\nbase = m.ini\n", "circle");
    assert_refused("[scenario a]\n", "given with -s");
}

static void a_key_is_suggested_only_when_it_is_likely(LP_UNUSED_STATE)
{
    assert_refused("[l3]\nsize = 8MiB\n", "did you mean llc.size?");
    assert_refused("[memory]\nlatency = 90\n", "did you mean dram.latency?");
    assert_refused("[l2]\nassoc = 8\n", "did you mean l2.ways?");
    assert_refused("[core]\nfreq = 4\n", "did you mean core.frequency?");
    assert_refused("[units]\nalu = 4\n", "did you mean units.int_alu or units.vec_alu?");
    assert_refused("[l2]\nline_size = 128\n", "a key of l2 is size, ways, latency, ");
    assert_refused("description = mine\n", "write SECTION.KEY, where the section is core, ");
}

static void a_bad_number_is_told_what_is_wrong_with_it(LP_UNUSED_STATE)
{
    assert_refused("[core]\nrob = 2.5\n", "is not a whole number");
    assert_refused("[core]\nrob = 200%\n", "or a multiple such as 2x");
    assert_refused("[core]\nrob = 128, 256\n", "only a [sweep]");
    assert_refused("[l2]\nsize = 2\n", "m.ini:2: l2.size = 2 has no unit");
    assert_refused("[l2]\nsize = 1148576\n", "sets of l2.ways = 16 lines");
}

static void a_key_may_repeat_its_section(LP_UNUSED_STATE)
{
    assert_int_equal(load("[l1d]\nl1d.latency = 1 cycle\n").l1d_latency, 1);
}

static void any_multiple_of_a_cache_is_a_cache(LP_UNUSED_STATE)
{
    /* 1.3 times 48 KiB is 62.4 KiB. */
    assert_int_equal(load("[l1d]\nsize = 1.3x\n").l1d_size, 62 << 10);
    for (int percent = 10; percent <= 300; percent += 5)
        assert_near((double)load(lp_test_format("[l2]\nsize = %gx\n", percent / 100.0)).l2_size,
                    (2 << 20) * (percent / 100.0), 512);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shipped_machine_has_a_port_for_every_class),
        cmocka_unit_test(setting_a_key_to_its_own_value_changes_nothing),
        cmocka_unit_test(a_specific_width_wins_within_a_file_but_not_from_its_base),
        cmocka_unit_test(units_leave_a_class_that_many_ports),
        cmocka_unit_test(a_divider_stays_as_pipelined_when_its_latency_changes),
        cmocka_unit_test(a_cache_size_takes_the_nearest_ways_that_fit),
        cmocka_unit_test(dram_latency_in_cycles_uses_the_files_frequency),
        cmocka_unit_test(a_bandwidth_may_be_in_bytes_or_in_bits),
        cmocka_unit_test(a_plug_ins_keys_are_kept_for_it),
        cmocka_unit_test(mistakes_get_their_line_and_a_way_out),
        cmocka_unit_test(a_key_is_suggested_only_when_it_is_likely),
        cmocka_unit_test(a_bad_number_is_told_what_is_wrong_with_it),
        cmocka_unit_test(a_key_may_repeat_its_section),
        cmocka_unit_test(any_multiple_of_a_cache_is_a_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
