/* The assembler turns each probe into bytes here, and a trial's code is those bytes repeated. */
#include "engine/calibrate/probes.h"
#include "base/hash.h"
#include <string.h>

enum { ROTATION = 24, LOOP_INSTRUCTIONS = 2, ONE_BYTE_NOP = 0x90 };

typedef struct {
    const uint8_t *begin, *end;
    double instructions;
    unsigned operations; /* That its bytes hold. */
} snippet;

/* clang-format off */
#define FRAME(X) \
    X(ENTER, 0, "push rbx; push rbp; mov rbp, rdx; mov rax, 0x3ff0000000000000; vmovq xmm0, rax; " \
                "vmovq xmm1, rax; vmovq xmm14, rax; add rax, 0x12345; vmovq xmm15, rax; mov rax, rsi; " \
                "mov r8d, 1009; mov edx, 1; dec edx") \
    X(REPEAT, 0, "dec rdi; .byte 0x0f, 0x85") /* A jnz, less its distance. */ \
    X(LEAVE, 0, "pop rbp; pop rbx; vzeroupper; ret")

#ifdef __x86_64__
#define AS_CODE(name, instructions, code) "lp_probe_" #name ": " code "\nlp_probe_end_" #name ":\n"
#define AS_ROTATING_CODE(name, instructions, code) \
    ".macro lp_operation r, v\n" code "\n.endm\n" AS_CODE(name, 0, "lp_rotate") ".purgem lp_operation\n"

__asm__(".pushsection .rodata\n"
        ".intel_syntax noprefix\n"
        ".macro lp_rotate\n"
        "  lp_operation rax, 0; lp_operation rcx, 1; lp_operation rdx, 2; lp_operation r8, 3\n"
        "  lp_operation r9, 4; lp_operation r10, 5; lp_operation r11, 6; lp_operation rbx, 7\n"
        "  lp_operation rax, 8; lp_operation rcx, 9; lp_operation rdx, 10; lp_operation r8, 11\n"
        "  lp_operation r9, 0; lp_operation r10, 1; lp_operation r11, 2; lp_operation rbx, 3\n"
        "  lp_operation rax, 4; lp_operation rcx, 5; lp_operation rdx, 6; lp_operation r8, 7\n"
        "  lp_operation r9, 8; lp_operation r10, 9; lp_operation r11, 10; lp_operation rbx, 11\n"
        ".endm\n"
        LP_SINGLE_PROBES(AS_CODE) LP_ROTATING_PROBES(AS_ROTATING_CODE) FRAME(AS_CODE)
        ".att_syntax\n"
        ".popsection");

#define AS_DECLARATION(name, ...) \
    extern __attribute__((visibility("hidden"))) const uint8_t lp_probe_##name[], lp_probe_end_##name[];
LP_SINGLE_PROBES(AS_DECLARATION) LP_ROTATING_PROBES(AS_DECLARATION) FRAME(AS_DECLARATION)
#define BYTES(name) lp_probe_##name, lp_probe_end_##name
#else
#define BYTES(name) NULL, NULL
#endif

#define AS_SNIPPET(name, instructions, code) {BYTES(name), instructions, 1},
#define AS_ROTATING_SNIPPET(name, instructions, code) {BYTES(name), instructions, ROTATION},
static const snippet snippets[] = {LP_SINGLE_PROBES(AS_SNIPPET) LP_ROTATING_PROBES(AS_ROTATING_SNIPPET)};
static const snippet frame[] = {FRAME(AS_SNIPPET)};
enum { ENTER, REPEAT, LEAVE };
/* clang-format on */

lp_status lp_probes_check(lp_error *err)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return LP_OK;
#endif
    return lp_fail(err, LP_UNSUPPORTED,
                   "the probes need an x86-64 CPU with AVX2, FMA and BMI2; write this "
                   "machine's file by hand, starting from `longpole config`");
}

static size_t put(uint8_t *code, size_t at, const void *bytes, size_t size)
{
    if (code) memcpy(code + at, bytes, size);
    return at + size;
}

static size_t put_snippet(uint8_t *code, size_t at, const snippet *piece)
{
    return put(code, at, piece->begin, (size_t)(piece->end - piece->begin));
}

size_t lp_trial_write_code(const lp_probe_trial *trial, uint8_t *code)
{
    size_t at = put_snippet(code, put_snippet(code, 0, &frame[ENTER]), &snippets[trial->before]);
    while (at % LP_PROBE_LINE_BYTES) at = put(code, at, &(uint8_t){ONE_BYTE_NOP}, 1);
    const size_t top = at;
    for (const lp_trial_part *part = trial->parts; part < trial->parts + LP_MAX_TRIAL_PARTS; part++)
        for (unsigned done = 0; done < part->operations; done += snippets[part->probe].operations)
            at = put_snippet(code, at, &snippets[part->probe]);
    at = put_snippet(code, at, &frame[REPEAT]);
    const int32_t distance = -(int32_t)(at + sizeof distance - top);
    return put_snippet(code, put(code, at, &distance, sizeof distance), &frame[LEAVE]);
}

double lp_trial_instructions(const lp_probe_trial *trial)
{
    double count = LOOP_INSTRUCTIONS;
    for (const lp_trial_part *part = trial->parts; part < trial->parts + LP_MAX_TRIAL_PARTS; part++)
        count += part->operations * snippets[part->probe].instructions;
    return count;
}

uint64_t lp_trial_memory_bytes(const lp_probe_trial *trial)
{
    return trial->memory.lines *
           (trial->memory.is_spread ? LP_PROBE_PAGE_BYTES : LP_PROBE_LINE_BYTES);
}

/* Spread lines take each place in a page in turn, so that they share no set of a cache. */
static uint64_t offset_of(const lp_trial_memory *memory, uint64_t line)
{
    uint64_t packed = line * LP_PROBE_LINE_BYTES;
    return memory->is_spread ? line * LP_PROBE_PAGE_BYTES +
                                   (packed + packed / LP_PROBE_PAGE_BYTES * LP_PROBE_LINE_BYTES) %
                                       LP_PROBE_PAGE_BYTES
                             : packed;
}

uint64_t lp_trial_fill(const lp_probe_trial *trial, uint8_t *memory, uint64_t address,
                       uint64_t *scratch)
{
    const lp_trial_memory *layout = &trial->memory;
    scratch[0] = address;
    scratch[1] = lp_trial_memory_bytes(trial) - LP_PROBE_LINE_BYTES;
    if (!layout->is_circle) return trial->state;
    *(uint64_t *)memory = address;
    for (uint64_t line = 1; line < layout->lines;
         line++) { /* Each joins the circle after a random one. */
        uint64_t *before = (uint64_t *)(memory + offset_of(layout, lp_mix(line) % line));
        *(uint64_t *)(memory + offset_of(layout, line)) = *before;
        *before = address + offset_of(layout, line);
    }
    return address;
}
