/* model/op_list.h: the micro-ops of one instruction while they are being planned. */
#ifndef LP_MODEL_OP_LIST_H
#define LP_MODEL_OP_LIST_H
#include "model/plan.h"

typedef struct {
    lp_op ops[LP_MAX_PLAN_OPS];
    uint8_t marks[LP_MAX_PLAN_OPS]; /* lp_uop_flags */
    uint32_t count;
} lp_op_list;

/* It carries a value to the very next micro-op. No decoder needs so many temporaries. */
enum { LP_LINK_REG = LP_REG_COUNT - 1 };

/* Gives the micro-op all that follows from a class. */
void lp_op_set_class(lp_op *op, lp_op_class op_class);

bool lp_holds_register(const lp_reg *registers, unsigned count, lp_reg wanted);
/* These two are false if there is no room for it. */
bool lp_add_register(lp_reg *registers, uint8_t *count, unsigned room, lp_reg added);
bool lp_op_add_source(lp_op *op, lp_reg added);
/* A false dependence on its first destination, unless it has a true one. */
void lp_op_wait_for_dest(lp_op *op, lp_edge_kind blame);

/* Puts micro-ops with no class, registers or marks in place of others, and returns the first. */
lp_op *lp_op_list_splice(lp_op_list *list, uint32_t at, uint32_t removed, uint32_t added);
/* The micro-op that does the instruction's own work. */
lp_op *lp_main_op(lp_op_list *list);

static inline bool lp_op_accesses(const lp_op *op)
{
    return op->flags & (LP_LOADS | LP_OPENS_STORE | LP_CLOSES_STORE);
}

/* It takes a slot or a port, and nothing waits for it. */
static inline bool lp_op_is_side(const lp_op *op)
{
    return !op->dest_count && !lp_op_accesses(op) && !(op->flags & LP_RESOLVES) &&
           op->op_class != LP_OP_SYSTEM;
}

static inline uint8_t *lp_marks_of(lp_op_list *list, const lp_op *op)
{
    return &list->marks[op - list->ops];
}
#endif
