/* Forms, and the plans that machines make of instructions. */
#include "model/form.h"
#include "model/model.h"
#include "tests/support/flows.h"
#include "tests/support/test.h"

static uint32_t declare(lp_code *code, const char *text, lp_op_class op_class, uint8_t flags)
{
    bool loads = op_class == LP_OP_LOAD;
    lp_uop uop = {
        .op_class = op_class, .access_bytes = loads ? 8 : 0, .sources = {1}, .dests = {2}};
    return lp_code_add(
        code, &(lp_instruction){.pc = 0x1000 + 4 * (uint64_t)code->count,
                                .length = 4,
                                .uops = &uop,
                                .uop_count = 1,
                                .flags = flags,
                                .text = text,
                                .branch = op_class == LP_OP_BRANCH ? LP_BRANCH_CONDITIONAL : 0});
}

static void a_form_is_a_mnemonic_and_its_kinds_of_operand(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {{"pmulld xmm0, xmm1", "pmulld_xmm_xmm"},
                                           {"imul eax, r9d, 0x10", "imul_r32_r32_i"},
                                           {"lock xadd [rdi+8], rax", "lock_xadd_m64_r64"},
                                           {"ld a0, 8(sp)", "ld_r_m64"},
                                           {"", "load"}};
    lp_code *code = lp_code_new();
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_form form = lp_form_of(lp_code_at(code, declare(code, cases[i][0], LP_OP_LOAD, 0)));
        assert_string_equal(form.name, cases[i][1]);
    }
    lp_code_free(code);
}

static lp_model model_with(lp_scenario *scenario, const char *const (*keys)[2], size_t count)
{
    lp_model model;
    lp_error err;
    assert_ok(lp_machine_load("skylake", &scenario->machine, &err), &err);
    for (size_t i = 0; i < count; i++)
        assert_ok(lp_machine_set(&scenario->machine, keys[i][0], keys[i][1], &err), &err);
    lp_model_compile(scenario, &(lp_source_facts){0}, &model);
    return model;
}

static void a_key_times_one_form_and_leaves_the_rest_of_its_class(LP_UNUSED_STATE)
{
    static const char *const keys[][2] = {{"latency.vec_mul", "5"},
                                          {"form.pmulld.latency", "10"},
                                          {"form.pmulld_xmm*.uops", "2"},
                                          {"form.pmulld.ports", "5"}};
    lp_scenario scenario = {.name = "forms"};
    lp_model model = model_with(&scenario, keys, LP_COUNT_OF(keys));
    lp_code *code = lp_code_new();
    lp_planner *planner = lp_planner_new(&model.decoding, code);
    lp_plan slow =
        lp_plan_instruction(planner, declare(code, "pmulld xmm0, xmm1", LP_OP_VEC_MUL, 0));
    lp_plan plain =
        lp_plan_instruction(planner, declare(code, "pmulldq xmm0, xmm1", LP_OP_VEC_MUL, 0));
    assert_int_equal(slow.op_count, 2);
    assert_int_equal(model.weights->latency[slow.ops[1].latency_row], 10);
    assert_int_equal(model.weights->ports[slow.ops[0].port_row], 1 << 5);
    assert_int_equal(plain.op_count, 1);
    assert_int_equal(model.weights->latency[plain.ops->latency_row], 5);
    lp_planner_free(planner);
    lp_code_free(code);
}

static void a_block_is_planned_once_and_any_prefix_of_it_can_run(LP_UNUSED_STATE)
{
    lp_scenario scenario = {.name = "blocks"};
    lp_model model = model_with(&scenario, NULL, 0);
    lp_code *code = lp_code_new();
    uint32_t ids[3];
    ids[0] = declare(code, "mov rax, [rdi]", LP_OP_LOAD, 0);
    ids[1] = declare(code, "cmp rax, rbx", LP_OP_INT_ALU, LP_INSTRUCTION_FUSES_WITH_NEXT);
    ids[2] = declare(code, "jnz 0x1000", LP_OP_BRANCH, 0);
    lp_planner *planner = lp_planner_new(&model.decoding, code);
    lp_plan whole = lp_plan_block(planner, ids, 3);
    assert_true(whole.flow_count == 3 && whole.op_count == 2 && whole.access_count == 1);
    assert_true(lp_op_is(&whole.ops[1], LP_FUSED) && lp_op_is(&whole.ops[1], LP_RESOLVES));
    assert_ptr_equal(lp_plan_block(planner, ids, 3).ops, whole.ops);
    /* Without its branch, the compare cannot be taken from the fused block. */
    assert_int_equal(lp_plan_block(planner, ids, 2).flow_count, 1);
    assert_false(lp_op_is(lp_plan_block(planner, ids + 1, 1).ops, LP_FUSED));
    lp_planner_free(planner);
    lp_code_free(code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_form_is_a_mnemonic_and_its_kinds_of_operand),
        cmocka_unit_test(a_key_times_one_form_and_leaves_the_rest_of_its_class),
        cmocka_unit_test(a_block_is_planned_once_and_any_prefix_of_it_can_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
