/* graph/kernel/walk.h: the rows of model/edges.h, read backwards from the records. The traceback
 * follows each vertex's winner with this, and the explicit graph lists all of its edges. */
#ifndef LP_GRAPH_KERNEL_WALK_H
#define LP_GRAPH_KERNEL_WALK_H
#include "graph/kernel/pipeline.h"

typedef struct {
    vec weight;
    lp_edge_kind kind;
    /* How many nodes back its source is. If it is `sought`, it is the youngest older one that
     * reached the row's source vertex at the right time. */
    uint32_t back;
    bool sought;
} arrow;

#define FOR_WAITS(wait, self, position) \
    for (const lp_wait *wait = first_wait(self, position); wait; wait = next_wait(self, wait))

INLINE const lp_wait *first_wait(const pipeline *self, uint32_t position)
{
    uint32_t number = self->group->waits.first.items[position];
    return number ? lp_wait_at(&self->group->waits, number) : NULL;
}

INLINE const lp_wait *next_wait(const pipeline *self, const lp_wait *wait)
{
    return wait->next ? lp_wait_at(&self->group->waits, wait->next) : NULL;
}

INLINE bool is_delay_of(const lp_wait *wait, lp_stage stage)
{
    return lp_edge_rows[wait->row].weight == LP_WEIGHS_DELAY && wait->row >= lp_first_rows[stage] &&
           wait->row < lp_first_rows[stage + 1];
}

INLINE bool has_vertex(const lp_node *node, bool has_mate, lp_stage stage)
{
    if (stage == LP_STAGE_DRAIN && !((node->flags | node[-has_mate].flags) & LP_CLOSES_STORE))
        return false;
    return stage <= LP_STAGE_DISPATCH ? node->flags & LP_OPENS_SLOT
           : stage >= LP_STAGE_COMMIT ? node->flags & LP_CLOSES_SLOT
                                      : true;
}

static vec logged_weight(const pipeline *self, uint32_t position, unsigned row)
{
    FOR_WAITS (wait, self, position) {
        if (wait->row == row) return load(wait->times);
    }
    return splat(0);
}

/* The edge of a row into a vertex that, without its delays, is at `time`. */
INLINE arrow arrow_of(const pipeline *self, const lp_node *node, uint32_t position, unsigned number,
                      vec time)
{
    const lp_edge_row *row = &lp_edge_rows[number];
    arrow found = {.kind = row->kind == LP_EDGE_BY_CLASS ? node->op->kind : row->kind};
    switch (row->weight) {
    case LP_WEIGHS_NOTHING: found.weight = splat(0); break;
    case LP_WEIGHS_CYCLE: found.weight = splat(LP_CYCLE); break;
    case LP_WEIGHS_RETIRE: found.weight = as_time(self->weights.retire_cycles); break;
    case LP_WEIGHS_LOGGED: found.weight = logged_weight(self, position, number); break;
    default: found.weight = time - time_of(*vertex_at(self, position, row->source)); break;
    }
    switch (row->link) {
    case LP_FROM_SELF: break;
    case LP_FROM_SLOT_MATE:
    case LP_FROM_PREVIOUS: found.back = 1; break;
    case LP_FROM_PRODUCER: found.back = node->producers[row->argument]; break;
    case LP_FROM_STORE_DATA: found.back = node->store_distance; break;
    case LP_FROM_STORE_ADDRESS:
        found.back = node->store_distance + !!(node->flags & LP_AFTER_SPLIT);
        break;
    default: found.sought = true; break;
    }
    return found;
}
#endif
