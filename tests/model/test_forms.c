/* The tables of forms, and the rules of [x86]. Each expected figure is a sum of published
 * latencies. */
#include "base/alloc.h"
#include "model/form_table.h"
#include "model/model.h"
#include "tests/model/loops.h"
#include "tests/support/test.h"
#include <string.h>

#define TWO_MULTIPLIES "imul rax, rax; imul rax, rax; "
#define DIVIDE(size) "mov eax, 1000; xor edx, edx; div " size

static void a_form_has_a_latency_for_each_operand(LP_UNUSED_STATE)
{
    ASSERT_LOOPS({"icelake", "mul rbx", 3}, {"icelake", "mul rbx; mov rax, rdx", 4 + 1},
                 {"icelake", "xor edx, edx; div rbx", 14},
                 {"golden-cove", "xor edx, edx; div rbx; mov rax, rdx", 18},
                 {"zen5", "lea rax, [rax + rbx + 8]; imul rax, rax", 2 + 3},
                 {"zen5", "lea rax, [rbx + rax + 8]; imul rax, rax", 1 + 3},
                 {"skylake", "cvtsi2sd xmm0, rbx", 4}, {"zen3", "mov rax, [rsi + rax * 8]", 4 + 1});
}

static void a_divide_holds_its_divider_by_its_width(LP_UNUSED_STATE)
{
    ASSERT_LOOPS({"icelake", DIVIDE("ebx"), 6}, {"icelake", DIVIDE("rbx"), 10},
                 {"skylake", DIVIDE("rbx"), 21}, {"icelake", "vdivpd xmm0, xmm1, xmm2", 4},
                 {"icelake", "vdivpd ymm0, ymm1, ymm2", 8},
                 {"icelake", "lock add [rsi], eax", 17 + 1},
                 {"skylake", "pause", 140, NULL, NULL, "serialize"});
}

static void a_key_of_a_class_moves_its_forms_and_keeps_their_difference(LP_UNUSED_STATE)
{
    ASSERT_LOOPS(
        {"icelake", "pmulld xmm0, xmm0", 10},
        {"icelake", "pmulld xmm0, xmm0", 10 + 2, "latency.vec_mul=7"},
        {"icelake", "divss xmm0, xmm0", 11 + 6, "latency.fp_div=20"},
        {"icelake", "pmulld xmm0, xmm0", 3, "form.pmulld.latency=3"},
        {"icelake", "pmulld xmm0, xmm0", 5, "x86.forms=none"},
        {"icelake", DIVIDE("ebx"), 6 - 2, "interval.int_div=8"},
        /* Two micro-ops each, on two ports and then on one. */
        {"icelake", "vpmulld xmm0, xmm1, xmm2; vpmulld xmm0, xmm1, xmm2", 4, "units.vec_mul=1"});
}

static void false_dependences_and_idioms_are_each_cores_own(LP_UNUSED_STATE)
{
    ASSERT_LOOPS(
        {"skylake", TWO_MULTIPLIES "popcnt rax, rbx", 9, NULL, NULL, "false_dependence"},
        {"skylake", TWO_MULTIPLIES "popcnt rax, rbx", 3, "form.popcnt.false_dependence=off"},
        {"icelake", TWO_MULTIPLIES "popcnt rax, rbx", 3},
        {"icelake", TWO_MULTIPLIES "popcnt rax, rbx", 9, "form.popcnt.false_dependence=on"},
        {"zen5", TWO_MULTIPLIES "blsr rax, rbx", 7, NULL, NULL, "false_dependence"},
        {"icelake", TWO_MULTIPLIES "cmp rbx, rcx; sbb eax, eax", 7},
        {"zen4", TWO_MULTIPLIES "imul rax, rax; cmp rbx, rcx; sbb eax, eax", 3});
}

static void rename_does_what_the_machine_lets_it(LP_UNUSED_STATE)
{
    ASSERT_LOOPS({"icelake", "imul rcx, rax; mov rax, rcx", 3 + 1},
                 {"icelake", "imul rcx, rax; mov rax, rcx", 3, "x86.eliminated_moves=all"},
                 {"golden-cove", "imul rax, rax; add rax, 8", 3},
                 {"golden-cove", "imul rax, rax; add rax, 5000", 3 + 1},
                 {"zen5", "mov eax, [rsi]; imul eax, eax; mov [rsi], eax", 3},
                 {"zen5", "mov eax, [rsi]; imul eax, eax; mov [rsi], eax", 3 + 7,
                  "x86.memory_renaming=stack"},
                 {"zen5", "mov eax, [rsi + 4]; imul eax, eax; mov [rsi], rax", 3 + 7},
                 {"zen3", "mov eax, [rsp]; imul eax, eax; mov [rsp], eax", 3},
                 {"zen5", "movzx eax, byte ptr [rsi]; imul eax, eax; mov [rsi], al", 3 + 7});
}

/* With one slot a cycle, cycles count slots. The loop's own decrement and branch are one. */
static void slots_follow_fusion_and_unlamination(LP_UNUSED_STATE)
{
    const char *const narrow = "core.dispatch_width=1";
    ASSERT_LOOPS({"icelake", "add eax, [rsi + rdx]", 1 + 1, narrow},
                 {"icelake", "vpaddd xmm0, xmm1, [rsi]", 1 + 1, narrow},
                 {"icelake", "vpaddd xmm0, xmm1, [rsi + rdx]", 2 + 1, narrow},
                 {"zen3", "vpaddd xmm0, xmm1, [rsi + rdx]", 1 + 1, narrow},
                 {"zen5", "mov eax, ebx; add eax, ecx", 1 + 1, narrow},
                 {"zen5", "mov eax, ebx; add ecx, eax", 2 + 1, narrow});
}

static void each_table_was_made_for_its_shipped_machine(LP_UNUSED_STATE)
{
    static const char *const names[] = {"skylake", "icelake", "golden-cove",
                                        "zen3",    "zen4",    "zen5"};
    for (size_t i = 0; i < LP_COUNT_OF(names); i++) {
        lp_machine machine;
        lp_form_table table;
        lp_error err;
        assert_ok(lp_machine_load(names[i], &machine, &err), &err);
        assert_int_equal(machine.x86_forms, i + 1);
        lp_form_table_open(machine.x86_forms, &table);
        machine.latency[LP_OP_LOAD] = machine.l1d_latency;
        for (lp_op_class op_class = LP_OP_INT_ALU; op_class <= LP_OP_ATOMIC; op_class++) {
            assert_int_equal(table.plain[op_class].latency, machine.latency[op_class]);
            assert_int_equal(table.plain[op_class].ports, machine.ports[op_class]);
        }
    }
}

static void only_x86_cores_and_x86_code_have_the_rules(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"cortex-a55", "x86-64"}, {"microflow", "x86-64"}, {"edge", "x86-64"}, {"zen5", "aarch64"}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        lp_machine machine;
        lp_error err;
        lp_source_facts facts = {0};
        strcpy(facts.isa, cases[i][1]);
        assert_ok(lp_machine_load(cases[i][0], &machine, &err), &err);
        lp_decoding decoding = lp_decoding_of(&machine, &facts);
        assert_false(decoding.forms || decoding.memory_renaming || decoding.unlamination ||
                     decoding.denormals || decoding.transitions || decoding.move_fusion);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_form_has_a_latency_for_each_operand),
        cmocka_unit_test(a_divide_holds_its_divider_by_its_width),
        cmocka_unit_test(a_key_of_a_class_moves_its_forms_and_keeps_their_difference),
        cmocka_unit_test(false_dependences_and_idioms_are_each_cores_own),
        cmocka_unit_test(rename_does_what_the_machine_lets_it),
        cmocka_unit_test(slots_follow_fusion_and_unlamination),
        cmocka_unit_test(each_table_was_made_for_its_shipped_machine),
        cmocka_unit_test(only_x86_cores_and_x86_code_have_the_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
