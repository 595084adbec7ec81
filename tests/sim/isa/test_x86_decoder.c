/* Each expected form is written from the instruction's definition in the manuals. */
#include "sim/isa/x86/crack.h"
#include "tests/sim/isa/targets.h"

static const char *register_name(lp_reg reg)
{
    if (reg == LP_X86_CARRY) return "C";
    if (reg == LP_X86_OTHER_FLAGS) return "F";
    if (lp_reg_is_vector(reg)) return lp_test_format("v%d", reg - LP_X86_XMM0);
    return ZydisRegisterGetString(ZYDIS_REGISTER_RAX + reg - LP_X86_RAX);
}

static void decode(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out)
{
    lp_x86_decoded decoded;
    assert_true(lp_x86_decode_bytes(pc, bytes, available, &decoded));
    *out = decoded.head;
    out->instruction.uops = out->uops;
}

static const lp_test_decoder x86 = {&lp_test_x86, ".intel_syntax noprefix", decode, register_name};

static void memory_operands_crack_into_loads_and_stores(LP_UNUSED_STATE)
{
    assert_cracks(
        &x86, {"mov rax, [rbx+rcx*8]", "load/8 rax <- rbx rcx"},
        {"mov [rbx], ecx", "store/4 <- rbx; &store_data <- rcx"},
        {"add rax, [rbx]", "load/8 T0 <- rbx; &int_alu rax C F <- rax T0"},
        {"add [rbx], rax",
         "load/8 T0 <- rbx; &int_alu C F T1 <- rax T0; store/8 <- rbx; &store_data <- T1"},
        {"lock or [rbx], rax", "load/8 T0 <- rbx; &int_alu C F T1 <- rax T0; "
                               "atomic T1 order <- T1 order; store/8 <- rbx; &store_data <- T1"},
        {"lea rax, [rbx+rcx]", "int_alu rax <- rbx rcx"},
        {"lea rax, [rbx+rcx*4]", "int_lea rax <- rbx rcx"},
        {"vfmadd231pd ymm0, ymm1, [rax]", "load/32+3 T0 <- rax; &fp_fma v0 <- v0 v1 T0"},
        {"prefetcht0 [rax]", "?load/1 <- rax"}, {"nop dword ptr [rax]", "nop"});
}

static void a_compare_fuses_with_the_branches_that_can_follow_it(LP_UNUSED_STATE)
{
    assert_cracks(&x86, {"cmp rax, rbx; jb .", "int_alu C F <- rax rbx |"},
                  {"cmp rax, rbx; js .", "int_alu C F <- rax rbx"},
                  {"test rax, rbx; js .", "int_alu C F <- rax rbx |"},
                  {"dec rcx; jne .+1000", "int_alu rcx F <- rcx |"},
                  {"dec rcx; jb .", "int_alu rcx F <- rcx"},
                  {"cmp rax, rbx; nop; jb .", "int_alu C F <- rax rbx"},
                  {"cmp [rax], rbx; je .", "load/8 T0 <- rax; &int_alu C F <- rbx T0 |"},
                  {"cmp qword ptr [rax], 1; je .", "load/8 T0 <- rax; &int_alu C F <- T0"});
}

static void zeroing_idioms_are_marked(LP_UNUSED_STATE)
{
    assert_cracks(
        &x86, {"xor eax, eax", "0int_alu rax C F <- rax"},
        {"sub rdx, rdx", "0int_alu rdx C F <- rdx"}, {"xor al, al", "int_alu rax C F <- rax"},
        {"xor eax, ebx", "int_alu rax C F <- rax rbx"},
        {"vpxor xmm0, xmm1, xmm1", "0vec_alu v0 <- v1"}, {"pcmpeqd xmm2, xmm2", "vec_alu v2"});
}

static void only_moves_of_whole_registers_are_eliminable(LP_UNUSED_STATE)
{
    assert_cracks(&x86, {"mov rax, rbx", "=int_alu rax <- rbx"},
                  {"mov eax, ebx", "=int_alu rax <- rbx"}, {"mov eax, eax", "int_alu rax <- rax"},
                  {"movsxd rax, ebx", "int_alu rax <- rbx"}, {"mov eax, 7", "int_alu rax"},
                  {"vmovaps ymm0, ymm1", "=vec_alu v0 <- v1"},
                  {"movq xmm0, rax", "transfer v0 <- rax"});
}

static void the_stack_engine_may_take_each_step_of_the_stack_pointer(LP_UNUSED_STATE)
{
    assert_cracks(&x86, {"push rbx", "store/8 <- rsp; &store_data <- rbx; ^int_alu rsp <- rsp"},
                  {"pop rbx", "load/8 rbx <- rsp; ^int_alu rsp <- rsp"},
                  {"call .", "store/8 <- rsp; &store_data; ^int_alu rsp <- rsp; branch [call]"},
                  {"ret", "load/8 T0 <- rsp; ^int_alu rsp <- rsp; &branch <- T0 [return]"},
                  {"sub rsp, 8", "int_alu rsp C F <- rsp"});
}

static void a_partial_write_waits_for_the_rest_of_its_register(LP_UNUSED_STATE)
{
    assert_cracks(
        &x86, {"mov al, bh", "int_alu rax <- rax rbx"},
        {"mov ax, [rbx]", "load/2 T0 <- rbx; &int_alu rax <- rax T0"},
        {"movzx eax, byte ptr [rbx]", "load/1 rax <- rbx"}, {"sete al", "int_shift rax <- rax F"},
        {"sqrtss xmm0, xmm1", "fp_div v0 <- v0 v1"}, {"movsd xmm0, [rax]", "load/8+2 v0 <- rax"},
        {"cvtsi2sd xmm0, rax", "transfer T0 <- rax; fp_convert v0 <- v0 T0"});
}

static void the_carry_is_renamed_apart_from_the_other_flags(LP_UNUSED_STATE)
{
    assert_cracks(&x86, {"inc rax", "int_alu rax F <- rax"},
                  {"adc rax, rbx", "int_shift rax C F <- rax rbx C"},
                  {"adox rax, rbx", "int_shift rax F <- rax rbx F"},
                  {"cmovb rax, rbx", "int_shift rax <- rax rbx C"},
                  {"ja .", "branch <- C F [conditional]"}, {"not rax", "int_alu rax <- rax"},
                  {"shlx rax, rbx, rcx", "int_shift rax <- rbx rcx"});
}

static void a_rep_string_goes_on_in_pieces(LP_UNUSED_STATE)
{
    static const uint8_t rep_movsb[] = {0xf3, 0xa4}, repne_scasb[] = {0xf2, 0xae}, movsb[] = {0xa4};
    lp_x86_decoded decoded;
    assert_true(lp_x86_decode_bytes(0, rep_movsb, sizeof rep_movsb, &decoded));
    assert_int_equal(decoded.head.instruction.access_count, 0);
    assert_int_equal(decoded.piece_bytes, 32);
    assert_int_equal(decoded.piece.instruction.flags, LP_INSTRUCTION_CONTINUATION);
    assert_string_equal(lp_test_uops_text(&x86, &decoded.piece.instruction),
                        "load/32 T0 <- rsi; store/32 <- rdi; &store_data <- T0");
    assert_true(lp_x86_decode_bytes(0, repne_scasb, sizeof repne_scasb, &decoded));
    assert_int_equal(decoded.piece_bytes, 1);
    assert_true(lp_x86_decode_bytes(0, movsb, sizeof movsb, &decoded));
    assert_int_equal(decoded.piece_bytes, 0);
    assert_int_equal(decoded.head.instruction.access_count, 2);
}

static void any_bytes_that_are_an_instruction_give_micro_ops(LP_UNUSED_STATE)
{
    static const uint8_t escapes[] = {0x0f, 0x66, 0xc4, 0xc5, 0x62, 0xf3, 0x48, 0xd9};
    uint64_t seed = 1;
    unsigned decodable = 0;
    for (unsigned i = 0; i < 30000; i++) {
        uint64_t words[] = {lp_test_random(&seed), lp_test_random(&seed)};
        if (i % 2) *(uint8_t *)words = escapes[i / 2 % sizeof escapes];
        lp_x86_decoded decoded;
        if (!lp_x86_decode_bytes(0, (const uint8_t *)words, sizeof words, &decoded)) continue;
        const lp_instruction *head = &decoded.head.instruction;
        assert_in_range(head->uop_count, 1, LP_MAX_UOPS);
        assert_int_equal(head->branch != LP_NOT_A_BRANCH,
                         head->uops[head->uop_count - 1].op_class == LP_OP_BRANCH);
        decodable++;
    }
    assert_true(decodable > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_operands_crack_into_loads_and_stores),
        cmocka_unit_test(a_compare_fuses_with_the_branches_that_can_follow_it),
        cmocka_unit_test(zeroing_idioms_are_marked),
        cmocka_unit_test(only_moves_of_whole_registers_are_eliminable),
        cmocka_unit_test(the_stack_engine_may_take_each_step_of_the_stack_pointer),
        cmocka_unit_test(a_partial_write_waits_for_the_rest_of_its_register),
        cmocka_unit_test(the_carry_is_renamed_apart_from_the_other_flags),
        cmocka_unit_test(a_rep_string_goes_on_in_pieces),
        cmocka_unit_test(any_bytes_that_are_an_instruction_give_micro_ops)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
