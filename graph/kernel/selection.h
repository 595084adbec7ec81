/* graph/kernel/selection.h: switches each lane's weights as its `where` comes and goes. */
#ifndef LP_GRAPH_KERNEL_SELECTION_H
#define LP_GRAPH_KERNEL_SELECTION_H
#include "graph/kernel/pipeline.h"

OUT_OF_LINE void blend_weights(pipeline *self, uint32_t selection)
{
    mask selected = mask_of(selection);
    const vec *plain = (const vec *)&self->variants[false],
              *edited = (const vec *)&self->variants[true];
    for (uint32_t i = 0; i < self->varying_count; i++) {
        uint32_t field = self->varying[i];
        ((vec *)&self->weights)[field] = pick(selected, edited[field], plain[field]);
    }
    self->selection = selection;
}

INLINE void select_weights(pipeline *self, const lp_node *node)
{
    if (!RARELY(self->group->with_where)) return;
    uint32_t selection = self->group->selections.items[lp_node_last_flow(node)];
    if (selection != self->selection) blend_weights(self, selection);
}
#endif
