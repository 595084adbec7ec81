/* sim/sample/pseudo.h: flows that no program executed. They stand for the kernel's work, and for
 * what ran before a measured part. Their static instructions are made as they are first needed. */
#ifndef LP_SIM_SAMPLE_PSEUDO_H
#define LP_SIM_SAMPLE_PSEUDO_H
#include "base/map.h"
#include "sim/sample/touches.h"

/* Set the code and zero the rest. Release `ids` with lp_map_free(), which may be done at any time.
 */
typedef struct {
    lp_code *code;
    lp_map ids;
} lp_pseudo_code;

/* The id of one piece of the kernel's work for the instruction at `pc`. */
uint32_t lp_kernel_instruction(lp_pseudo_code *pseudo, lp_op_class op_class, uint64_t pc);
/* The id of an instruction that does nothing, for continuation flows that have no other to follow.
 */
uint32_t lp_placeholder_instruction(lp_pseudo_code *pseudo, uint64_t pc);

/* Each appends one flow, with 0 in any optional column. The last three are for a warm-up. */
void lp_add_plain_flow(lp_batch *batch, uint32_t id);
void lp_add_new_core_flow(lp_pseudo_code *pseudo, lp_batch *batch); /* It must begin its batch. */
void lp_add_touch_flow(lp_pseudo_code *pseudo, lp_batch *batch, uint64_t touch);
void lp_add_branch_flow(lp_pseudo_code *pseudo, lp_batch *batch, lp_trail_branch branch);
#endif
