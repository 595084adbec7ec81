/* Calipers' machines, and what holds for every simulator's. */
#include "tests/scenarios/foreign/converted.h"

static void both_of_calipers_cores(LP_UNUSED_STATE)
{
    const converted in_order = convert(lp_test_shared("traces/calipers-InO.cfg"));
    assert_contains(in_order.unmapped, "Load_Early_Issue");
    assert_int_equal(in_order.machine.core_kind, LP_CORE_INORDER);
    assert_int_equal(in_order.machine.l1d_model, LP_MODEL_RECORDED);
    const lp_machine it = convert(lp_test_shared("traces/calipers-OoO.cfg")).machine;
    assert_int_equal(it.core_rob, 192);
    assert_near(it.branch_accuracy, 0.9, 1e-9);
    assert_near(it.l1i_hit_rate, 0.98, 1e-9);
    assert_int_equal(it.l1d_latency + it.l2_latency + lp_machine_cycles(&it, it.dram_latency),
                     1 + 100);
}

static void what_calipers_does_not_model_is_off(LP_UNUSED_STATE)
{
    const char *rest =
        "Dispatch_Bandwidth 2\nIssue_Bandwidth 2\nCommit_Bandwidth 2\nDecode_Cycles "
        "1\nDispatch_Cycles 1\n"
        "Instr_Buffer_Size 40\nInt_ALU_Count 2\nMisprediction_Penalty 2\nPrediction_Cycles 1\n"
        "Branch_Predictor TraceB\nI_Cache IdealC\nD_Cache TraceC\n";
    const lp_machine it =
        convert_text(lp_test_format("Core OoO\nFetch_Bandwidth 4\n%s", rest)).machine;
    assert_int_equal(it.core_rob, 40);
    assert_int_equal(it.core_int_regs, 16384);
    assert_int_equal(it.branch_btb_miss_penalty + it.core_forward_fail_penalty, 0);
    assert_int_equal(it.tlb_stlb_latency + it.tlb_walk_latency + it.llc_size, 0);
    assert_string_equal(it.l1d_prefetcher.name, "none");
    assert_false(it.core_stack_engine || it.core_move_elimination);
    assert_contains(refusal(lp_test_write("short", lp_test_format("Core OoO\n%s", rest))),
                    "Fetch_Bandwidth is missing");
}

static void the_printed_file_loads_as_the_same_machine(LP_UNUSED_STATE)
{
    const char
        *foreign = lp_test_write(
            "same.json",
            "{\"branch_predictor\": \"perceptron\", \"L2C\": {\"sets\": 256, \"pq_size\": 3}}"),
        *ours = lp_test_path("same.ini");
    assert_exits(LP_LONGPOLE("config", foreign, "-o", ours), 0);
    assert_contains(lp_test_read(ours, NULL), "first:\n; - major: branch_predictor=perceptron");
    assert_contains(lp_test_read(ours, NULL), "; - L2C: pq_size=3\n");
    assert_string_equal(LP_LONGPOLE("config", "--keys", ours).out,
                        LP_LONGPOLE("config", "--keys", "-c", foreign).out);
}

static void a_bad_file_is_named_with_its_line(LP_UNUSED_STATE)
{
    const char *const texts[] = {"{\n\"rob_size\": ,}", "{\"type\": \"Root\",\n]",
                                 "Core OoO\nFetch_Bandwidth wide\n",
                                 "[cpu]\nLQEntries=many\ntype=DerivO3CPU\neventq_index=0\n"};
    for (size_t i = 0; i < LP_COUNT_OF(texts); i++)
        assert_contains(refusal(lp_test_write("bad", texts[i])), "bad:2:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_of_calipers_cores),
        cmocka_unit_test(what_calipers_does_not_model_is_off),
        cmocka_unit_test(the_printed_file_loads_as_the_same_machine),
        cmocka_unit_test(a_bad_file_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
