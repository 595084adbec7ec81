/* model/form_timing.h: what a machine says of an instruction's form, applied to its micro-ops. */
#ifndef LP_MODEL_FORM_TIMING_H
#define LP_MODEL_FORM_TIMING_H
#include "model/form.h"
#include "model/form_table.h"
#include "model/op_list.h"

void lp_apply_form_table(const lp_decoding *decoding, const lp_form_table *table,
                         const lp_form *form, lp_op_list *list);
/* After the table, which they override. */
void lp_apply_form_keys(const lp_decoding *decoding, const lp_form *form, lp_op_list *list);
#endif
