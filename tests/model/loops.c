#include "tests/model/loops.h"
#include "base/text.h"
#include "tests/support/process.h"
#include <math.h>

enum { WARM_ITERATIONS = 100, ITERATIONS = 1500 };

static const char *build(const lp_timed_loop *loops, size_t count)
{
    lp_text text = {0};
    lp_text_add(&text,
                ".intel_syntax noprefix\n.globl _start\n_start: mov rax, [rsp + 16]\n"
                "movzx eax, byte ptr [rax]\nlea rsi, buffer\njmp [loops + 8 * rax - 8 * 'A']\n");
    for (size_t i = 0; i < count; i++)
        lp_text_printf(
            &text,
            "before%zu: xor eax, eax; xor edx, edx; mov ebx, 7; mov edi, 1000000; %s\n"
            ".balign 64\n.type loop%zu, @function\nloop%zu: %s\ndec rdi\njnz loop%zu\nud2\n",
            i, loops[i].before ? loops[i].before : "", i, i, loops[i].body, i);
    lp_text_add(&text, ".data\n.balign 64\nbuffer: .zero 256\nloops:\n");
    for (size_t i = 0; i < count; i++) lp_text_printf(&text, ".quad before%zu\n", i);
    return lp_test_compile_with("cc", "loops.s", lp_test_keep(lp_text_take(&text)),
                                "-nostdlib -static");
}

static void assert_loop(const char *program, size_t number, const lp_timed_loop *loop)
{
    unsigned each = 3;
    for (const char *at = loop->body; *at; at++) each += *at == ';';
    json_t *report = LP_LONGPOLE_JSON(
        "run", "-j1", "-s", "none", "--verify", "--format", "json", "-c", loop->machine, "--set",
        loop->setting ? loop->setting : "model.seed=1", "--start-at",
        lp_test_format("loop%zu", number), "--warmup", lp_test_format("%u", WARM_ITERATIONS * each),
        "--count", lp_test_format("%u", ITERATIONS * each), "--", program,
        lp_test_format("%c", (int)('A' + number)));
    const char *const figures[] = {"scenarios.0.cycles", "scenarios.0.verified.cycles"};
    for (size_t i = 0; i < 2; i++) {
        double cycles = lp_test_number(report, figures[i]) / ITERATIONS;
        if (fabs(cycles - loop->cycles) > 0.05 + 0.02 * loop->cycles)
            fail_msg("`%s` on %s: %s is %.2f an iteration, not %g", loop->body, loop->machine,
                     figures[i], cycles, loop->cycles);
    }
    if (loop->cause)
        assert_true(lp_test_number(lp_test_at(report, "scenarios.0.critical_path"), loop->cause) >=
                    0.98 * ITERATIONS);
}

void lp_assert_loops(const lp_timed_loop *loops, size_t count)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) skip();
#else
    skip();
#endif
    const char *program = build(loops, count);
    for (size_t i = 0; i < count; i++) assert_loop(program, i, &loops[i]);
}
