/* model/x86_rules.h: the habits of x86-64 cores that the keys of [x86] switch, apart from the
 * tables of forms. */
#ifndef LP_MODEL_X86_RULES_H
#define LP_MODEL_X86_RULES_H
#include "model/form.h"
#include "model/op_list.h"

/* Another simulator's trace has none, and its text and micro-ops are that simulator's own. */
bool lp_has_bytes(const lp_instruction *instruction);

/* Unlamination and memory renaming. */
void lp_apply_access_rules(const lp_decoding *decoding, const lp_form *form, lp_op_list *list);
/* Denormal numbers and the upper halves of the vector registers. */
void lp_apply_state_rules(const lp_decoding *decoding, const lp_instruction *instruction,
                          lp_op_list *list);

bool lp_fuses_with_move(const lp_instruction *move, const lp_instruction *next);

static inline bool lp_is_int_move(const lp_instruction *instruction)
{
    enum { MOVE = LP_UOP_ELIMINABLE | LP_UOP_WRITES_INT };
    return instruction->uop_count == 1 && (instruction->uops->flags & MOVE) == MOVE;
}
#endif
