/* engine/calibrate/probes.h: short x86-64 loops, each of which meets one limit of a core. */
#ifndef LP_ENGINE_CALIBRATE_PROBES_H
#define LP_ENGINE_CALIBRATE_PROBES_H
#include "base/error.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a loop repeats. rax holds the trial's state, rbp three pages of scratch memory, rdx 0, r8d
 * 1009, xmm0 and xmm14 the double 1, and xmm15 one near it. rdi counts the loop. name, instructions
 * that one operation runs, its code */
/* clang-format off */
#define LP_SINGLE_PROBES(X) \
    X(NOTHING, 0, "") \
    X(NOP, 1, "nop dword ptr [rax + rax + 1]") \
    X(SHORT_NOP, 1, "nop") \
    X(ZERO, 1, "xor r9d, r9d") \
    X(VECTOR_MOVE, 1, "vmovaps xmm2, xmm14") \
    /* Long enough to fit any micro-op cache, and spread over all kinds of port. */ \
    X(MIX, 6, "mov r9, [rbp + rdx + 512]; vpxor xmm9, xmm9, xmm9; mov r10d, 1; xor r11d, r11d; " \
              "lea rcx, [rdx + 2048]; {vex3} vmovaps xmm8, xmm9") \
    X(SHIFT_CHAIN, 1, "rorx rax, rax, 3") \
    X(LEA_CHAIN, 1, "lea rax, [rax + rax * 2]") \
    X(BIT_CHAIN, 1, "popcnt rax, rax") \
    X(MUL_CHAIN, 1, "imul rax, rax, 77") \
    X(DIV_CHAIN, 3, "or eax, 0x7654321; xor edx, edx; div r8") \
    X(DIVS, 3, "mov eax, 0x7654321; xor edx, edx; div r8") \
    X(FADD_CHAIN, 1, "vaddsd xmm0, xmm0, xmm15") \
    X(FMUL_CHAIN, 1, "vmulsd xmm0, xmm0, xmm15") \
    X(FMA_CHAIN, 1, "vfmadd213sd xmm0, xmm15, xmm15") \
    X(FDIV_CHAIN, 1, "vdivsd xmm0, xmm15, xmm0") \
    X(OTHER_FDIV_CHAIN, 1, "vdivsd xmm1, xmm15, xmm1") \
    X(CONVERT_CHAIN, 1, "vcvtdq2ps xmm0, xmm0") \
    X(VALU_CHAIN, 1, "vpaddd xmm0, xmm0, xmm15") \
    X(VSHIFT_CHAIN, 1, "vpsllq xmm0, xmm0, 1") \
    X(SHUFFLE_CHAIN, 1, "vpshufd xmm0, xmm0, 27") \
    X(PERMUTE_CHAIN, 1, "vpermq ymm0, ymm0, 27") \
    X(VMUL_CHAIN, 1, "vpmaddwd xmm0, xmm0, xmm15") \
    X(TRANSFER_CHAIN, 2, "vmovq xmm0, rax; vmovq rax, xmm0") \
    X(PAUSE, 1, "pause") \
    X(JUMP, 1, "jmp 2f; .nops 30; 2:") \
    X(NEAR_JUMP, 1, "jmp 2f; .nops 14; 2:") \
    X(CALL, 3, "call 2f; jmp 3f; .nops 25; 2: ret; .nops 31; 3:") \
    /* It goes to each of four places in turn. */ \
    X(INDIRECT, 6, "add edx, 16; and edx, 48; lea rcx, [rip + 2f]; add rcx, rdx; jmp rcx; " \
                   "2: .rept 4; jmp 3f; .nops 14; .endr; 3:") \
    /* It branches on a bit of a random state. */ \
    X(TOSS, 3.5, "imul rax, rax, 0x4c957f2d; rol rax, 1; jnc 2f; nop; 2:") \
    /* The index keeps Skylake from a short cut that few loads get. */ \
    X(CHASE, 1, "mov rax, [rax + rdx]") \
    /* These go through the memory that the first two words of the scratch describe. */ \
    X(REGION, 2, "mov r8, [rbp]; mov r9, [rbp + 8]") \
    X(STREAM, 11, "and rax, r9; lea rcx, [r8 + rax]; add rax, 512; " \
                  ".irp line, 0, 1, 2, 3, 4, 5, 6, 7; mov r10d, [rcx + 64 * \\line]; .endr") \
    X(UPDATE_STREAM, 11, "and rax, r9; lea rcx, [r8 + rax]; add rax, 512; " \
                  ".irp line, 0, 1, 2, 3, 4, 5, 6, 7; add [rcx + 64 * \\line], edx; .endr") \
    X(UPDATE_PAGES, 3, "add rax, 4096; and rax, r9; add [r8 + rax], edx") \
    X(SCATTER, 5, "imul rax, rax, 0x4c957f2d; inc rax; rorx rcx, rax, 30; and rcx, r9; mov ecx, [r8 + rcx]") \
    X(SCATTER_CHAIN, 5, "imul rax, rax, 0x4c957f2d; rorx rcx, rax, 30; and rcx, r9; mov ecx, [r8 + rcx]; lea rax, [rax + rcx * 2]") \
    /* Each of these is a chain with one multiply, through a move or through memory. */ \
    X(MOVE, 2, "imul rcx, rax, 77; mov rax, rcx") \
    X(VIA_WORD, 3, "movzx eax, word ptr [rbp + 64]; imul eax, eax, 77; mov [rbp + 64], ax") \
    X(VIA_STACK, 3, "mov rax, [rsp - 8]; imul rax, rax, 77; mov [rsp - 8], rax") \
    X(VIA_BASE, 3, "mov rax, [rbp + 64]; imul rax, rax, 77; mov [rbp + 64], rax") \
    X(UPDATE, 1, "add [rbp + 64], r8d") \
    X(BYTE_UPDATE, 1, "add [rbp + 64], r8b") \
    X(VIA_PART, 2, "mov [rbp + 65], rax; mov rax, [rbp + 64]") \
    /* A load meets, now and then, a store whose address comes late. */ \
    X(LATE_STORE, 12, "imul rax, rax, 0x4c957f2d; inc rax; rorx rcx, rax, 40; and ecx, 255; mov r9, [rbp + 8 * rcx]; " \
                      ".rept 3; imul r9, r9, 0; .endr; rorx rbx, rax, 20; and ebx, 255; add rbx, r9; mov [rbp + 8 * rbx], r9") \
    X(SPLIT_CHASE, 1, "mov rcx, [rcx]") \
    X(SPLIT_START, 3, "lea rcx, [rbp + 60]; mov [rcx], rcx; mfence") \
    X(PAGE_SPLIT_STORE, 1, "mov [rbp + 4092], rdx") \
    X(STORES_APART, 2, "mov [rbp + 64], rdx; mov [rbp + 128], rdx") \
    X(STORES_TOGETHER, 2, "mov [rbp + 64], rdx; mov [rbp + 72], rdx") \
    /* The last instruction breaks the chain, unless it has a false dependence. */ \
    X(AFTER_POPCNT, 3, "imul rax, rax, 77; imul rax, rax, 77; popcnt rax, r8") \
    X(AFTER_TZCNT, 3, "imul rax, rax, 77; imul rax, rax, 77; tzcnt rax, r8") \
    X(AFTER_BLSR, 3, "imul rax, rax, 77; imul rax, rax, 77; blsr rax, r8") \
    X(DIRTY, 1, "vpcmpeqd ymm5, ymm5, ymm5") \
    X(SSE, 4, "movapd xmm2, xmm14; mulpd xmm2, xmm14; mulpd xmm2, xmm14; mulpd xmm2, xmm14") \
    X(SSE_AND_AVX, 2, "vpcmpeqd ymm5, ymm5, ymm5; paddd xmm2, xmm14") \
    X(TINY, 2, "mov ecx, 4096; vmovq xmm0, rcx") \
    X(SCALE, 2, "vmulsd xmm2, xmm0, xmm15; vdivsd xmm0, xmm2, xmm15")

/* Operations that do not wait for each other. \r is one of eight integer registers and \v one of twelve
 * vector registers. */
#define LP_ROTATING_PROBES(X) \
    X(ALUS, 1, "add \\r, rsi") \
    X(SHIFTS, 1, "shl \\r, 3") \
    X(BITS, 1, "popcnt \\r, \\r") \
    X(MULS, 1, "imul \\r, rsi, 77") \
    X(LOADS, 1, "mov \\r, [rbp + 128 + 8 * \\v]") \
    X(STORES, 1, "mov [rbp + 128 + 4 * \\v], esi") \
    X(FADDS, 1, "vaddsd xmm\\v, xmm15, xmm15") \
    X(FMULS, 1, "vmulsd xmm\\v, xmm15, xmm15") \
    X(FDIVS, 1, "vdivsd xmm\\v, xmm14, xmm15") \
    X(CONVERTS, 1, "vcvtdq2ps xmm\\v, xmm15") \
    X(VALUS, 1, "vpaddd xmm\\v, xmm14, xmm15") \
    X(VSHIFTS, 1, "vpsllq xmm\\v, xmm15, 1") \
    X(SHUFFLES, 1, "vpshufd xmm\\v, xmm15, 27") \
    X(PERMUTES, 1, "vpermq ymm\\v, ymm15, 27") \
    X(VMULS, 1, "vpmaddwd xmm\\v, xmm14, xmm15")
/* clang-format on */

#define LP_AS_PROBE(name, ...) LP_PROBE_##name,
typedef enum { LP_SINGLE_PROBES(LP_AS_PROBE) LP_ROTATING_PROBES(LP_AS_PROBE) } lp_probe;

enum { LP_PROBE_LINE_BYTES = 64, LP_PROBE_PAGE_BYTES = 4096, LP_HUGE_PAGE_BYTES = 2 << 20 };
enum { LP_PROBE_SCRATCH_BYTES = 3 * LP_PROBE_PAGE_BYTES, LP_MAX_TRIAL_PARTS = 4 };

typedef struct {
    lp_probe probe;
    unsigned operations;
} lp_trial_part;

/* Memory that a trial goes through. */
typedef struct {
    uint64_t lines;
    bool is_circle;   /* Each holds the address of another, and the state starts at one. */
    bool is_spread;   /* Each has a 4 KiB page of its own. */
    bool small_pages; /* Or else huge ones are asked for. */
} lp_trial_memory;

/* One loop. Its figures are for one operation of its first part. */
typedef struct {
    lp_trial_part parts[LP_MAX_TRIAL_PARTS];
    lp_probe before;     /* Runs once, before the loop. */
    uint64_t iterations; /* Enough to hide the start and the end. */
    uint64_t state;
    lp_trial_memory memory;
    bool is_chain; /* It leaves the core nearly idle, so a busy second thread hardly slows it. */
} lp_probe_trial;

/* Returns the state for the next call. */
typedef uint64_t lp_trial_code(uint64_t iterations, uint64_t state, void *scratch);

/* Fails unless the host can run the probes. */
lp_status lp_probes_check(lp_error *err);

/* Writes an lp_trial_code at the start of a line, unless `code` is NULL. Returns its size. */
size_t lp_trial_write_code(const lp_probe_trial *trial, uint8_t *code);
double lp_trial_instructions(const lp_probe_trial *trial); /* Of an iteration. */

uint64_t lp_trial_memory_bytes(const lp_probe_trial *trial);
/* Sets up zeroed memory and scratch, for when that memory is at `address`. Returns the first state.
 */
uint64_t lp_trial_fill(const lp_probe_trial *trial, uint8_t *memory, uint64_t address,
                       uint64_t *scratch);
#endif
