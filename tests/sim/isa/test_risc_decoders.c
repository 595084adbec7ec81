/* Each expected form is written from the instruction's definition in the manuals. */
#include "sim/isa/aarch64/decode.h"
#include "sim/isa/riscv/decode.h"
#include "tests/sim/isa/targets.h"

static const char *register_name(lp_reg reg)
{
    if (lp_reg_is_int(reg)) return lp_test_format("x%d", reg - LP_FIRST_INT_REG);
    return lp_reg_is_vector(reg) ? lp_test_format("v%d", reg - LP_FIRST_VECTOR_REG) : "F";
}

static const lp_test_decoder riscv = {&lp_test_riscv,
                                      ".option norelax\n.option arch, +zba, +zbb, +zbs",
                                      lp_riscv_decode, register_name};
static const lp_test_decoder aarch64 = {&lp_test_aarch64, ".arch armv8.2-a+dotprod",
                                        lp_aarch64_decode, register_name};

static void riscv_operations_name_their_registers_but_never_x0(LP_UNUSED_STATE)
{
    assert_cracks(
        &riscv, {"add x5, x6, x7", "int_alu x5 <- x6 x7"}, {"c.subw x8, x9", "int_alu x8 <- x8 x9"},
        {"sub x5, x0, x7", "int_alu x5 <- x7"}, {"c.slli x5, 33", "int_shift x5 <- x5"},
        {"mulhu x5, x6, x7", "int_mul x5 <- x6 x7"}, {"remw x5, x6, x7", "int_div x5 <- x6 x7"},
        {"c.mv x5, x6", "=int_alu x5 <- x6"}, {"sext.w x5, x6", "int_alu x5 <- x6"},
        {"li x5, 0", "0int_alu x5"}, {"nop", "nop"},
        {"fmadd.d f1, f2, f3, f4", "fp_fma v1 <- v2 v3 v4"}, {"fmv.d f1, f2", "=vec_alu v1 <- v2"},
        {"flt.s x5, f1, f2", "fp_add T0 <- v1 v2; transfer x5 <- T0"});
}

static void riscv_bit_manipulation_has_the_classes_of_its_like_elsewhere(LP_UNUSED_STATE)
{
    assert_cracks(&riscv, {"sh2add.uw x5, x6, x7", "int_lea x5 <- x6 x7"},
                  {"zext.w x5, x6", "int_alu x5 <- x6"}, {"zext.h x5, x6", "int_alu x5 <- x6"},
                  {"maxu x5, x6, x7", "int_alu x5 <- x6 x7"}, {"cpopw x5, x6", "int_bit x5 <- x6"},
                  {"rori x5, x6, 40", "int_shift x5 <- x6"},
                  {"bext x5, x6, x7", "int_shift x5 <- x6 x7"},
                  {".insn r OP, 5, 7, x5, x6, x7", "int_shift x5 <- x6 x7"});
}

static void riscv_accesses_have_their_sizes(LP_UNUSED_STATE)
{
    assert_cracks(&riscv, {"lhu x5, 2(x6)", "load/2 x5 <- x6"},
                  {"c.fldsp f1, 8(x2)", "load/8 v1 <- x2"},
                  {"c.sw x8, 4(x9)", "store/4 <- x9; &store_data <- x8"},
                  {"sd x0, 0(x9)", "store/8 <- x9; &store_data"},
                  {"amoadd.w x5, x6, (x7)", "load/4 T0 <- x7; atomic order T0 <- order T0 x6; "
                                            "store/4 <- x7; &store_data <- T0; =int_alu x5 <- T0"});
}

static void riscv_link_registers_tell_calls_and_returns_from_jumps(LP_UNUSED_STATE)
{
    assert_cracks(&riscv, {"bltu x5, x6, .", "branch <- x5 x6 [conditional]"},
                  {"jal x1, .", "branch x1 [call]"}, {"jal x5, .", "branch x5 [call]"},
                  {"c.j .", "branch [jump]"}, {"c.jr x1", "branch <- x1 [return]"},
                  {"c.jr x15", "branch <- x15 [indirect_jump]"},
                  {"c.jalr x15", "branch x1 <- x15 [indirect_call]"},
                  {"jalr x6, x28", "branch x6 <- x28 [indirect_jump]"});
}

static void aarch64_operations_name_their_registers_and_flags(LP_UNUSED_STATE)
{
    assert_cracks(&aarch64, {"add x0, sp, 16", "int_alu x0 <- x31"},
                  {"add x0, x1, 1, lsl 12", "int_alu x0 <- x1"},
                  {"add x0, x1, x2, lsl 3", "int_lea x0 <- x1 x2"},
                  {"subs w0, w1, w2; b.ne .", "int_alu x0 F <- x1 x2 |"},
                  {"cmp x1, xzr; cbz x1, .", "int_alu F <- x1"},
                  {"ccmp x1, x2, 0, ne", "int_alu F <- x2 x1 F"},
                  {"csel x0, x1, xzr, lt", "int_shift x0 <- x1 F"},
                  {"movk x0, 1, lsl 16", "int_alu x0 <- x0"}, {"mov x0, x1", "=int_alu x0 <- x1"},
                  {"mov w0, 0", "0int_alu x0"}, {"mov w0, 16", "int_alu x0"},
                  {"bfi x0, x1, 3, 4", "int_shift x0 <- x1 x0"},
                  {"madd x0, x1, x1, x0", "int_mul T0 <- x1; &int_alu x0 <- T0 x0"},
                  {"fmla v0.2d, v1.2d, v2.d[1]", "fp_fma v0 <- v1 v2 v0"},
                  {"fcmp d0, 0.0", "fp_add F <- v0"}, {"fmov x0, d1", "transfer x0 <- v1"},
                  {"movi v0.2d, 0", "0vec_alu v0"},
                  {"mov v0.s[1], w1", "transfer T0 <- x1; vec_shuffle v0 <- v0 T0"},
                  {"sdot v0.4s, v1.16b, v2.16b", "vec_mul v0 <- v0 v1 v2"});
}

static void aarch64_accesses_crack_by_register_and_step_their_base(LP_UNUSED_STATE)
{
    assert_cracks(&aarch64, {"ldrsh x0, [x1, w2, sxtw 1]", "load/2 x0 <- x1 x2"},
                  {"ldr q0, [x1], 16", "load/16 v0 <- x1; &int_alu x1 <- x1"},
                  {"ldp x0, x1, [x0]", "load/16 x0 x1 <- x0"},
                  {"ldp q0, q5, [x1]", "load/16 v0 <- x1; load/16 v5 <- x1"},
                  {"stp x29, x30, [sp, -16]!",
                   "store/16 <- x31; &store_data <- x29 x30; &int_alu x31 <- x31"},
                  {"str wzr, [x1]", "store/4 <- x1; &store_data"},
                  {"ld1 {v3.s}[1], [x1], x2",
                   "load/4 T0 <- x1; &vec_shuffle v3 <- T0 v3; &int_alu x1 <- x1 x2"},
                  {"dc zva, x3", "store/64 <- x3; &store_data"},
                  {"prfm pldl1keep, [x1]", "?load/8 <- x1"},
                  {"ldaddal w1, w2, [x3]", "load/4 T0 <- x3; atomic order T0 <- order T0 x1; "
                                           "store/4 <- x3; &store_data <- T0; =int_alu x2 <- T0"});
}

static void aarch64_branches_have_their_kinds(LP_UNUSED_STATE)
{
    assert_cracks(&aarch64, {"b.eq .", "branch <- F [conditional]"},
                  {"tbnz x3, 40, .", "branch <- x3 [conditional]"}, {"bl .", "branch x30 [call]"},
                  {"blr x2", "branch x30 <- x2 [indirect_call]"},
                  {"br x17", "branch <- x17 [indirect_jump]"}, {"ret", "branch <- x30 [return]"});
}

/* The engine sizes what it checks and undoes by the outline, and the flows by the micro-ops. */
static void assert_outlines_match(const lp_test_decoder *decoder, const lp_cpu *cpu)
{
    uint64_t seed = 1;
    for (unsigned i = 0; i < 10000; i++) {
        uint32_t word = (uint32_t)lp_test_random(&seed);
        lp_outline outline = cpu->outline(0x10000, word);
        lp_decoded decoded;
        decoder->decode(0x10000, (const uint8_t *)&word, sizeof word, &decoded);
        unsigned loaded = 0, stored = 0;
        for (const lp_uop *uop = decoded.uops; uop < decoded.uops + decoded.instruction.uop_count;
             uop++)
            *(uop->op_class == LP_OP_LOAD ? &loaded : &stored) += uop->access_bytes;
        assert_int_equal(stored, outline.access.writes ? outline.access.bytes : 0);
        assert_int_equal(loaded ? loaded : stored, outline.access.bytes);
        assert_int_equal(decoded.instruction.branch, outline.branch);
        assert_int_equal(decoded.instruction.length, outline.length);
    }
}

static void any_aarch64_word_has_micro_ops_that_match_its_outline(LP_UNUSED_STATE)
{
    assert_outlines_match(&aarch64, &lp_aarch64_cpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(riscv_operations_name_their_registers_but_never_x0),
        cmocka_unit_test(riscv_bit_manipulation_has_the_classes_of_its_like_elsewhere),
        cmocka_unit_test(riscv_accesses_have_their_sizes),
        cmocka_unit_test(riscv_link_registers_tell_calls_and_returns_from_jumps),
        cmocka_unit_test(aarch64_operations_name_their_registers_and_flags),
        cmocka_unit_test(aarch64_accesses_crack_by_register_and_step_their_base),
        cmocka_unit_test(aarch64_branches_have_their_kinds),
        cmocka_unit_test(any_aarch64_word_has_micro_ops_that_match_its_outline)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
