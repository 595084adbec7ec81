/* model/form.h: an instruction's form, which is what a machine times it by. */
#ifndef LP_MODEL_FORM_H
#define LP_MODEL_FORM_H
#include "mfir/schema/instruction.h"

typedef struct {
    /* The mnemonic and the kind of each operand, as in "add_r64_m64" or "pshufd_xmm_xmm_i". */
    char name[64];
    uint8_t mnemonic_length, operand_count;
    /* What may set it apart from others of that name: "same" if its last two operands are one
     * register, "high" if it reads one of ah to dh, the address of an lea, or else nothing. */
    char variant[8];
    /* The parts of its address, by their initials: base, index, scale, displacement. `[rax+rbx*4]`
     * is "bis", and an address that is absolute or relative to rip is "d". Empty without one. */
    char address[8];
    bool on_stack;           /* The base is rsp. */
    bool has_constant;       /* Among its operands. */
    bool has_large_constant; /* There or in its address, beyond 11 bits with the sign. */
    bool has_vector;         /* A register that is not a general one. */
} lp_form;

/* It comes from the disassembly, which every recording keeps. Without any, the name is the class's.
 */
lp_form lp_form_of(const lp_instruction *instruction);

/* A pattern is a glob for the name and the variant, joined by "_". It may leave out parts at the
 * end: "div" matches "div_r32". */
bool lp_form_matches(const lp_form *form, const char *pattern);
#endif
