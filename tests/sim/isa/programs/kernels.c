/* Loops whose cycles follow from arithmetic, with the same instructions on each instruction set.
 * Each is its body, and then two instructions that count and branch back. */
#include <stdint.h>

#if defined(__x86_64__)
#define ADD(to) "add %[step], %[" #to "]\n"
#define MULTIPLY(to, from) "imul $-1640531531, %[" #from "], %[" #to "]\n"
#define LOAD(to, from) "mov (%[" #from "]), %[" #to "]\n"
#define SKIP_IF_NEGATIVE(value) "test %k[" #value "], %k[" #value "]\njs 2f\n"
#define REPEAT "dec %[left]\njnz 1b\n"
#elif defined(__aarch64__)
#define ADD(to) "add %[" #to "], %[" #to "], %[step]\n"
#define MULTIPLY(to, from) "mul %[" #to "], %[" #from "], %[factor]\n"
#define LOAD(to, from) "ldr %[" #to "], [%[" #from "]]\n"
#define SKIP_IF_NEGATIVE(value) "cmp %[" #value "], 0\nb.lt 2f\n"
#define REPEAT "subs %[left], %[left], 1\nb.ne 1b\n"
#else
#define ADD(to) "add %[" #to "], %[" #to "], %[step]\n"
#define MULTIPLY(to, from) "mul %[" #to "], %[" #from "], %[factor]\n"
#define LOAD(to, from) "ld %[" #to "], 0(%[" #from "])\n"
#define SKIP_IF_NEGATIVE(value) "nop\nbltz %[" #value "], 2f\n"
#define REPEAT "addi %[left], %[left], -1\nbnez %[left], 1b\n"
#endif

#define TIMES(count, text) ".rept " #count "\n" text ".endr\n"
#define KERNEL(name, body) \
    __attribute__((noipa)) static void name(uint64_t left, uint64_t a) \
    { \
        uint64_t b = 1, c = 1, d = 1; \
        __asm__ volatile( \
            "1:\n" body REPEAT \
            : [left] "+&r"(left), [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d) \
            : [step] "r"(LINE), [factor] "r"(6364136223846793005) \
            : "cc", "memory"); \
    }

#define LINE 64L
enum { ITERATIONS = 8000, TOSSES = 50000 };

KERNEL(dependent_adds, TIMES(8, ADD(a)))
KERNEL(dependent_multiplies, TIMES(4, MULTIPLY(a, a)))
KERNEL(independent_multiplies, TIMES(2, MULTIPLY(b, a) MULTIPLY(c, a) MULTIPLY(d, a)))
KERNEL(width_bound, TIMES(3, ADD(a) ADD(b) ADD(c) ADD(d)))
KERNEL(chase_l1d, TIMES(2, LOAD(a, a)))
KERNEL(chase_l2, TIMES(2, LOAD(a, a)))
KERNEL(chase_llc, TIMES(2, LOAD(a, a)))
KERNEL(chase_dram, TIMES(2, LOAD(a, a)))
KERNEL(parallel_misses, LOAD(b, a) ADD(a) TIMES(12, "nop\n"))
KERNEL(random_branch, SKIP_IF_NEGATIVE(a) "nop\n2:\n" MULTIPLY(a, a))

static _Alignas(LINE) uint64_t lines[ITERATIONS][LINE / sizeof(uint64_t)];

static uint64_t circle(uint64_t kibibytes)
{
    uint64_t count = kibibytes * 1024 / LINE;
    for (uint64_t i = 0; i < count; i++) *lines[i] = (uintptr_t)lines[(i + 1) % count];
    return (uintptr_t)lines;
}

int main(void)
{
    /* Or page faults would limit a kernel. The chases evict these lines again. */
    for (uint64_t i = 0; i < ITERATIONS; i += 4096 / LINE) *(volatile uint64_t *)lines[i] = 0;
    dependent_adds(ITERATIONS, 1);
    dependent_multiplies(ITERATIONS, 1);
    independent_multiplies(ITERATIONS, 1);
    width_bound(ITERATIONS, 1);
    chase_l1d(ITERATIONS, circle(1));
    chase_l2(ITERATIONS, circle(8));
    chase_llc(ITERATIONS, circle(32));
    chase_dram(ITERATIONS, circle(128));
    parallel_misses(ITERATIONS, (uintptr_t)lines);
    random_branch(TOSSES, 1);
    return 0;
}
