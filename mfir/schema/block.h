/* mfir/schema/block.h: where an instruction of an EDGE program stands in its block. Such a program
 * comes without machine code, so an instruction's `bytes` hold this instead. */
#ifndef LP_MFIR_SCHEMA_BLOCK_H
#define LP_MFIR_SCHEMA_BLOCK_H
#include "mfir/schema/instruction.h"
#include <string.h>

enum { LP_MAX_BLOCK_INSTRUCTIONS = 128 };

/* In the order of edge.format. */
typedef enum {
    LP_FOUR_SEGMENTS,
    LP_TWO_SEGMENTS,
    LP_CONTIGUOUS,
    LP_BLOCK_FORMAT_COUNT
} lp_block_format;

typedef struct {
    uint16_t ends[LP_BLOCK_FORMAT_COUNT]; /* The block's bytes up to this instruction's last. */
    uint16_t block_bytes;
    uint8_t opens;  /* It is the first of its block to execute. */
    uint8_t output; /* The block cannot commit without it, */
    uint8_t writes; /* and it writes a register or memory when it does. */
    uint8_t unused;
} lp_block_place;

static inline lp_block_place lp_block_place_of(const lp_instruction *instruction)
{
    lp_block_place place;
    memcpy(&place, instruction->bytes, sizeof place);
    return place;
}

static inline void lp_set_block_place(lp_instruction *instruction, const lp_block_place *place)
{
    instruction->length = sizeof *place;
    memcpy(instruction->bytes, place, sizeof *place);
}
#endif
