/* sim/isa/emulated/cpu.h: what an instruction set tells the emulated engine. It fits those whose
 * instructions are at most 32 bits long and access one range of memory each. */
#ifndef LP_SIM_ISA_EMULATED_CPU_H
#define LP_SIM_ISA_EMULATED_CPU_H
#include <stdbool.h>
#include <stdint.h>

enum { LP_CPU_REGISTERS = 32, LP_CPU_STATUS_REGISTERS = 4, LP_CPU_NO_REGISTER = 0xff };
enum { LP_CPU_MAX_ACCESS_BYTES = 64 };

/* Left by a load-reserved. The store succeeds if that memory still holds the same bytes. */
typedef struct {
    uint64_t address, bytes, contents[2];
} lp_reservation;

typedef struct {
    uint64_t general[LP_CPU_REGISTERS];
    uint64_t status[LP_CPU_STATUS_REGISTERS]; /* Each instruction set has its own. */
    uint64_t vectors[LP_CPU_REGISTERS][2];
    uint64_t pc;
    lp_reservation reservation;
} lp_cpu_state;

typedef enum {
    LP_CPU_BY_EMULATOR,
    LP_CPU_BY_HAND, /* It uses state that the emulator hides, or that must repeat in each run. */
    LP_CPU_SYSTEM_CALL,
    LP_CPU_SPIN, /* A hint that the thread waits in a loop. */
    LP_CPU_BREAKPOINT,
    LP_CPU_TRAP,   /* Defined to be illegal. */
    LP_CPU_REFUSED /* Of an extension that cannot be run, or no instruction at all. */
} lp_cpu_treatment;

typedef enum { LP_INDEX_64, LP_INDEX_UNSIGNED_32, LP_INDEX_SIGNED_32 } lp_index_width;

/* The range starts at base + (index << shift) + offset. */
typedef struct {
    int64_t offset;
    uint8_t base, index; /* Either may be LP_CPU_NO_REGISTER. */
    uint8_t index_width, shift;
    uint8_t bytes; /* 0 for an instruction with no access. */
    bool writes;
    bool hint;        /* A prefetch, which never faults. */
    bool aligned;     /* It faults unless the address is a multiple of `bytes`. */
    bool rounds_down; /* To a multiple of `bytes`. */
} lp_cpu_access;

/* As much of an instruction as running it takes. */
typedef struct {
    lp_cpu_access access;
    uint8_t length;
    uint8_t treatment;       /* lp_cpu_treatment */
    uint8_t branch;          /* lp_branch_kind */
    uint8_t target_register; /* Of an indirect branch, or LP_CPU_NO_REGISTER. */
    uint32_t word;
} lp_outline;

typedef struct {
    uint16_t elf_machine;
    uint8_t code_alignment; /* Also the length of the shortest instruction. */
    /* `word` is the instruction, and may have the start of the next above it. */
    lp_outline (*outline)(uint64_t pc, uint32_t word);
    /* Carries out an LP_CPU_BY_HAND instruction, but for moving the PC. `memory` is its access,
     * which has been checked. */
    void (*execute)(lp_cpu_state *state, uint32_t word, void *memory, uint64_t nanoseconds);
    /* Carries out an LP_CPU_BY_EMULATOR instruction. False, with no effect, unless it is a common
     * one. It need not tell reserved encodings from valid ones. */
    bool (*interpret)(lp_cpu_state *state, const lp_outline *outline, void *memory);
} lp_cpu;

static inline uint64_t lp_cpu_address(const lp_cpu_access *access, uint64_t base, uint64_t index)
{
    if (access->index_width == LP_INDEX_UNSIGNED_32) index = (uint32_t)index;
    if (access->index_width == LP_INDEX_SIGNED_32) index = (uint64_t)(int32_t)index;
    uint64_t address = base + (index << access->shift) + (uint64_t)access->offset;
    return access->rounds_down ? address & -(uint64_t)access->bytes : address;
}

static inline uint64_t lp_cpu_address_in(const lp_cpu_access *access, const lp_cpu_state *state)
{
    return lp_cpu_address(access,
                          access->base == LP_CPU_NO_REGISTER ? 0 : state->general[access->base],
                          access->index == LP_CPU_NO_REGISTER ? 0 : state->general[access->index]);
}

void lp_reserve(lp_cpu_state *state, const void *memory, unsigned bytes);
/* Ends the reservation. True if it held, and the store has been made. */
bool lp_store_if_reserved(lp_cpu_state *state, void *memory, const void *data, unsigned bytes);
#endif
