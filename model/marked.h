/* model/marked.h: the micro-ops of instructions that the edits `fuse` and `replace` have marked. */
#ifndef LP_MODEL_MARKED_H
#define LP_MODEL_MARKED_H
#include "model/op_list.h"

/* Makes one operation of the list's micro-ops. Results that it has no room for are copied. */
void lp_merge_into_replacement(lp_op_list *list);
/* Merges the one micro-op of `second` into the last of `first`, which has `accesses`. The slower
 * of the two gives the timing. False, with the first list spoilt, if they cannot be one. */
bool lp_merge_pair(lp_op_list *first, unsigned accesses, const lp_op_list *second);
#endif
