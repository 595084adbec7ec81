/* gem5's two debug traces. The inputs are written as its exetrace.cc and dyn_inst.cc print. */
#include "tests/mfir/import/imported.h"
#include <string.h>

#define EXEC LP_SOURCE_DIR "/tests/mfir/import/samples/loop.gem5-exec"
#define O3 LP_SOURCE_DIR "/tests/mfir/import/samples/store.o3pipeview"
#define LINE(rest) "    500: system.cpu: T0 : " rest "\n"
#define OLD_LINE(rest) "    500: system.cpu T0 : " rest "\n"

static void an_exec_trace_reaches_a_table_and_says_what_it_assumes(LP_UNUSED_STATE)
{
    assert_true(json_array_size(lp_test_at(LP_LONGPOLE_JSON("whatif", "--format", "json", EXEC),
                                           "scenarios")) > 1);
    assert_contains(assert_exits(LP_LONGPOLE("info", EXEC), 0).out, "no execution latencies");
    const lp_imported *trace = lp_test_import(lp_test_read(EXEC, NULL));
    assert_int_equal(lp_test_flow(trace, 1)->uops[0].op_class, LP_OP_INT_MUL);
    assert_int_equal(lp_test_flow(trace, 8)->branch, LP_BRANCH_RETURN);
    assert_int_equal(trace->flows.values[1], 8);
    assert_int_equal(trace->flows.flags[3], LP_FLOW_TAKEN);
    assert_int_equal(trace->flows.flags[7], 0);
    assert_string_equal(lp_place_function(lp_code_place(trace->source->code, 0)), "sum(long*)");
}

static void x86_micro_ops_make_one_instruction_even_without_pcs(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        OLD_LINE("@f.part.0    : cmp rax, DS:[rax]         ") OLD_LINE(
            "@f.part.0.0  :   CMP_R_M : ld   t1d, DS:[rdi + 0x8] : MemRead :  D=0x0000000000000001 "
            "A=0x6008") OLD_LINE("@f.part.0.1  :   CMP_R_M : sub   t0d, eax, t1d : IntAlu :  "
                                 "D=0x0000000000000000")
            OLD_LINE("@f.part.0+3    : jnz 0x40                 ") OLD_LINE(
                "@f.part.0+3.0  :   JNZ_I : rdip   t1, %ctrl153,  : IntAlu :  D=0x0000000000400005")
                OLD_LINE(
                    "@f.part.0+3.1  :   JNZ_I : limm   t2, 0x40 : IntAlu :  D=0x0000000000000040")
                    OLD_LINE("@f.part.0+3.2  :   JNZ_I : wrip   , t1, t2 : IntAlu : ")
                        OLD_LINE("@f.part.0+69    : mov rax, rsi             ")
                            OLD_LINE("@f.part.0+69.0  :   MOV_R_R : mov   rdi, rdi, rsi : IntAlu : "
                                     " D=0x0000000000000000"));
    assert_int_equal(trace->instructions, 3);
    assert_int_equal(lp_test_flow(trace, 0)->uops[0].access_bytes, 4);
    assert_int_equal(lp_test_flow(trace, 1)->pc - lp_test_flow(trace, 0)->pc, 3);
    assert_int_equal(lp_test_flow(trace, 1)->branch, LP_BRANCH_CONDITIONAL);
    assert_int_equal(trace->flows.flags[1], LP_FLOW_TAKEN);
    assert_true(lp_test_feeds(trace, 0, 1));
    assert_true(lp_test_feeds(trace, 2, 0));
    assert_false(lp_test_feeds(trace, 2, 2));
    assert_string_equal(lp_place_function(lp_code_place(trace->source->code, 0)), "f");
}

static void aarch64_flags_and_links_are_followed(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        LINE("0x400    :   ldr   w1, [x0, #8]       : MemRead :  D=0x0000000000000001 A=0x6008")
            LINE("0x404    :   subs   w1, #0            : IntAlu :  D=0x0000000000000000") LINE(
                "0x408    :   b.ne   <x1+12>           : IntAlu : ")
                LINE("0x40c    :   bl   <f>                 : IntAlu :  D=0x0000000000000410") LINE(
                    "0x500    :   ret                      : IntAlu : ")
                    LINE("0x410    : stp                       ") LINE(
                        "0x410. 0 :   addxi_uop   ureg0, sp, #80 : IntAlu :  D=0x0000000000014f30")
                        LINE("0x410. 1 :   strxi_uop   x1, [ureg0] : MemWrite :  "
                             "D=0x0000000000000000 A=0x14f30"));
    assert_string_equal(trace->source->facts.isa, "aarch64");
    assert_int_equal(trace->instructions, 6);
    assert_true(lp_test_feeds(trace, 0, 1) && lp_test_feeds(trace, 1, 2) &&
                lp_test_feeds(trace, 3, 4) && lp_test_feeds(trace, 0, 5));
    assert_false(lp_test_feeds(trace, 1, 5) || lp_test_feeds(trace, 0, 2));
    assert_int_equal(trace->flows.flags[2], 0);
}

static void a_retried_store_is_one_instruction_when_marked_and_never_a_jump(LP_UNUSED_STATE)
{
    const char *store =
        "0x1000    : sw a2, 4(sp)               : MemWrite :  D=0x0000000000000001 A=0x7000";
    const char *rest = lp_test_format(
        LINE("%s") LINE("0x1004    : addi a0, a0, 1             : IntAlu : "), store);
    assert_int_equal(
        lp_test_import(lp_test_format(LINE("%s FAULTING") "%s", store, rest))->instructions, 2);
    assert_int_equal(
        lp_test_import(lp_test_format(LINE("FAULTING %s") "%s", store, rest))->instructions, 2);
    assert_int_equal(
        lp_test_import(lp_test_format(LINE("%s") "%s", store, rest))->flows.branch_count, 0);
}

static void a_second_core_is_left_out_with_a_warning(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        lp_test_format("%s    500: system.cpu1: T0 : 0x9000    : c_nop : No_OpClass : \n",
                       lp_test_read(EXEC, NULL)));
    assert_int_equal(trace->instructions, 10);
    assert_contains(trace->warning, "only thread 0 of system.cpu ");
}

static void o3_records_are_sorted_and_only_a_missing_retire_is_a_squash(LP_UNUSED_STATE)
{
    assert_string_equal(
        lp_test_query(O3, "select fetched, wrong_path, mispredicted, squashed_by from flows"),
        "380,0,0,\n380,0,1,\n381,1,0,2\n381,1,0,2\n395,0,0,\n395,0,0,\n");
}

static void a_store_keeps_its_write_after_retirement_through_kanata(LP_UNUSED_STATE)
{
    const char *query = "select name, cycle from events where flow = 6 and cycle >= 404",
               *log = lp_test_path("store.kanata");
    assert_string_equal(lp_test_query(O3, query), "retire,404\nstore,508\n");
    assert_exits(LP_LONGPOLE("export", "--to", "kanata", "-o", log, O3), 0);
    assert_string_equal(lp_test_query(log, query), "retire,404\nstore,508\n");
}

static void o3_says_where_its_dependences_came_from_and_what_it_cannot_answer(LP_UNUSED_STATE)
{
    assert_contains(LP_LONGPOLE("info", O3).out, "dependences read from the disassembly");
    assert_contains(LP_LONGPOLE("path", O3).out, "dependences read from the disassembly");
    const char *other = lp_test_path("sparc.o3pipeview");
    assert_exits(lp_test_shell("sed -E 's/(:0:[0-9]:).*/\\1add %%g1, %%g2/' %s > %s", O3, other),
                 0);
    assert_contains(LP_LONGPOLE("path", other).out, "no dependences");
    const char *set = lp_test_write("cache.ini", "[scenario bigger]\nl1d.size = 96KiB\n");
    assert_contains(lp_test_string(LP_LONGPOLE_JSON("whatif", "-s", set, "--format", "json", O3),
                                   "scenarios.1.unanswerable"),
                    "addresses");
}

static void two_cores_in_one_o3_file_are_refused(LP_UNUSED_STATE)
{
    const char *twice = lp_test_format("%s%s", lp_test_read(O3, NULL), lp_test_read(O3, NULL));
    assert_contains(lp_test_try_import(twice, strlen(twice))->err.message, "one run of one core");
}

static void records_are_found_after_a_megabyte_of_other_debug_output(LP_UNUSED_STATE)
{
    const char *const paths[] = {O3, EXEC};
    const unsigned instructions[] = {4, 10};
    for (size_t i = 0; i < LP_COUNT_OF(paths); i++) {
        lp_text text = {0};
        lp_text_repeat(&text, "   1500: system.cpu.fetch: [tid:0] Fetch is waiting.\n", 25000);
        lp_text_add(&text, lp_test_read(paths[i], NULL));
        const lp_imported *trace = lp_test_import(lp_test_keep(lp_text_take(&text)));
        assert_int_equal(trace->instructions, instructions[i]);
        assert_string_equal(trace->source->facts.isa, "riscv");
    }
}

static void o3_lines_may_follow_the_flags_name_or_an_unended_message(LP_UNUSED_STATE)
{
    const char *const starts[] = {"O3PipeView: ", "      0: system.cpu: Workload[0] process is 0"};
    for (size_t i = 0; i < LP_COUNT_OF(starts); i++) {
        const char *text = assert_exits(lp_test_shell("sed 's/^/%s/' %s", starts[i], O3), 0).out;
        assert_int_equal(lp_test_import(text)->instructions, 4);
    }
}

static void
aarch64_vector_registers_that_gem5_prints_as_general_ones_are_told_apart(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        "  500: system.cpu: T0 : 0x400    :   ldr   w0, [w1, #16] : MemRead :  D=[0a_0b] A=0x6010\n"
        " 1000: system.cpu: T0 : 0x404    :   add   x2, x0, #8    : IntAlu :  D=0x8\n"
        " 1500: system.cpu: T0 : 0x408    :   add   w2, w0, w0    : SimdAdd :  D=[14_16]\n"
        " 2000: system.cpu: T0 : 0x40c    :   fadd   f3, f2, f2   : FloatAdd :  D=[01_02]\n"
        " 2500: system.cpu: T0 : 0x410    :   umov   w1, w3, #0   : SimdMisc :  D=0x1\n");
    assert_true(lp_test_feeds(trace, 0, 2) && lp_test_feeds(trace, 2, 3) &&
                lp_test_feeds(trace, 3, 4) && lp_test_feeds(trace, 4, 0));
    assert_false(lp_test_feeds(trace, 0, 1) || lp_test_feeds(trace, 1, 3));
}

static void thirty_two_bit_arm_is_not_taken_for_riscv(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        "  500: system.cpu T0 : 0x8150    :   ldr   r3, [fp, #-8] : MemRead :  D=0x1 A=0xbef0\n"
        " 1000: system.cpu T0 : 0x8154    :   sub   sp, sp, #16   : IntAlu :  D=0xbee0\n"
        " 1500: system.cpu T0 : 0x8158    :   bl                  : IntAlu :  D=0x815c\n"
        " 2000: system.cpu T0 : 0x9000    :   str   r3, [sp]      : MemWrite :  D=0x1 A=0xbee0\n");
    assert_false(trace->source->facts.holds & LP_HOLDS_REGISTERS);
    assert_int_equal(trace->flows.flags[2], LP_FLOW_TAKEN);
}

static void
a_shared_librarys_x86_code_has_no_function_and_its_floats_have_four_bytes(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        "  500: system.cpu: A0 T0 : 0x7ffff7c8256b @_end+140737350460435. 0 :   MOVSS_XMM_M : "
        "ldfp   %xmm0_low, DS:[rax] : FloatMemRead :  D=0x0000000043790000 A=0x5684\n"
        " 1000: system.cpu: A0 T0 : 0x7ffff7c8256f @_end+140737350460439. 0 :   MOVSD_M_XMM : "
        "stfp   %xmm0_low, DS:[rdx] : FloatMemWrite :  D=0x0000000043790000 A=0x5690\n");
    assert_null(lp_place_function(lp_code_place(trace->source->code, 0)));
    assert_int_equal(lp_test_flow(trace, 0)->uops[0].access_bytes, 4);
    assert_int_equal(lp_test_flow(trace, 1)->uops[0].access_bytes, 8);
}

static void a_riscv_vector_multiply_add_reads_its_sum(LP_UNUSED_STATE)
{
    const lp_imported *trace = lp_test_import(
        LINE("0x400. 0 : vfmacc_vv_micro v1, v2, v3 : SimdFloatMultAcc :  D=[00_01]")
            LINE("0x404. 0 : vfadd_vv_micro v4, v2, v3 : SimdFloatAdd :  D=[00_01]"));
    assert_true(lp_test_feeds(trace, 0, 0));
    assert_false(lp_test_feeds(trace, 1, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exec_trace_reaches_a_table_and_says_what_it_assumes),
        cmocka_unit_test(x86_micro_ops_make_one_instruction_even_without_pcs),
        cmocka_unit_test(aarch64_flags_and_links_are_followed),
        cmocka_unit_test(a_retried_store_is_one_instruction_when_marked_and_never_a_jump),
        cmocka_unit_test(a_second_core_is_left_out_with_a_warning),
        cmocka_unit_test(o3_records_are_sorted_and_only_a_missing_retire_is_a_squash),
        cmocka_unit_test(a_store_keeps_its_write_after_retirement_through_kanata),
        cmocka_unit_test(o3_says_where_its_dependences_came_from_and_what_it_cannot_answer),
        cmocka_unit_test(two_cores_in_one_o3_file_are_refused),
        cmocka_unit_test(records_are_found_after_a_megabyte_of_other_debug_output),
        cmocka_unit_test(o3_lines_may_follow_the_flags_name_or_an_unended_message),
        cmocka_unit_test(aarch64_vector_registers_that_gem5_prints_as_general_ones_are_told_apart),
        cmocka_unit_test(thirty_two_bit_arm_is_not_taken_for_riscv),
        cmocka_unit_test(a_shared_librarys_x86_code_has_no_function_and_its_floats_have_four_bytes),
        cmocka_unit_test(a_riscv_vector_multiply_add_reads_its_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
