/* mfir/compiler/micro_ops.h: the micro-ops of a flow that another simulator's events describe. */
#ifndef LP_MFIR_COMPILER_MICRO_OPS_H
#define LP_MFIR_COMPILER_MICRO_OPS_H
#include "mfir/compiler/registers.h"

/* Those of one instruction, or of as much of it as fits. Empty when zeroed. */
typedef struct {
    lp_cracking cracking;
    uint64_t addresses[LP_MAX_UOPS]; /* Of its loads and stores, in their order. */
    unsigned access_count;
    bool has_issued_load;
} lp_cracked_flows;

/* What the flow says, or else what its address or its being a branch suggests. */
lp_op_class lp_class_of_flow(const lp_open_flow *flow);
/* Adds the flow as `op_class`. Returns false, and adds nothing, if that would leave no room for a
 * branch. The first flow always fits. */
bool lp_crack_flow(lp_cracked_flows *out, const lp_open_flow *flow, lp_op_class op_class,
                   lp_operands operands);
#endif
