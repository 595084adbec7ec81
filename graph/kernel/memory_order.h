/* graph/kernel/memory_order.h: when a load is ready, given what has been learned of its stores. */
#ifndef LP_GRAPH_KERNEL_MEMORY_ORDER_H
#define LP_GRAPH_KERNEL_MEMORY_ORDER_H
#include "graph/kernel/links.h"

/* For the lanes whose loads wait for all older stores, and only for a while. `early` are those in
 * which the load would pass its store. Returns those that knew to wait, and leaves the rest in
 * *knowing. */
static uint32_t wait_a_while(pipeline *self, const lp_node *load, uint32_t early, uint32_t *knowing)
{
    lp_group *group = self->group;
    uint32_t execution = group->tile->ordinals.items[lp_node_last_flow(load)], waiting = 0;
    LP_FOR_LANES (column, (*knowing | early) & group->with_memory_wait) {
        lp_lane *lane = &group->lanes[column];
        uint64_t *until = lp_map_at(&lane->waits_until, load->op->instruction);
        waiting |= (uint32_t)(execution < *until) << column;
        if (early >> column & 1)
            *until = (uint64_t)execution + lane->model->weights->memory_wait + 1;
        *knowing = (*knowing & ~(1U << column)) | (uint32_t)(execution + 1 < *until) << column;
    }
    return waiting;
}

/* A load that would issue before its store has an address, and does not know to wait, is squashed
 * and fetched again. Returns its ready vertex. */
OUT_OF_LINE vec check_memory_order(pipeline *self, visit at, vec ready, vec entered)
{
    const lane_weights *weights = &self->weights;
    const store_operands *stored = operands_of(self, at.node);
    vec address_known = splat(0);
    if (stored) address_known = stored->address_known & weights->has[LP_EDGE_STORE_FORWARD];
    uint32_t *knowing = &self->group->waits_for_store.items[at.node->op->instruction];
    lp_node alone = *at.node;
    alone.stores_back = 0;
    vec unaware = join_READY(self, (visit){.node = &alone}, splat(0), (own_times){.own = entered});
    uint32_t early = real_lanes(self, greater(address_known, unaware) &
                                          is_on(weights->has[LP_EDGE_MEMORY_ORDER]));
    uint32_t for_good =
        ~self->group->with_memory_wait & (at.node->flags & LP_WARMED ? UINT32_MAX : *knowing);
    uint32_t waiting = wait_a_while(self, at.node, early, knowing);
    mask squashed = mask_of(early & ~for_good & ~waiting);
    vec older = only(mask_of(waiting) | (squashed & mask_of(self->group->with_memory_wait)),
                     self->path.addresses_known);
    ready = edge(ready, older & weights->has[LP_EDGE_STORE_WAIT], LP_ROW_OLDER_STORES);
    if (!any(squashed)) return ready;
    *knowing |= bits_of(squashed);
    cast_doubt(self, LP_DOUBT_ORDER, squashed, entered, address_known);
    vec penalty = as_time(weights->replay_penalty);
    vec refetch = penalty + as_time(weights->decode_depth) + LP_CYCLE;
    redirect(self, squashed, address_known, penalty, LP_ROW_REPLAY);
    log_wait(self, at, LP_ROW_OVERTAKEN_STORE, refetch);
    return edge(ready, only(squashed, address_known + refetch), LP_ROW_OVERTAKEN_STORE);
}

INLINE vec ready_vertex(pipeline *self, visit at, vec entered)
{
    const lp_group *group = self->group;
    vec ready = join_READY(self, at, splat(0), (own_times){.own = entered});
    if (at.wrong || !(at.node->flags & LP_LOADS)) return ready;
    /* Only order of time tells which of the older stores a store set would hold. */
    if (RARELY(group->with_store_sets))
        cast_doubt(self, LP_DOUBT_ORDER, mask_of(group->with_store_sets), ready,
                   self->path.addresses_known);
    uint32_t knowing = group->waits_for_store.items[at.node->op->instruction];
    uint32_t unaware = group->with_memory_wait | (at.node->flags & LP_WARMED ? 0 : ~knowing);
    const store_operands *stored = operands_of(self, at.node);
    if (RARELY(knowing & group->with_memory_wait ||
               (stored && bits_of(greater(stored->address_known, entered + LP_CYCLE)) & unaware)))
        ready = check_memory_order(self, at, ready, entered);
    return ready;
}
#endif
