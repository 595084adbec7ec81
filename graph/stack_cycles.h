/* graph/stack_cycles.h: one lane's critical-path cycles by call stack and static instruction.
 * A table that is full pools its lightest entries, so that its size is bounded and its sum kept. */
#ifndef LP_GRAPH_STACK_CYCLES_H
#define LP_GRAPH_STACK_CYCLES_H
#include "base/alloc.h"
#include "base/map.h"

typedef struct {
    uint32_t stack, id;
    double cycles; /* Weighted. */
} lp_stack_charge;

typedef LP_ARRAY(lp_stack_charge) lp_stack_charges;
typedef struct lp_stack_cycles lp_stack_cycles;

/* `lanes` is how many lanes have one, and share the memory that is set aside for them. */
lp_stack_cycles *lp_stack_cycles_new(size_t lanes);
void lp_stack_cycles_free(lp_stack_cycles *table); /* Accepts NULL. */

void lp_stack_cycles_add(lp_stack_cycles *table, lp_stack_charge charge);
void lp_stack_cycles_clear(lp_stack_cycles *table);
/* In the order of their stacks, and none for NULL. The caller frees the items. */
lp_stack_charges lp_stack_cycles_list(const lp_stack_cycles *table);
#endif
