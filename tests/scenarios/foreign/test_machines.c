/* Other simulators' machines, against the figures in their own files. */
#include "base/text.h"
#include "scenarios/ports.h"
#include "tests/support/process.h"

static lp_machine machine;

/* Gives all that was not mapped. */
static const char *convert(const char *path)
{
    lp_error err;
    lp_names unmapped = {0};
    lp_text all = {0};
    assert_ok(lp_machine_convert(path, false, &unmapped, &machine, &err), &err);
    for (size_t i = 0; i < unmapped.texts.count; i++)
        lp_text_printf(&all, "%s\n", unmapped.texts.items[i]);
    lp_names_free(&unmapped);
    return lp_test_keep(lp_text_take(&all));
}

static void an_old_gem5_file(LP_UNUSED_STATE)
{
    const char *unmapped = convert(lp_test_shared("traces/gem5-config.ini"));
    assert_contains(unmapped, "wbWidth=8");
    assert_contains(unmapped, "TournamentBP");
    assert_near(machine.core_frequency, 2, 0);
    assert_int_equal(machine.core_rob, 192);
    assert_int_equal(machine.core_iq, 64);
    assert_int_equal(machine.branch_ras, 16);
    assert_int_equal(lp_port_count(machine.ports[LP_OP_INT_ALU]), 6);
    assert_int_equal(machine.ports[LP_OP_INT_MUL], machine.ports[LP_OP_INT_DIV]);
    assert_int_equal(machine.latency[LP_OP_INT_DIV], 20);
    assert_int_equal(machine.l1d_size, 65536);
    assert_int_equal(machine.l2_size + machine.llc_size, 0);
    assert_near(machine.dram_bandwidth, 64 / 5.0, 1e-9);
    /* These are what gem5.o3pipeview.xz shows for a hit and for a misprediction. */
    assert_int_equal(machine.l1d_latency, 3);
    assert_int_equal(machine.branch_penalty, 3);
}

static void a_recent_gem5_file_with_names_of_its_own(LP_UNUSED_STATE)
{
    convert(lp_test_write(
        "config.ini",
        "[board]\r\ntype=System\r\neventq_index=0\r\n[board.clock]\ntype=SrcClockDomain\nclock="
        "250\n"
        "[board.warm]\ntype=BaseAtomicSimpleCPU\nswitched_out=false\ndcache_port=board.first.cpu_"
        "side\n"
        "[board.Big]\ntype=BaseO3CPU\nswitched_out=true\nclk_domain=board.clock\nnumROBEntries="
        "320\n"
        "squashWidth=NullOpt\ninstQueues=board.q0 board.q1\nbranchPred=board.bp\n"
        "[board.q0]\nnumEntries=40\n[board.q1]\nnumEntries=24\n"
        "[board.bp]\ntype=BranchPredictor\nconditionalBranchPred=board.tage\nras=board.ras\n"
        "[board.tage]\ntype=TAGE_SC_L_8KB\n[board.ras]\nnumEntries=48\n"
        "[board.walker]\ntype=Cache\nsize=1024\n"
        "[board.first]\ntype=Cache\nclk_domain=board.clock\nsize=32768\nassoc=8\ntag_latency="
        "1\ndata_latency=2\n"
        "response_latency=1\nmem_side=board.bus.cpu_side_ports[1]\n"
        "[board.bus]\ntype=CoherentXBar\nclk_domain=board.clock\nfrontend_latency=1\nmem_side_"
        "ports=board.second.cpu_side\n"
        "[board.second]\ntype=Cache\nclk_domain=board.clock\nsize=262144\nassoc=16\ntag_latency="
        "10\ndata_latency=10\n"));
    assert_near(machine.core_frequency, 4, 0);
    assert_int_equal(machine.core_rob, 320);
    assert_int_equal(machine.core_iq, 40 + 24);
    assert_int_equal(machine.branch_ras, 48);
    assert_int_equal(machine.branch_size, 8192);
    assert_int_equal(machine.l1d_size, 32768);
    assert_int_equal(machine.l2_size, 262144);
    assert_int_equal(machine.l2_latency, 1 + 1 + 10);
}

static void champsims_own_file_and_an_empty_one_agree(LP_UNUSED_STATE)
{
    const char *const paths[] = {lp_test_write("empty.json", "{}"),
                                 lp_test_shared("traces/champsim-config.json")};
    for (size_t i = 0; i < LP_COUNT_OF(paths); i++) {
        assert_contains(convert(paths[i]), i ? "rq_size=64" : "branch_predictor");
        assert_int_equal(machine.core_rob, 352);
        assert_int_equal(machine.core_commit_width, 5);
        assert_int_equal(machine.l1d_size, 64 * 12 * 64);
        assert_int_equal(machine.llc_size, 2048 * 16 * 64);
        assert_near(machine.dram_bandwidth, 3200 * 8 / 1000.0, 1e-9);
    }
}

static void champsims_inner_keys_win_and_its_levels_can_be_cut(LP_UNUSED_STATE)
{
    assert_contains(
        convert(lp_test_write(
            "two.json",
            "[{\"rob_size\": 100, \"lq_size\": 20000, \"L1D\": {\"size\": \"64kB\", \"ways\": 4},\n"
            "  \"ooo_cpu\": [{\"rob_size\": 200, \"L1D\": {\"ways\": 8, \"lower_level\": "
            "\"mid\"}}],\n"
            "  \"caches\": [{\"name\": \"mid\", \"sets\": 512, \"lower_level\": \"DRAM\"}]}, {}]")),
        "core.lq would be 20000");
    assert_int_equal(machine.core_rob, 200);
    assert_int_equal(machine.l1d_size, 65536);
    assert_int_equal(machine.l1d_ways, 8);
    assert_int_equal(machine.l2_size, 512 * 8 * 64);
    assert_int_equal(machine.llc_size, 0);
}

static void both_of_calipers_cores(LP_UNUSED_STATE)
{
    assert_contains(convert(lp_test_shared("traces/calipers-InO.cfg")), "Load_Early_Issue");
    assert_int_equal(machine.core_kind, LP_CORE_INORDER);
    assert_int_equal(machine.l1d_model, LP_MODEL_RECORDED);
    convert(lp_test_shared("traces/calipers-OoO.cfg"));
    assert_int_equal(machine.core_rob, 192);
    assert_near(machine.branch_accuracy, 0.9, 1e-9);
    assert_near(machine.l1i_hit_rate, 0.98, 1e-9);
    assert_int_equal(machine.l1d_latency + machine.l2_latency +
                         lp_machine_cycles(&machine, machine.dram_latency),
                     1 + 100);
}

static void the_printed_file_loads_as_the_same_machine(LP_UNUSED_STATE)
{
    const char *foreign = lp_test_write("same.json", "{\"L2C\": {\"sets\": 256, \"pq_size\": 3}}"),
               *ours = lp_test_path("same.ini");
    assert_exits(LP_LONGPOLE("config", foreign, "-o", ours), 0);
    assert_contains(lp_test_read(ours, NULL), "; - L2C: pq_size=3\n");
    assert_string_equal(LP_LONGPOLE("config", "--keys", ours).out,
                        LP_LONGPOLE("config", "--keys", "-c", foreign).out);
}

static void a_bad_file_is_named_with_its_line(LP_UNUSED_STATE)
{
    const char *const texts[] = {"{\n\"rob_size\": ,}", "Core OoO\nFetch_Bandwidth wide\n",
                                 "[cpu]\nLQEntries=many\ntype=DerivO3CPU\neventq_index=0\n"};
    for (size_t i = 0; i < LP_COUNT_OF(texts); i++) {
        lp_error err;
        assert_int_equal(lp_machine_load(lp_test_write("bad", texts[i]), &machine, &err),
                         LP_BAD_INPUT);
        assert_contains(err.message, "bad:2:");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_gem5_file),
        cmocka_unit_test(a_recent_gem5_file_with_names_of_its_own),
        cmocka_unit_test(champsims_own_file_and_an_empty_one_agree),
        cmocka_unit_test(champsims_inner_keys_win_and_its_levels_can_be_cut),
        cmocka_unit_test(both_of_calipers_cores),
        cmocka_unit_test(the_printed_file_loads_as_the_same_machine),
        cmocka_unit_test(a_bad_file_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
