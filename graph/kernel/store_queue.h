/* graph/kernel/store_queue.h: when committed stores leave the store queue.
 * A store asks for its line only as it commits, so a younger load often asks first. The store's
 * wait is then cut short after the fact. No edge has used it yet: a slot that had waited for the
 * store would have held that load back too. */
#ifndef LP_GRAPH_KERNEL_STORE_QUEUE_H
#define LP_GRAPH_KERNEL_STORE_QUEUE_H
#include "graph/kernel/pipeline.h"

INLINE void queue_store(pipeline *self, lp_queued_store queued, vec leaves)
{
    LP_PUSH(self->group->stores, queued);
    self->drained = larger(self->drained, leaves);
    free_entry(self, LP_WINDOW_SQ, self->drained, NULL);
}

/* A rebased record's time may be below 0. */
INLINE vec later(vec a, vec b)
{
    return pick(greater(a, b), a, b);
}

/* When the store leaves, if `line` is there by `arrival` in `lanes`. */
INLINE vec leave_time(pipeline *self, const lp_queued_store *queued, uint64_t line, vec arrival,
                      mask lanes)
{
    vec commit = time_of(self->records[queued->position].at[LP_AT_COMMIT]);
    if (!queued->waits) return commit + LP_CYCLE;
    uint32_t *wait = self->group->waits.entries.items[queued->log_entry].times;
    vec leaves = commit + load(wait);
    if (queued->line != line) return leaves;
    leaves = pick(lanes & greater(leaves, arrival), later(arrival, commit + LP_CYCLE), leaves);
    store(wait, leaves - commit);
    return leaves;
}

/* `committed` is the correct path's count of stores. Those of earlier tiles are left as they are.
 */
OUT_OF_LINE void hasten_stores(pipeline *self, uint32_t committed, uint64_t line, vec arrival)
{
    const ring *freed = &self->rings[LP_WINDOW_SQ];
    uint32_t count = (uint32_t)self->group->stores.count, oldest = 0;
    const lp_queued_store *stores = self->group->stores.items;
    for (uint32_t back = 1; back <= LP_MIN(count, freed->largest); back++) {
        if (!any(greater(freed->times[(committed - back) & freed->last_index], arrival))) break;
        if (stores[count - back].waits && stores[count - back].line == line) oldest = back;
    }
    if (!oldest) return;
    self->drained = freed->times[(committed - oldest - 1) & freed->last_index];
    for (uint32_t back = oldest; back; back--) {
        vec *left = &freed->times[(committed - back) & freed->last_index];
        mask queued = greater(*left, arrival);
        vec leaves = leave_time(self, &stores[count - back], line, arrival, queued);
        *left = self->drained = pick(queued, later(self->drained, leaves), *left);
    }
}
#endif
