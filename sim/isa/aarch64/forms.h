/* sim/isa/aarch64/forms.h: the branch, memory and system instructions, taken apart by their fields
 * as the index of encodings in Arm's reference manual gives them. */
#ifndef LP_SIM_ISA_AARCH64_FORMS_H
#define LP_SIM_ISA_AARCH64_FORMS_H
#include "sim/isa/aarch64/decode.h"
#include "sim/isa/fields.h"

enum { LP_AARCH64_LENGTH = 4 };

typedef struct {
    uint8_t kind; /* lp_branch_kind */
    uint8_t reg;  /* Tested or jumped through; or LP_CPU_NO_REGISTER. */
    bool reads_flags;
    uint64_t target; /* 0 unless it is direct. */
} lp_aarch64_branch;

typedef enum {
    LP_AARCH64_NO_TRANSFER,
    LP_AARCH64_LOAD,
    LP_AARCH64_STORE,
    LP_AARCH64_PREFETCH,
    LP_AARCH64_LOAD_EXCLUSIVE,
    LP_AARCH64_STORE_EXCLUSIVE,
    LP_AARCH64_ATOMIC, /* Gives the old value to rt. */
    LP_AARCH64_COMPARE_AND_SWAP
} lp_aarch64_transfer_kind;

typedef struct {
    lp_aarch64_transfer_kind kind;
    lp_cpu_access access;
    uint8_t count, registers[4]; /* They share the bytes equally. */
    uint8_t other;               /* rs: the status or the operand of an atomic instruction. */
    uint8_t step;                /* Added to the base afterwards; or LP_CPU_NO_REGISTER. */
    int16_t stride;              /* Added in its place, but for structures. */
    uint8_t signed_bits;         /* The width that a load extends its sign to, or 0. */
    bool vector, writes_back;
    bool shuffles; /* Elements are interleaved, or go to one lane. */
    bool merges;   /* A load leaves the other lanes as they were. */
} lp_aarch64_transfer;

lp_aarch64_branch lp_aarch64_parse_branch(uint64_t pc, uint32_t word);
lp_aarch64_transfer lp_aarch64_parse_transfer(uint64_t pc, uint32_t word);

static inline bool lp_aarch64_is_system(uint32_t word)
{
    return lp_field(word, 31, 25) == 0x6a;
}

static inline bool lp_aarch64_is_hint(uint32_t word)
{
    return (word & 0xfffff01f) == 0xd503201f;
}

static inline bool lp_aarch64_is_barrier(uint32_t word)
{
    return (word & 0xfffff01f) == 0xd503301f;
}

/* compute.c: an instruction that works on registers, by its text. */
void lp_aarch64_crack_computation(const char *mnemonic, const char *operands, lp_decoded *out);
#endif
