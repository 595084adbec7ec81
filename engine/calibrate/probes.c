#include "engine/calibrate/probes.h"
#include "base/hash.h"

void lp_probe_link_lines(uint64_t *memory, size_t bytes, uint64_t address)
{
    enum { WORDS = LP_PROBE_LINE_BYTES / sizeof *memory };
    size_t lines = bytes / LP_PROBE_LINE_BYTES;
    memory[0] = address;
    for (size_t line = 1; line < lines; line++) { /* Each joins the circle after a random one. */
        uint64_t *before = &memory[lp_mix(line) % line * WORDS];
        memory[line * WORDS] = *before;
        *before = address + line * LP_PROBE_LINE_BYTES;
    }
}

#ifdef __x86_64__
#define TEXT_OF(number) #number
#define NUMBER(number) TEXT_OF(number)

/* In an operation, \r is one of eight integer registers and \v one of twelve vector registers.
 * rax holds the state, xmm15 a double near 1, and xmm0 and xmm14 hold 1. */
/* clang-format off */
#define PROBES(X) \
    X(alu_chain,       "add rax, rdi") \
    X(alu_parallel,    "add \\r, rdi") \
    X(shift_chain,     "rorx rax, rax, 3") \
    X(shift_parallel,  "shl \\r, 3") \
    X(lea_chain,       "lea rax, [rax + rax * 2]") \
    X(bit_chain,       "popcnt rax, rax") \
    X(bit_parallel,    "popcnt \\r, \\r") \
    X(mul_chain,       "imul rax, rax, 77") \
    X(mul_parallel,    "imul \\r, rsi, 77") \
    X(div_chain,       "or eax, 0x7654321; xor edx, edx; div r8") \
    X(div_parallel,    "mov eax, 0x7654321; xor edx, edx; div r8") \
    X(load_parallel,   "mov \\r, [rsp - 8 * \\v - 8]") \
    X(store_parallel,  "mov [rsp - 8 * \\v - 8], rsi") \
    X(fadd_chain,      "vaddsd xmm0, xmm0, xmm15") \
    X(fadd_parallel,   "vaddsd xmm\\v, xmm15, xmm15") \
    X(fmul_chain,      "vmulsd xmm0, xmm0, xmm15") \
    X(fmul_parallel,   "vmulsd xmm\\v, xmm15, xmm15") \
    X(fma_chain,       "vfmadd213sd xmm0, xmm15, xmm15") \
    X(fdiv_chain,      "vdivsd xmm0, xmm15, xmm0") \
    X(fdiv_parallel,   "vdivsd xmm\\v, xmm14, xmm15") \
    X(convert_chain,   "vcvtdq2ps xmm0, xmm0") \
    X(convert_parallel, "vcvtdq2ps xmm\\v, xmm15") \
    X(valu_chain,      "vpaddd xmm0, xmm0, xmm15") \
    X(valu_parallel,   "vpaddd xmm\\v, xmm14, xmm15") \
    X(vshift_chain,    "vpsllq xmm0, xmm0, 1") \
    X(vshift_parallel, "vpsllq xmm\\v, xmm15, 1") \
    X(shuffle_chain,   "vpshufd xmm0, xmm0, 27") \
    X(shuffle_parallel, "vpshufd xmm\\v, xmm15, 27") \
    X(permute_chain,   "vpermq ymm0, ymm0, 27") \
    X(permute_parallel, "vpermq ymm\\v, ymm15, 27") \
    X(vmul_chain,      "vpmaddwd xmm0, xmm0, xmm15") \
    X(vmul_parallel,   "vpmaddwd xmm\\v, xmm14, xmm15") \
    X(transfer_chain,  "vmovq xmm0, rax; vmovq rax, xmm0") \
    X(nops,            "nop dword ptr [rax]") \
    X(jumps,           "jmp 2f; nop; .balign 32; 2:") \
    X(chase,           "mov rax, [rax]") \
    X(toss,            "imul rax, rax, 0x4c957f2d; rol rax, 1; jnc 2f; nop; 2:")

#define AS_CODE(name, operation) \
    ".macro lp_operation_" #name " r, v\n" operation "\n.endm\nlp_probe lp_probe_" #name ", lp_operation_" #name "\n"

__asm__(".pushsection .text\n"
        ".intel_syntax noprefix\n"
        ".macro lp_probe label, operation\n"
        "  .balign 64\n"
        "  \\label: call lp_probe_set_up\n"
        "  .balign 64\n"
        "  1: .rept 4\n"
        "    \\operation rax, 0; \\operation rcx, 1; \\operation rdx, 2; \\operation r8, 3\n"
        "    \\operation r9, 4; \\operation r10, 5; \\operation r11, 6; \\operation rbx, 7\n"
        "    \\operation rax, 8; \\operation rcx, 9; \\operation rdx, 10; \\operation r8, 11\n"
        "    \\operation r9, 0; \\operation r10, 1; \\operation r11, 2; \\operation rbx, 3\n"
        "    \\operation rax, 4; \\operation rcx, 5; \\operation rdx, 6; \\operation r8, 7\n"
        "    \\operation r9, 8; \\operation r10, 9; \\operation r11, 10; \\operation rbx, 11\n"
        "  .endr\n"
        "  dec rdi; jnz 1b\n"
        "  vmovq rbx, xmm13; vzeroupper; ret\n"
        ".endm\n"
        ".balign 64\n"
        "lp_probes_begin:\n"
        "  lea rax, [rip + lp_probes_begin]\n"
        "  mov rsi, [rax + " NUMBER(LP_PROBE_DATA_OFFSET) " + 8]\n"
        "  add rax, [rax + " NUMBER(LP_PROBE_DATA_OFFSET) "]\n"
        "  mov rdi, -1; jmp rax\n"
        "lp_probe_set_up:\n"
        "  mov rax, 0x3ff0000000000000; vmovq xmm0, rax; vmovq xmm14, rax\n"
        "  add rax, 0x12345; vmovq xmm15, rax; vmovq xmm13, rbx\n"
        "  mov rax, rsi; mov r8d, 1009; ret\n"
        PROBES(AS_CODE)
        "lp_probes_end:\n"
        ".att_syntax\n"
        ".popsection");
/* clang-format on */

#define HIDDEN __attribute__((visibility("hidden")))
#define AS_DECLARATION(name, operation) HIDDEN lp_probe_code lp_probe_##name;
PROBES(AS_DECLARATION)
extern HIDDEN const uint8_t lp_probes_begin[], lp_probes_end[];

static const lp_class_probes classes[] = {
    {LP_OP_INT_ALU, {0}, {lp_probe_alu_parallel, 1}, 1, 0},
    {LP_OP_INT_SHIFT, {lp_probe_shift_chain, 1}, {lp_probe_shift_parallel, 1}, 1, 0},
    {LP_OP_INT_LEA, {lp_probe_lea_chain, 1}, {0}, 1, 0},
    {LP_OP_INT_BIT, {lp_probe_bit_chain, 1}, {lp_probe_bit_parallel, 1}, 1, 0},
    {LP_OP_INT_MUL, {lp_probe_mul_chain, 1}, {lp_probe_mul_parallel, 1}, 1, 0},
    {LP_OP_INT_DIV, {lp_probe_div_chain, 3}, {lp_probe_div_parallel, 3}, 1, 1},
    {LP_OP_LOAD, {0}, {lp_probe_load_parallel, 1}, 1, 0},
    {LP_OP_STORE, {0}, {lp_probe_store_parallel, 1}, 1, 0},
    {LP_OP_FP_ADD, {lp_probe_fadd_chain, 1}, {lp_probe_fadd_parallel, 1}, 1, 0},
    {LP_OP_FP_MUL, {lp_probe_fmul_chain, 1}, {lp_probe_fmul_parallel, 1}, 1, 0},
    {LP_OP_FP_FMA, {lp_probe_fma_chain, 1}, {0}, 1, 0},
    {LP_OP_FP_DIV, {lp_probe_fdiv_chain, 1}, {lp_probe_fdiv_parallel, 1}, 1, 0},
    {LP_OP_FP_CONVERT, {lp_probe_convert_chain, 1}, {lp_probe_convert_parallel, 1}, 1, 0},
    {LP_OP_VEC_ALU, {lp_probe_valu_chain, 1}, {lp_probe_valu_parallel, 1}, 1, 0},
    {LP_OP_VEC_SHIFT, {lp_probe_vshift_chain, 1}, {lp_probe_vshift_parallel, 1}, 1, 0},
    {LP_OP_VEC_SHUFFLE, {lp_probe_shuffle_chain, 1}, {lp_probe_shuffle_parallel, 1}, 1, 0},
    {LP_OP_VEC_PERMUTE, {lp_probe_permute_chain, 1}, {lp_probe_permute_parallel, 1}, 1, 0},
    {LP_OP_VEC_MUL, {lp_probe_vmul_chain, 1}, {lp_probe_vmul_parallel, 1}, 1, 0},
    {LP_OP_TRANSFER, {lp_probe_transfer_chain, 2}, {0}, 2, 0},
    {0}};

static const lp_probes probes = {.classes = classes,
                                 .adds = {lp_probe_alu_chain, 1},
                                 .nops = {lp_probe_nops, 1},
                                 .jumps = {lp_probe_jumps, 1},
                                 .chase = {lp_probe_chase, 1},
                                 .toss = {lp_probe_toss, 3},
                                 .begin = lp_probes_begin,
                                 .end = lp_probes_end};
#endif

lp_status lp_probes_get(const lp_probes **out, lp_error *err)
{
    *out = NULL;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        *out = &probes;
#endif
    return *out ? LP_OK
                : lp_fail(err, LP_UNSUPPORTED,
                          "the probes need an x86-64 CPU with AVX2, FMA and BMI2; write this "
                          "machine's file by hand, starting from `longpole config`");
}
