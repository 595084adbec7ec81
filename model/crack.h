/* model/crack.h: one instruction's micro-ops on one machine, before and after they fill slots. */
#ifndef LP_MODEL_CRACK_H
#define LP_MODEL_CRACK_H
#include "model/form_table.h"
#include "model/op_list.h"

void lp_list_ops(const lp_decoding *decoding, const lp_form_table *table, const lp_code *code,
                 uint32_t id, lp_op_list *out);
/* Merges the next instruction into the list's last micro-op. False, with the list spoilt, if the
 * two do not fuse. */
bool lp_fuse(const lp_code *code, uint32_t second, lp_op_list *list);
void lp_fill_slots(const lp_decoding *decoding, lp_op_list *list);
#endif
