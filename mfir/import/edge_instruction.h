/* mfir/import/edge_instruction.h: one instruction line of an EDGE trace (docs/edge.md). */
#ifndef LP_MFIR_IMPORT_EDGE_INSTRUCTION_H
#define LP_MFIR_IMPORT_EDGE_INSTRUCTION_H
#include "base/error.h"
#include "mfir/schema/instruction.h"

/* r0 to r127 are registers 1 to 128, and t0 to t126 the rest. */
enum { LP_EDGE_REGISTERS_END = 129, LP_EDGE_OPERANDS_END = 256 };

/* The parts of an instruction's encoding, in the order of the four-segment format. */
typedef enum {
    LP_FIELD_BASE,
    LP_FIELD_TARGETS,
    LP_FIELD_OPCODE,
    LP_FIELD_IMMEDIATE,
    LP_ENCODING_FIELDS
} lp_encoding_field;

typedef struct {
    lp_uop uop;
    uint8_t field_bytes[LP_ENCODING_FIELDS];
    bool skipped, mispredicted;
    uint64_t address;
    char text[48]; /* Its operation and operands. */
} lp_edge_instruction;

/* Cuts up `line`, which has no comment. The message names the word at fault, and not its place. */
lp_status lp_edge_instruction_parse(char *line, lp_edge_instruction *out, lp_error *err);

static inline bool lp_is_edge_register(lp_reg reg)
{
    return reg != LP_NO_REG && reg < LP_EDGE_REGISTERS_END;
}
#endif
