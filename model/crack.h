/* model/crack.h: one instruction's micro-ops on one machine, before and after they fill slots. */
#ifndef LP_MODEL_CRACK_H
#define LP_MODEL_CRACK_H
#include "model/plan.h"

typedef struct {
    lp_op ops[LP_MAX_PLAN_OPS];
    uint8_t marks[LP_MAX_PLAN_OPS]; /* lp_uop_flags */
    uint32_t count;
} lp_op_list;

void lp_list_ops(const lp_decoding *decoding, const lp_code *code, uint32_t id, lp_op_list *out);
/* Merges the next instruction into the list's last micro-op. False, with the list spoilt, if the
 * two do not fuse. */
bool lp_fuse(const lp_code *code, uint32_t second, lp_op_list *list);
void lp_fill_slots(const lp_decoding *decoding, lp_op_list *list);
#endif
