/* graph/kernel/store_queue.h: when committed stores leave the store queue.
 * A store asks for its line only as it commits, so a younger load often asks first. The store's
 * wait is then cut short after the fact. No edge has used it yet: a slot that had waited for the
 * store would have held that load back too. */
#ifndef LP_GRAPH_KERNEL_STORE_QUEUE_H
#define LP_GRAPH_KERNEL_STORE_QUEUE_H
#include "graph/kernel/links.h"

/* Records the store's drain, and returns when it and all older ones have left. */
INLINE vec leave_queue(pipeline *self, uint32_t position, const store_drain *drain, vec older_left)
{
    vec paced = only(greater(drain->gap, splat(0)),
                     older_left + drain->gap + lp_row_rank(LP_ROW_DRAIN_RATE));
    vec vertex = pick(greater(time_of(paced), drain->leaves), paced, drain->leaves) + drain->extra;
    record_vertex(self, (visit){.position = position}, LP_STAGE_DRAIN, vertex);
    return larger(older_left, time_of(vertex));
}

INLINE void queue_store(pipeline *self, lp_queued_store queued, vec commit, vec leaves)
{
    const lane_weights *weights = &self->weights;
    store_drain *drain =
        &self->drains[self->path.entries[LP_RESOURCE_SQ] & self->rings[LP_RESOURCE_SQ].last_index];
    *drain = (store_drain){
        commit, leaves, as_time(weights->drain_gap[lp_has_mark(queued.flags, LP_SECOND_IN_LINE)]),
        splat(0)};
    if (RARELY(lp_has_mark(queued.flags, LP_SPLITS_LINE))) {
        drain->gap = pick(greater(weights->split_penalty, splat(0)), splat(LP_CYCLE), drain->gap);
        drain->extra = as_time(weights->split_drain + (lp_has_mark(queued.flags, LP_SPLITS_PAGE)
                                                           ? weights->page_split_penalty
                                                           : splat(0)));
        log_wait(self, (visit){.position = queued.position}, LP_ROW_STORE_SPLIT, drain->extra);
    }
    if (RARELY(queued.rivals)) { /* It fetches its line again once the older stores have left. */
        vec conflict = only(~greater(weights->conflict_lines, splat(queued.rivals)),
                            as_time(weights->conflict_penalty));
        log_wait(self, (visit){.position = queued.position}, LP_ROW_STORE_CONFLICT, conflict);
        drain->gap = pick(greater(conflict, splat(0)), splat(LP_CYCLE), drain->gap);
        drain->extra += conflict;
    }
    LP_PUSH(self->group->stores, queued);
    self->drained = leave_queue(self, queued.position, drain, self->drained);
    free_entry(self, LP_RESOURCE_SQ, self->drained, NULL);
}

/* `committed` is the correct path's count of stores. Those of earlier tiles are left as they are.
 */
OUT_OF_LINE void hasten_stores(pipeline *self, uint32_t committed, uint64_t line, vec arrival)
{
    const ring *freed = &self->rings[LP_RESOURCE_SQ];
    uint32_t count = (uint32_t)self->group->stores.count, oldest = 0;
    const lp_queued_store *stores = self->group->stores.items;
    for (uint32_t back = 1; back <= LP_MIN(count, freed->largest); back++) {
        if (!any(greater(freed->times[(committed - back) & freed->last_index], arrival))) break;
        if (stores[count - back].waits && stores[count - back].line == line) oldest = back;
    }
    if (!oldest) return;
    self->drained = freed->times[(committed - oldest - 1) & freed->last_index];
    for (uint32_t back = oldest; back; back--) {
        uint32_t index = (committed - back) & freed->last_index;
        store_drain *drain = &self->drains[index];
        mask queued = greater(freed->times[index], arrival);
        if (stores[count - back].waits && stores[count - back].line == line)
            drain->leaves = pick(queued & greater(drain->leaves, arrival),
                                 larger(arrival, drain->commit + LP_CYCLE), drain->leaves);
        freed->times[index] = self->drained =
            leave_queue(self, stores[count - back].position, drain, self->drained);
    }
}
#endif
