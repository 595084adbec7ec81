#include "model/coarse.h"

/* Leaves `into` alone, and returns false, if it has no room for the other's registers. */
static bool merge(lp_op *into, const lp_op *op)
{
    lp_op both = *into;
    bool fits = true;
    for (unsigned i = 0; i < op->source_count; i++)
        if (!lp_holds_register(both.dests, both.dest_count, op->sources[i]))
            fits &= lp_op_add_source(&both, op->sources[i]);
    for (unsigned i = 0; i < op->dest_count; i++)
        fits &= lp_add_register(both.dests, &both.dest_count, LP_MAX_OP_DESTS, op->dests[i]);
    both.flags |= op->flags & (LP_CLOSES_STORE | LP_RESOLVES);
    if (fits) *into = both;
    return fits;
}

/* One micro-op has one access, one latency and one unit. */
static bool may_merge(lp_op_grain grain, const lp_op *into, const lp_op *op)
{
    if (op->op_class == LP_OP_STORE_DATA)
        return op->flags & LP_CLOSES_STORE && into->flags & LP_OPENS_STORE;
    return grain == LP_WHOLE_INSTRUCTIONS && !lp_op_accesses(op) && op->op_class != LP_OP_SYSTEM &&
           !(op->flags & LP_DIVIDES) && into->flags & LP_ISSUES;
}

static void chain_branch(lp_op *branch, lp_branch_kind kind)
{
    if (kind == LP_BRANCH_CONDITIONAL || lp_branch_is_call(kind))
        lp_op_add_source(branch, LP_PC_REG);
    lp_add_register(branch->dests, &branch->dest_count, LP_MAX_OP_DESTS, LP_PC_REG);
}

void lp_coarsen(const lp_decoding *decoding, const lp_instruction *instruction, lp_op_list *list)
{
    for (uint32_t i = 1; decoding->grain != LP_SPLIT_OPS && i < list->count;) {
        if (may_merge(decoding->grain, &list->ops[i - 1], &list->ops[i]) &&
            merge(&list->ops[i - 1], &list->ops[i])) {
            list->marks[i - 1] |= list->marks[i] & (LP_UOP_WRITES_INT | LP_UOP_WRITES_FP);
            lp_op_list_splice(list, i, 1, 0);
            continue;
        }
        /* A further access takes no turn from other instructions. */
        if (decoding->grain == LP_WHOLE_INSTRUCTIONS && lp_op_accesses(&list->ops[i])) {
            list->marks[i] |= LP_UOP_FUSIBLE;
            list->ops[i].port_row = LP_OP_STORE_DATA;
        }
        i++;
    }
    if (decoding->branch_chain && instruction->branch)
        chain_branch(&list->ops[list->count - 1], instruction->branch);
}

unsigned lp_result_count(const lp_op *op)
{
    unsigned count = 0;
    for (unsigned i = 0; i < op->dest_count; i++)
        count += op->dests[i] < LP_FIRST_TEMPORARY || op->dests[i] == LP_PC_REG;
    return count;
}
