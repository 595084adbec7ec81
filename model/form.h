/* model/form.h: an instruction's form, which is what a machine times it by. */
#ifndef LP_MODEL_FORM_H
#define LP_MODEL_FORM_H
#include "mfir/schema/instruction.h"

typedef struct {
    char name[64];
} lp_form;

/* The mnemonic and the kind of each operand, as in "add_r64_m64" or "pshufd_xmm_xmm_i". It comes
 * from the disassembly, which every recording keeps. Without any, it is the name of the class. */
lp_form lp_form_of(const lp_instruction *instruction);

/* A pattern is a glob, and may leave out operands at the end: "div" matches "div_r32". */
bool lp_form_matches(const lp_form *form, const char *pattern);
#endif
