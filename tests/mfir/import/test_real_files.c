/* Files that other tools wrote, against the counts that come with them. */
#include "tests/mfir/import/imported.h"

static json_t *info(const char *name, const char *format, int instructions)
{
    json_t *found = LP_LONGPOLE_JSON("info", "--format", "json", lp_test_shared(name));
    assert_string_equal(lp_test_string(found, "format"), format);
    assert_int_equal(lp_test_number(found, "instructions"), instructions);
    assert_int_equal(json_array_size(lp_test_at(found, "warnings")), 0);
    return found;
}

/* Its notes count the records that access memory, and a few of those do so twice. */
static void champsim_from_pin(LP_UNUSED_STATE)
{
    size_t size;
    const char *bytes = lp_test_read(lp_test_shared("traces/pin.champsim.xz"), &size);
    const lp_imported *trace = lp_test_try_import(bytes, size);
    unsigned loading = 0, storing = 0;
    assert_int_equal(trace->instructions, 1000000);
    assert_int_equal(trace->flows.branch_count, 137634);
    for (size_t flow = 0; flow < trace->flows.count; flow++) {
        const lp_instruction *instruction = lp_test_flow(trace, flow);
        unsigned classes = 0;
        for (size_t i = 0; i < instruction->uop_count; i++)
            classes |= 1U << instruction->uops[i].op_class;
        loading += classes >> LP_OP_LOAD & 1;
        storing += classes >> LP_OP_STORE & 1;
    }
    assert_int_equal(loading, 301923);
    assert_int_equal(storing, 119360);
}

static void cbp_2025(LP_UNUSED_STATE)
{
    json_t *kinds = lp_test_at(info("traces/fp.cbp2025.gz", "cbp", 997741), "branch_kinds");
    assert_int_equal(lp_test_number(kinds, "conditional"), 111265);
    assert_int_equal(lp_test_number(kinds, "jump") + lp_test_number(kinds, "call"), 26868);
    assert_int_equal(
        lp_test_number(kinds, "indirect_jump") + lp_test_number(kinds, "indirect_call"), 1);
    assert_int_equal(lp_test_number(kinds, "return"), 10589);
}

static void o3pipeview_from_gem5(LP_UNUSED_STATE)
{
    assert_int_equal(lp_test_number(info("traces/gem5.o3pipeview.xz", "o3pipeview", 3691),
                                    "wrong_path_instructions"),
                     4533);
}

static void kanata_from_rsd(LP_UNUSED_STATE)
{
    assert_int_equal(
        lp_test_number(info("traces/rsd.kanata.gz", "kanata", 3626), "wrong_path_instructions"),
        374);
    assert_string_equal(
        lp_test_query(lp_test_shared("traces/rsd.kanata.gz"),
                      "select count(*), (select max(cycle) from events) from flows"),
        "4041,4542\n");
}

static void calipers_with_and_without_latencies(LP_UNUSED_STATE)
{
    assert_int_equal(
        lp_test_number(info("traces/calipers-sample1.trace", "calipers", 100), "mispredictions"),
        4);
    assert_null(
        json_object_get(info("traces/calipers-sample2.trace", "calipers", 100), "mispredictions"));
}

static void timed_traces_pass_the_proofs_and_serve_the_timed_commands(LP_UNUSED_STATE)
{
    const char *const names[] = {"traces/gem5.o3pipeview.xz", "traces/rsd.kanata.gz"};
    const char *copy = lp_test_path("copy.mfir");
    for (size_t i = 0; i < LP_COUNT_OF(names); i++) {
        assert_exits(LP_LONGPOLE("export", "--to", "mfir", "-o", copy, lp_test_shared(names[i])),
                     0);
        assert_contains(assert_exits(LP_LONGPOLE("check", copy), 0).out, "none goes back in time");
        assert_true(lp_test_number(LP_LONGPOLE_JSON("tma", "--format", "json", copy),
                                   "level1.bad_speculation") > 0);
        lp_test_at(LP_LONGPOLE_JSON("why", "--format", "json", copy), "findings");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(champsim_from_pin),
        cmocka_unit_test(cbp_2025),
        cmocka_unit_test(o3pipeview_from_gem5),
        cmocka_unit_test(kanata_from_rsd),
        cmocka_unit_test(calipers_with_and_without_latencies),
        cmocka_unit_test(timed_traces_pass_the_proofs_and_serve_the_timed_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
