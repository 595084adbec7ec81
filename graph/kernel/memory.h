/* graph/kernel/memory.h: the edges of loads and stores. */
#ifndef LP_GRAPH_KERNEL_MEMORY_H
#define LP_GRAPH_KERNEL_MEMORY_H
#include "costs/latency.h"
#include "graph/kernel/store_queue.h"
#include "graph/misses.h"

/* When the consumers of the node `distance` back may issue. A distance of 0 is no node, and
 * anything beyond the reach has committed: both read the 0 that follows the ring. */
INLINE vec value_time(const pipeline *self, uint32_t distance)
{
    uint32_t index = (self->path.nodes - distance) & self->last_value;
    return self->values[distance - 1 < self->reach ? index : self->last_value + 1];
}

/* lp_shrink(), for all lanes. */
INLINE vec shrunk(const pipeline *self, const lp_node *node, vec cycles, lp_op_class op_class)
{
    if (!self->shrinks) return cycles;
    vec kept = cycles * self->weights.keep[op_class];
    uint32_t earlier = self->group->tile->ordinals.items[lp_node_last_flow(node)];
    return (((kept * earlier) & (LP_KEEP_ALL - 1)) + kept) >> LP_KEEP_BITS;
}

/* The first time that a static load overtakes its store, it is squashed and fetched again. */
OUT_OF_LINE vec memory_order_edge(pipeline *self, const lp_node *node, vec ready, mask squashed,
                                  vec address_known, uint32_t position)
{
    self->group->waits_for_store.items[node->instruction] |= bits_of(squashed);
    vec penalty = as_time(self->weights.branch_penalty);
    vec refetch = penalty + as_time(self->weights.decode_depth) + LP_CYCLE;
    redirect(self, squashed, address_known, penalty, LP_FETCH_MEMORY_ORDER);
    log_wait(self, position, LP_WAIT_MEMORY_ORDER, refetch);
    return edge(ready, only(squashed, address_known + refetch), LP_READY_MEMORY_ORDER);
}

/*   complete(youngest older store that overlaps) -- 0 --> ready(load) */
INLINE vec store_edges(pipeline *self, const lp_node *node, vec ready, uint32_t position,
                       const wrong_path *wrong)
{
    vec stored = value_time(self, node->store_distance) & self->weights.store_edges;
    vec address_known = stored;
    if (node->flags & LP_NODE_AFTER_SPLIT)
        address_known = value_time(self, node->store_distance + 1U) & self->weights.store_edges;
    mask early = greater(address_known, ready);
    ready = edge(edge(ready, stored, LP_READY_STORE), address_known, LP_READY_STORE_ADDRESS);
    if (wrong || node->flags & LP_NODE_WARMED) return ready;
    mask squashed = early & is_on(self->weights.memory_order) &
                    ~mask_of(self->group->waits_for_store.items[node->instruction]);
    if (RARELY(any(squashed)))
        ready = memory_order_edge(self, node, ready, squashed, address_known, position);
    return ready;
}

/* The lanes in which the load's store is still in the store queue. */
INLINE mask forwards(const pipeline *self, const lp_node *node, vec issue, const wrong_path *wrong)
{
    const ring *stores = &self->rings[LP_WINDOW_SQ];
    uint32_t next = self->path.entries[LP_WINDOW_SQ];
    mask lanes = is_on(self->weights.store_edges);
    if (wrong && node->stores_back <= next - wrong->at_branch->entries[LP_WINDOW_SQ]) return lanes;
    if (node->stores_back > stores->largest) return mask_of(0);
    return lanes & greater(stores->times[(next - node->stores_back) & stores->last_index], issue);
}

/* False if the access is a plain hit in all of `lanes`. */
INLINE bool may_miss(pipeline *self, const lp_node *node, vec hit_done, mask lanes)
{
    lp_group *group = self->group;
    uint8_t cost = group->access_costs[node->access];
    if (cost & ~LP_COST_RECENT || RARELY(group->with_recorded_data)) return true;
    if (!cost) return false;
    uint64_t line = group->tile->flows.addresses[node->access] / LP_LINE_BYTES;
    return any(lanes & greater(load(lp_group_latest_arrival(group, line)), hit_done));
}

OUT_OF_LINE vec access_cache(pipeline *self, const lp_node *node, vec start, vec hit_done,
                             uint32_t position, mask lanes, mask forwarded, const wrong_path *wrong)
{
    lp_lane_request request;
    request.lanes = real_lanes(self, lanes);
    request.forwarded = bits_of(forwarded);
    request.wrong_path = wrong;
    store(request.start, start);
    if (wrong) store(request.squashed, wrong->resolved);
    store(request.horizon, self->path.predict.time);
    store(request.lookup_cycles, shrunk(self, node, self->weights.latency[LP_OP_LOAD], LP_OP_LOAD));
    store(request.done, hit_done);
    lp_group_access(self->group, node, &request);
    if (request.hastened) {
        const path_state *correct = wrong ? wrong->at_branch : &self->path;
        hasten_stores(self, correct->entries[LP_WINDOW_SQ], lp_group_line(self->group, node),
                      pick(mask_of(request.hastened), load(request.sooner), splat(INT32_MAX)));
    }
    lp_wait first = node->op_class == LP_OP_LOAD ? LP_WAIT_TLB : LP_WAIT_STORE_TLB;
    if (request.waited && !wrong)
        for (unsigned i = 0; i < LP_COUNT_OF(request.waits); i++)
            if (any(greater(load(request.waits[i]), splat(0))))
                log_wait(self, position, first + i, load(request.waits[i]));
    return load(request.done);
}

INLINE vec complete_load(pipeline *self, const lp_node *node, vec issue, uint32_t position,
                         const wrong_path *wrong)
{
    const lane_weights *weights = &self->weights;
    mask lanes = before_squash(wrong, issue);
    mask forwarded = mask_of(0);
    vec cycles = weights->latency[LP_OP_LOAD];
    if (node->stores_back) {
        forwarded = forwards(self, node, issue, wrong) & ~is_on(weights->ideal_memory);
        vec partial = node->flags & LP_NODE_AFTER_PART ? weights->forward_fail_penalty : splat(0);
        cycles = pick(forwarded, weights->forward_latency + partial, cycles);
    }
    cycles = shrunk(self, node, cycles + node->extra_latency, LP_OP_LOAD);
    vec vertex = issue + as_time(cycles) + only(forwarded, splat(LP_COMPLETE_FORWARDED));
    if (RARELY(may_miss(self, node, vertex, lanes))) {
        vec done = access_cache(self, node, issue, vertex, position, lanes, forwarded, wrong);
        if (!(node->flags & LP_NODE_PREFETCH)) vertex = done;
    }
    return vertex;
}

/*   commit(store) -- 1, or the wait for its line --> leaves the store queue, in order
 * Returns LP_WAITED in the lanes where it waits. */
INLINE vec drain_store(pipeline *self, const lp_node *node, uint32_t position)
{
    vec commit = self->commit.time, leaves = commit + LP_CYCLE, waited = splat(0);
    mask all = mask_of(UINT32_MAX);
    lp_queued_store queued = {.position = position};
    if (RARELY(may_miss(self, node, leaves, all))) {
        vec done = access_cache(self, node, commit, leaves, position, all, mask_of(0), NULL);
        done = time_of(done) & self->weights.stores_wait;
        waited = only(greater(done, leaves), splat(LP_WAITED));
        leaves = larger(leaves, done);
        queued.waits = true;
        queued.line = lp_group_line(self->group, node);
        queued.log_entry = (uint32_t)self->group->waits.entries.count;
        log_wait(self, position, LP_WAIT_DRAIN, leaves - commit);
    }
    queue_store(self, queued, leaves);
    return waited;
}
#endif
