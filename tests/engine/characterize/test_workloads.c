#include "engine/characterize/characterize.h"
#include "tests/support/kernels.h"
#include "tests/support/test.h"

enum { PC = 0x1000, DATA = 0x10000000, TURNS = 20000 };

/* Frees the flows. */
static lp_characterization *characterize(lp_test_flows *flows)
{
    lp_scenario scenario = {.name = "test", .machine = lp_test_ideal_machine(LP_CORE_OOO)};
    scenario.machine.llc_size = 8 << 20; /* Nothing is written back. */
    lp_source *source = lp_test_source(flows, 4096);
    lp_characterization *characterization = NULL;
    lp_error err;
    assert_ok(lp_characterize(source, &(lp_workload){0}, LP_WHOLE, &scenario,
                              &(lp_graph_options){.threads = 2}, &characterization, &err),
              &err);
    lp_source_close(source);
    lp_test_flows_free(flows);
    return characterization;
}

/* Each chain's next operation waits for its last. Every load touches a new line. */
static void add_chains(lp_test_flows *flows, uint64_t pc, lp_op_class op_class, unsigned chains,
                       unsigned turns)
{
    uint32_t first = flows->code->count;
    for (unsigned chain = 1; chain <= chains; chain++)
        lp_test_declare(flows, pc + 4 * (chain - 1), op_class, chain, chain, LP_NO_REG);
    for (uint32_t i = 0; i < turns * chains; i++)
        lp_test_execute(flows, first + i % chains, 0, DATA + (uint64_t)i * LP_LINE_BYTES);
}

static void ilp_is_the_number_of_independent_chains(LP_UNUSED_STATE)
{
    for (unsigned chains = 1; chains <= 9; chains += 4) {
        lp_test_flows flows = lp_test_flows_new();
        add_chains(&flows, PC, LP_OP_INT_MUL, chains, TURNS / chains);
        lp_characterization *characterization = characterize(&flows);
        for (unsigned window = 0; window < LP_DATAFLOW_WINDOWS; window++)
            assert_near(characterization->ilp[window], chains, 0.001);
        assert_int_equal(characterization->mix.by_class[LP_OP_INT_MUL], TURNS / chains * chains);
        free(characterization);
    }
}

static void mlp_is_the_number_of_pointer_chases(LP_UNUSED_STATE)
{
    for (unsigned chains = 1; chains <= 4; chains++) {
        lp_test_flows flows = lp_test_flows_new();
        add_chains(&flows, PC, LP_OP_LOAD, chains, 2000);
        lp_characterization *characterization = characterize(&flows);
        assert_near(characterization->llc_mlp, chains, 0.01);
        const lp_cross_check *checks = characterization->checks;
        assert_near(checks[LP_CHECK_LOAD_LATENCY].graph, checks[LP_CHECK_LOAD_LATENCY].formula,
                    0.01);
        assert_near(checks[LP_CHECK_MISSES_IN_FLIGHT].formula, chains, 0.01);
        /* AMAT lets no miss overlap another. */
        assert_near(checks[LP_CHECK_MEMORY_CPI].formula / checks[LP_CHECK_MEMORY_CPI].graph, chains,
                    0.01);
        free(characterization);
    }
}

static void a_prefetch_that_misses_is_no_load_miss(LP_UNUSED_STATE)
{
    lp_test_flows flows = lp_test_flows_new();
    const lp_uop uop = {.op_class = LP_OP_LOAD, .flags = LP_UOP_PREFETCH, .access_bytes = 1};
    uint32_t prefetch =
        lp_code_add(flows.code, &(lp_instruction){.pc = PC, .uops = &uop, .uop_count = 1});
    for (uint64_t i = 0; i < 2000; i++)
        lp_test_execute(&flows, prefetch, 0, DATA + i * LP_LINE_BYTES);
    lp_characterization *characterization = characterize(&flows);
    assert_true(characterization->dram_bytes / LP_LINE_BYTES >= 2000);
    assert_true(characterization->checks[LP_CHECK_MEMORY_CPI].formula == 0);
    assert_true(characterization->checks[LP_CHECK_MISSES_IN_FLIGHT].formula == 0);
    free(characterization);
}

static void a_vector_add_moves_24_bytes_for_each_flop(LP_UNUSED_STATE)
{
    lp_test_flows flows = lp_test_flows_new();
    const uint32_t steps[] = {
        lp_test_declare(&flows, PC, LP_OP_LOAD, 1, LP_NO_REG, LP_NO_REG),
        lp_test_declare(&flows, PC + 4, LP_OP_LOAD, 2, LP_NO_REG, LP_NO_REG),
        lp_test_declare(&flows, PC + 8, LP_OP_FP_ADD, 3, 1, 2),
        lp_test_declare(&flows, PC + 12, LP_OP_STORE, LP_NO_REG, 3, LP_NO_REG)};
    for (uint64_t element = 0; element < TURNS; element++)
        for (uint64_t i = 0; i < LP_COUNT_OF(steps); i++)
            lp_test_execute(&flows, steps[i], 0, DATA * (i + 1) + 8 * element);
    lp_characterization *characterization = characterize(&flows);
    assert_near(characterization->flop_roofline.intensity, 1.0 / 24, 0.001);
    assert_int_equal(characterization->reuse.first_touches * LP_LINE_BYTES, 24 * TURNS);
    free(characterization);
}

static void code_that_comes_back_is_the_same_phase(LP_UNUSED_STATE)
{
    lp_test_flows flows = lp_test_flows_new();
    add_chains(&flows, PC, LP_OP_INT_ALU, 1, TURNS);
    add_chains(&flows, 2 * PC, LP_OP_INT_MUL, 1, TURNS);
    add_chains(&flows, PC, LP_OP_INT_ALU, 1, TURNS);
    lp_characterization *characterization = characterize(&flows);
    assert_int_equal(characterization->phase_count, 2);
    assert_int_equal(characterization->phases[0].totals.instructions, 2 * TURNS);
    assert_near(characterization->phases[0].totals.cycles, 2 * TURNS, 0.02);
    assert_int_equal(characterization->phases[0].totals.cycles +
                         characterization->phases[1].totals.cycles,
                     characterization->cycles);
    free(characterization);
}

static void vector_lengths_are_read_from_the_disassembly(LP_UNUSED_STATE)
{
    assert_int_equal(lp_vector_elements("vfmadd231ps ymm0, ymm1, ymm2"), 8);
    assert_int_equal(lp_vector_elements("mulpd xmm0, xmm1"), 2);
    assert_int_equal(lp_vector_elements("addsd xmm0, xmm1"), 1);
    assert_int_equal(lp_vector_elements("fmla v0.4s, v1.4s, v2.4s"), 4);
    assert_int_equal(lp_vector_elements("fadd.d fa0, fa1, fa2"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ilp_is_the_number_of_independent_chains),
        cmocka_unit_test(mlp_is_the_number_of_pointer_chases),
        cmocka_unit_test(a_prefetch_that_misses_is_no_load_miss),
        cmocka_unit_test(a_vector_add_moves_24_bytes_for_each_flop),
        cmocka_unit_test(code_that_comes_back_is_the_same_phase),
        cmocka_unit_test(vector_lengths_are_read_from_the_disassembly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
