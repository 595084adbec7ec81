#include "model/op_list.h"
#include <assert.h>
#include <string.h>

static lp_edge_kind latency_kind(lp_op_class op_class)
{
    switch (op_class) {
    case LP_OP_INT_MUL: return LP_EDGE_INT_MUL;
    case LP_OP_INT_DIV: return LP_EDGE_INT_DIV;
    case LP_OP_FP_DIV: return LP_EDGE_FP_DIV;
    case LP_OP_LOAD: return LP_EDGE_L1D;
    case LP_OP_BLOCK_READ: return LP_EDGE_BLOCK_READ;
    case LP_OP_BLOCK_MOV: return LP_EDGE_BLOCK_MOV;
    case LP_OP_BLOCK_NULL: return LP_EDGE_BLOCK_NULL;
    case LP_OP_ATOMIC:
    case LP_OP_SYSTEM: return LP_EDGE_SERIALIZE;
    case LP_OP_KERNEL_CALL:
    case LP_OP_KERNEL_FAULT:
    case LP_OP_KERNEL_COPY: return LP_EDGE_KERNEL;
    default:
        return op_class >= LP_OP_FP_ADD && op_class <= LP_OP_TRANSFER ? LP_EDGE_FP
                                                                      : LP_EDGE_INT_ALU;
    }
}

void lp_op_set_class(lp_op *op, lp_op_class op_class)
{
    op->op_class = op->latency_row = op->port_row = op_class;
    if (lp_is_kernel_class(op_class)) op->port_row = LP_OP_SYSTEM;
    op->kind = latency_kind(op_class);
    op->divider = op_class == LP_OP_FP_DIV ? LP_FP_DIVIDER : LP_INT_DIVIDER;
    op->flags &= ~(uint32_t)(LP_ISSUES | LP_COPIES | LP_DIVIDES);
    op->flags |= op_class == LP_OP_INT_DIV || op_class == LP_OP_FP_DIV ? LP_DIVIDES : 0;
    op->flags |= (op_class != LP_OP_NOP ? LP_ISSUES : 0) | (op_class == LP_OP_LOAD ? LP_LOADS : 0) |
                 (op_class == LP_OP_STORE ? LP_OPENS_STORE | LP_CLOSES_STORE : 0);
}

bool lp_holds_register(const lp_reg *registers, unsigned count, lp_reg wanted)
{
    for (unsigned i = 0; i < count; i++)
        if (registers[i] == wanted) return true;
    return false;
}

bool lp_add_register(lp_reg *registers, uint8_t *count, unsigned room, lp_reg added)
{
    if (added == LP_NO_REG || lp_holds_register(registers, *count, added)) return true;
    if (*count == room) return false;
    registers[(*count)++] = added;
    return true;
}

bool lp_op_add_source(lp_op *op, lp_reg added)
{
    return lp_add_register(op->sources, &op->source_count, LP_MAX_OP_SOURCES, added);
}

void lp_op_wait_for_dest(lp_op *op, lp_edge_kind blame)
{
    lp_reg dest = op->dests[0];
    if (!dest || lp_holds_register(op->sources, op->source_count, dest) ||
        !lp_op_add_source(op, dest))
        return;
    op->false_source = op->source_count;
    op->false_kind = blame;
}

lp_op *lp_op_list_splice(lp_op_list *list, uint32_t at, uint32_t removed, uint32_t added)
{
    assert(at + removed <= list->count && list->count - removed + added <= LP_MAX_PLAN_OPS);
    const lp_op *neighbour = &list->ops[at < list->count ? at : at - 1];
    const lp_op blank = {.instruction = neighbour->instruction, .access = neighbour->access};
    size_t rest = list->count - at - removed;
    memmove(list->ops + at + added, list->ops + at + removed, rest * sizeof *list->ops);
    memmove(list->marks + at + added, list->marks + at + removed, rest);
    list->count = list->count - removed + added;
    for (uint32_t i = at; i < at + added; i++) list->ops[i] = blank, list->marks[i] = 0;
    return &list->ops[at];
}

/* The last that is no more than a step of it, such as a transfer between register files, only if
 * there is no other. */
lp_op *lp_main_op(lp_op_list *list)
{
    lp_op *found = list->ops;
    int best = -1;
    for (lp_op *op = list->ops; op < list->ops + list->count; op++) {
        bool is_aside = lp_op_accesses(op) || lp_op_is_side(op);
        bool helps = op->op_class == LP_OP_TRANSFER || op->op_class == LP_OP_INT_ALU ||
                     op->op_class == LP_OP_VEC_ALU;
        int rank = !(op->flags & LP_ISSUES) ? 0 : is_aside ? 1 : helps ? 2 : 3;
        if (rank >= best) found = op, best = rank;
    }
    return found;
}
