#include "model/marked.h"
#include <string.h>

void lp_merge_into_replacement(lp_op_list *list)
{
    const lp_op_list parts = *list;
    lp_op *op = list->ops;
    *op = (lp_op){.instruction = op->instruction};
    lp_op_set_class(op, LP_OP_INT_ALU);
    op->flags |= LP_DIVIDES;
    op->divider = LP_ACCELERATOR;
    op->latency_row = LP_REPLACE_ROW;
    op->kind = LP_EDGE_REPLACED;
    list->count = 1;
    for (const lp_op *part = parts.ops; part < parts.ops + parts.count; part++) {
        for (unsigned i = 0; i < part->source_count; i++) lp_op_add_source(op, part->sources[i]);
        for (unsigned i = 0; i < part->dest_count; i++) {
            if (lp_add_register(op->dests, &op->dest_count, LP_MAX_OP_DESTS, part->dests[i]))
                continue;
            list->marks[list->count] = 0;
            list->ops[list->count++] = (lp_op){.instruction = op->instruction,
                                               .flags = LP_COPIES,
                                               .sources = {op->dests[0]},
                                               .dests = {part->dests[i]},
                                               .source_count = 1,
                                               .dest_count = 1};
        }
    }
}

/* Lanes that differ in their latencies share a plan, so this goes by the kind of work. */
static unsigned slowness(const lp_op *op)
{
    if (!lp_op_is(op, LP_ISSUES)) return 0;
    if (lp_op_accesses(op)) return 7;
    if (lp_op_is(op, LP_DIVIDES)) return 6;
    switch (op->op_class) {
    case LP_OP_FP_MUL:
    case LP_OP_FP_FMA:
    case LP_OP_VEC_MUL: return 5;
    case LP_OP_FP_ADD:
    case LP_OP_FP_CONVERT:
    case LP_OP_INT_MUL: return 4;
    case LP_OP_INT_BIT:
    case LP_OP_VEC_PERMUTE:
    case LP_OP_TRANSFER: return 3;
    default: return op->extra_latency ? 2 : 1;
    }
}

/* An access has no time of its own to give, so it can absorb only the quickest work. */
static bool can_merge(const lp_op *a, const lp_op *b)
{
    return (!lp_op_accesses(a) && !lp_op_accesses(b)) || LP_MIN(slowness(a), slowness(b)) <= 1;
}

static bool is_ordinary(const lp_op *op)
{
    return op->kind != LP_EDGE_SERIALIZE && op->kind != LP_EDGE_REPLACED;
}

bool lp_merge_pair(lp_op_list *first, unsigned accesses, const lp_op_list *second)
{
    lp_op *op = &first->ops[first->count - 1];
    const lp_op head = *op, *tail = second->ops;
    if (second->count != 1 || lp_op_is(&head, LP_OPENS_STORE | LP_CLOSES_STORE | LP_RESOLVES) ||
        !can_merge(&head, tail) || !is_ordinary(&head) || !is_ordinary(tail))
        return false;
    if (slowness(tail) >= slowness(&head)) {
        *op = *tail;
        op->access += accesses;
        memcpy(op->sources, head.sources, sizeof op->sources);
        memcpy(op->dests, head.dests, sizeof op->dests);
        op->source_count = head.source_count;
        op->dest_count = head.dest_count;
    }
    /* Two moves that rename would have done have two results, and so have to execute. */
    if (!lp_op_is(op, LP_ISSUES)) lp_op_set_class(op, LP_OP_INT_ALU);
    op->flags = (op->flags & ~(uint32_t)LP_OPENS_FLOW) | (head.flags & LP_OPENS_FLOW) |
                (tail->flags & LP_RESOLVES) | LP_FUSED;
    op->instruction = tail->instruction;
    op->fused_class = head.op_class;
    op->false_source = 0;
    first->marks[first->count - 1] |= second->marks[0] & (LP_UOP_WRITES_INT | LP_UOP_WRITES_FP);
    bool fits = true;
    for (unsigned i = 0; i < tail->source_count; i++)
        if (!lp_holds_register(head.dests, head.dest_count, tail->sources[i]))
            fits &= lp_op_add_source(op, tail->sources[i]);
    for (unsigned i = 0; i < tail->dest_count; i++)
        fits &= lp_add_register(op->dests, &op->dest_count, LP_MAX_OP_DESTS, tail->dests[i]);
    return fits;
}
