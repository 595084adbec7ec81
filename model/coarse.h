/* model/coarse.h: the habits of simulators that time something larger than a micro-op. */
#ifndef LP_MODEL_COARSE_H
#define LP_MODEL_COARSE_H
#include "model/op_list.h"

/* Merges micro-ops as core.micro_ops says, and applies core.branch_chain. */
void lp_coarsen(const lp_decoding *decoding, const lp_instruction *instruction, lp_op_list *list);

/* Its results, as a core counts them that renames whole instructions: flags and the PC too. */
unsigned lp_result_count(const lp_op *op);
#endif
