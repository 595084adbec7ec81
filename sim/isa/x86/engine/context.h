/* sim/isa/x86/engine/context.h: the memory that C, switch.S and translated code share. It lies just
 * before the code cache, so that translated code reaches it without a register. */
#ifndef LP_SIM_ISA_X86_ENGINE_CONTEXT_H
#define LP_SIM_ISA_X86_ENGINE_CONTEXT_H

/* Offsets, for assembly. */
#define LP_X86_FLAGS 128
#define LP_X86_MXCSR 160
#define LP_X86_VECTORS 192
#define LP_X86_X87 704
#define LP_X86_MASKS 832
#define LP_X86_TOPS 896
#define LP_X86_HIGH_VECTORS 1408
#define LP_X86_HOST_STACK 2432
#define LP_X86_ENTRY 2440
#define LP_X86_NEEDS 2448
#define LP_X86_HOST_MXCSR 2452
#define LP_X86_OPERAND 2456
#define LP_X86_UNDO 2464
#define LP_X86_STOPPED_AT 2472
#define LP_X86_RANGES 2480
#define LP_X86_PROBE_STACK_TOP 2640

/* Registers that are slow to swap, and so are swapped only for code that uses them. */
#define LP_X86_NEEDS_XMM 1
#define LP_X86_NEEDS_YMM 2
#define LP_X86_NEEDS_X87 4
#define LP_X86_NEEDS_ZMM 8

/* Added to the size that a probe is given. */
#define LP_X86_PROBE_WRITE 0x100

#ifndef __ASSEMBLER__
#include "sim/guest/engine.h"
#include <assert.h>

typedef enum { LP_RAX, LP_RCX, LP_RDX, LP_RBX, LP_RSP, LP_RBP, LP_RSI, LP_RDI } lp_x86_register;
enum { LP_R8 = 8, LP_R9, LP_R10, LP_R11, LP_X86_NO_REGISTER = 16 };
enum { LP_X86_CARRY = 1 << 0, LP_X86_DIRECTION = 1 << 10, LP_X86_ARITHMETIC_FLAGS = 0x8d5 };

/* As `fnsave` writes it. */
typedef struct {
    uint32_t control, status, tags, last_instruction[4];
    uint8_t stack[8][10];
} lp_x86_x87;

/* What AVX-512 adds, in the order of `xsave`. */
typedef struct {
    uint64_t masks[8];
    uint8_t tops[16][32]; /* Of the first 16 ZMM registers. */
    uint8_t high_vectors[16][64];
} lp_x86_avx512;

typedef struct {
    uint64_t general[16];
    uint64_t flags, pc, fs_base, gs_base;
    uint32_t mxcsr;
    _Alignas(64) uint8_t vectors[16][32];
    lp_x86_x87 x87;
    _Alignas(64) lp_x86_avx512 avx512;
} lp_x86_registers;

/* An aligned word, as it was before a wrong path wrote to it. */
typedef struct {
    uint64_t address, value;
} lp_x86_old_word;

enum { LP_X86_INDIRECT_ENTRIES = 1 << 16, LP_X86_SIGNAL_STACK_BYTES = 1 << 17 };

typedef struct {
    lp_x86_registers registers;
    uint64_t host_stack;
    const uint8_t *entry;
    uint32_t needs, host_mxcsr;

    uint64_t operand;          /* The address to probe, or a third spill. */
    lp_x86_old_word *undo;     /* Where the next one goes. */
    const uint8_t *stopped_at; /* In translated code, after a fault or a refused probe. */
    struct {
        const lp_address_range *items;
        uint64_t count; /* At least 1. */
    } ranges[2];        /* What a wrong path may read, and write. */
    uint64_t probe_stack[16];

    uint64_t spill, second_spill, spilled_stack;
    int64_t counter; /* Rises by each block's instructions, which run only while it is negative. */
    uint32_t refund; /* What the counter holds of a block that did not run. */
    uint32_t link;   /* Offset of the jump that left the cache, if it can be patched. */
    uint64_t *trail; /* Its end. */
    int64_t stack_bound;   /* A stack pointer that this makes positive has passed its limit. */
    uint64_t exec_version; /* Of the memory. */
    uint8_t indexes[64];   /* Of a gather. */
    /* LP_X86_NEEDS_ZMM once the AVX-512 registers may be other than zero, and 0 until then. */
    uint32_t zmm_needs;
    void (*leave)(void), (*probe)(void);
    const uint8_t *code_start, *code_end;
    int signal, signal_code;
    uint64_t signal_address;

    uint64_t addresses[LP_RUN_MAX_ACCESSES], values[LP_RUN_MAX_ACCESSES];
    const uint8_t *indirect[LP_X86_INDIRECT_ENTRIES]; /* By the low 16 bits of a PC. */
    uint8_t signal_stack[LP_X86_SIGNAL_STACK_BYTES];
} lp_x86_context;

#define LP_X86_AT(member) offsetof(lp_x86_context, member)
static_assert(LP_X86_AT(registers.flags) == LP_X86_FLAGS &&
                  LP_X86_AT(registers.mxcsr) == LP_X86_MXCSR &&
                  LP_X86_AT(registers.vectors) == LP_X86_VECTORS &&
                  LP_X86_AT(registers.x87) == LP_X86_X87 &&
                  LP_X86_AT(registers.avx512.masks) == LP_X86_MASKS &&
                  LP_X86_AT(registers.avx512.tops) == LP_X86_TOPS &&
                  LP_X86_AT(registers.avx512.high_vectors) == LP_X86_HIGH_VECTORS &&
                  LP_X86_AT(host_stack) == LP_X86_HOST_STACK && LP_X86_AT(entry) == LP_X86_ENTRY &&
                  LP_X86_AT(needs) == LP_X86_NEEDS && LP_X86_AT(host_mxcsr) == LP_X86_HOST_MXCSR &&
                  LP_X86_AT(operand) == LP_X86_OPERAND && LP_X86_AT(undo) == LP_X86_UNDO &&
                  LP_X86_AT(stopped_at) == LP_X86_STOPPED_AT &&
                  LP_X86_AT(ranges) == LP_X86_RANGES && LP_X86_AT(spill) == LP_X86_PROBE_STACK_TOP,
              "the offsets for assembly match the context");
static_assert(sizeof(lp_x86_registers) <= LP_MAX_REGISTER_BYTES, "a thread holds the registers");

/* Runs the guest from `entry` until translated code leaves. */
void lp_x86_enter(lp_x86_context *context);
/* These two are for translated code only. */
void lp_x86_leave(void);
void lp_x86_probe(void);
#endif
#endif
