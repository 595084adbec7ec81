/* sim/isa/decoded.h: what every decoder produces: an instruction, with room for its micro-ops and
 * text. It points into itself, so it is not copied; lp_code_add() keeps it. */
#ifndef LP_SIM_ISA_DECODED_H
#define LP_SIM_ISA_DECODED_H
#include "base/error.h"
#include "mfir/schema/instruction.h"
#include <stddef.h>

enum { LP_MAX_INSTRUCTION_TEXT = 112 };

typedef struct {
    lp_instruction instruction; /* Complete, `access_count` included. */
    lp_uop uops[LP_MAX_UOPS];
    char text[LP_MAX_INSTRUCTION_TEXT];
    unsigned temporaries; /* How many are in use. */
} lp_decoded;

/* Starts an instruction with no micro-ops. */
void lp_decoded_start(lp_decoded *decoded, uint64_t pc, const uint8_t *bytes, size_t length);
/* Appends to the text. */
void lp_decoded_print(lp_decoded *decoded, const char *format, ...) LP_PRINTF(2, 3);
/* Appends a micro-op with no registers. */
lp_uop *lp_decoded_add(lp_decoded *decoded, lp_op_class op_class);
/* A register that nothing else in this instruction uses. */
lp_reg lp_decoded_temporary(lp_decoded *decoded);

/* Each ignores LP_NO_REG and a register that is already there, and is false when it has no room. */
bool lp_uop_read(lp_uop *uop, lp_reg reg);
bool lp_uop_write(lp_uop *uop, lp_reg reg);
#endif
