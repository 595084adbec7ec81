#include "tests/sim/core/simulate.h"

enum { BATCH_SIZE = 1000, CODE = 0x1000, INSTRUCTION_BYTES = 4 };

static lp_sim_counters simulate(const lp_test_flows *flows, const lp_scenario *scenario,
                                lp_sim_options options)
{
    lp_source *source = lp_test_source(flows, BATCH_SIZE);
    lp_sim_counters counters;
    lp_error err;
    assert_ok(lp_simulate_source(source, scenario, &options, &counters, &err), &err);
    lp_source_close(source);
    return counters;
}

lp_sim_counters lp_test_simulate(const lp_test_flows *flows, const lp_scenario *scenario)
{
    return simulate(flows, scenario, (lp_sim_options){0});
}

uint64_t lp_test_simulated_cycles(const lp_test_flows *flows, const lp_scenario *scenario)
{
    return lp_test_simulate(flows, scenario).cycles;
}

lp_sim_counters lp_test_record(const lp_test_flows *flows, const lp_scenario *scenario,
                               const char *path)
{
    FILE *stream = fopen(path, "wbe");
    assert_non_null(stream);
    lp_mfir_writer *writer = lp_mfir_writer_new(stream, path);
    lp_sim_counters counters = simulate(flows, scenario, (lp_sim_options){.recording = writer});
    lp_error err;
    assert_ok(lp_mfir_writer_finish(writer, &err), &err);
    lp_mfir_writer_free(writer);
    assert_int_equal(fclose(stream), 0);
    return counters;
}

lp_scenario lp_test_scripted_core(void)
{
    lp_scenario scenario = {.name = "scripted",
                            .machine = lp_test_ideal_machine(LP_CORE_OOO),
                            .edits = 1U << LP_EDIT_IDEAL_FETCH};
    lp_error err;
    assert_ok(lp_machine_set(&scenario.machine, "branch.predictor", "recorded", &err), &err);
    return scenario;
}

void lp_test_append(lp_test_flows *flows, uint8_t flags, lp_op_class op_class, lp_reg dest,
                    lp_reg source, uint64_t operand)
{
    uint64_t pc = CODE + (uint64_t)flows->code->count * INSTRUCTION_BYTES;
    lp_test_execute(flows, lp_test_declare(flows, pc, op_class, dest, source, LP_NO_REG), flags,
                    op_class == LP_OP_BRANCH ? pc + INSTRUCTION_BYTES : operand);
}
