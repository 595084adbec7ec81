/* Costs that depend on what the vector registers hold. */
#include "tests/model/loops.h"
#include "tests/support/process.h"

#define FLOATS(first) "mov eax, " first "; vmovd xmm0, eax; mov eax, 0x3f800000; vmovd xmm1, eax"
#define NORMAL FLOATS("0x3f000000")
#define DENORMAL FLOATS("0x1000")
#define FLUSHED DENORMAL "; mov dword ptr [rsi], 0x9fc0; ldmxcsr [rsi]"
#define SCALE "vmulss xmm2, xmm0, xmm1; vdivss xmm0, xmm2, xmm1"
#define DIRTY "vpcmpeqd ymm5, ymm5, ymm5"
#define SQUARE "movapd xmm2, xmm1; mulpd xmm2, xmm1; mulpd xmm2, xmm1; mulpd xmm2, xmm1"

/* An assist dispatches when its instruction has committed, a cycle after that completes, and issues
 * a cycle later. The next instruction waits for it in the same way. */
enum { DRAINS = 4 };

static void a_denormal_number_slows_just_the_multiplies_and_divides_that_meet_it(LP_UNUSED_STATE)
{
    ASSERT_LOOPS(
        {"icelake", SCALE, 4 + 11, NULL, NORMAL},
        {"icelake", SCALE, 4 + 11 + 2 * (113 + DRAINS), NULL, DENORMAL, "denormal"},
        {"icelake", SCALE, 4 + 11, NULL, FLUSHED},
        {"icelake", SCALE, 4 + 11, "x86.denormal_latency=0", DENORMAL},
        {"zen5", SCALE, 3 + 10 + 2 * 3, NULL, DENORMAL, "denormal"},
        {"icelake", "vaddss xmm2, xmm0, xmm0; vmulss xmm1, xmm1, xmm1", 4, NULL, DENORMAL});
}

static void sse_code_waits_for_its_destination_while_the_upper_halves_are_dirty(LP_UNUSED_STATE)
{
    ASSERT_LOOPS({"skylake", SQUARE, 1 + 3 * 4, NULL, DIRTY, "upper_halves"},
                 {"icelake", SQUARE, 1 + 3 * (4 + 1), NULL, DIRTY, "upper_halves"},
                 {"skylake", SQUARE "; mulpd xmm2, xmm1", 4 / 2.0, NULL, DIRTY "; vzeroupper"},
                 {"golden-cove", SQUARE "; mulpd xmm2, xmm1", 4 / 2.0, NULL, DIRTY},
                 /* Each instruction issues beside the next assist's wait, and takes a cycle. */
                 {"golden-cove", DIRTY "; paddd xmm0, xmm1", 2 * (130 + 1 + DRAINS), NULL, NULL,
                  "upper_halves"});
}

static void a_program_still_sees_its_own_exception_flags(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile("sticky",
                                          "#include <fenv.h>\n"
                                          "volatile float tiny = 1e-38f, one = 1, out;\n"
                                          "int main(void) {\n"
                                          "    out = tiny * tiny;\n"
                                          "    for (int i = 0; i < 100; i++) out = one * one;\n"
                                          "    return fetestexcept(FE_UNDERFLOW) ? 7 : 0;\n"
                                          "}\n",
                                          "-lm");
    json_t *report = LP_LONGPOLE_JSON("run", "-s", "none", "--start-at", "main", "--format", "json",
                                      "--", program);
    assert_int_equal(lp_test_number(report, "exit_status"), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_denormal_number_slows_just_the_multiplies_and_divides_that_meet_it),
        cmocka_unit_test(sse_code_waits_for_its_destination_while_the_upper_halves_are_dirty),
        cmocka_unit_test(a_program_still_sees_its_own_exception_flags)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
