/* graph/kernel/memory.h: the edges of loads and stores. */
#ifndef LP_GRAPH_KERNEL_MEMORY_H
#define LP_GRAPH_KERNEL_MEMORY_H
#include "graph/kernel/store_queue.h"
#include "graph/misses.h"

/* The lanes in which the load's store is still in the store queue. */
INLINE mask forwards(const pipeline *self, const lp_node *node, vec issue, const wrong_path *wrong)
{
    const ring *stores = &self->rings[LP_RESOURCE_SQ];
    uint32_t next = self->path.entries[LP_RESOURCE_SQ];
    mask lanes = is_on(self->weights.has[LP_EDGE_STORE_FORWARD]);
    if (wrong && node->stores_back <= next - wrong->at_branch->entries[LP_RESOURCE_SQ])
        return lanes;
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

OUT_OF_LINE vec access_cache(pipeline *self, visit at, vec start, vec hit_done, mask lanes,
                             mask forwarded)
{
    const lp_node *node = at.node;
    lp_lane_request request;
    request.lanes = real_lanes(self, lanes);
    request.forwarded = bits_of(forwarded);
    request.wrong_path = at.wrong;
    store(request.start, start);
    if (at.wrong) store(request.squashed, at.wrong->resolved);
    store(request.horizon, self->path.predict.time);
    store(request.lookup_cycles,
          shrunk(self, node, self->weights.latency[LP_OP_LOAD], LP_EDGE_L1D));
    store(request.done, hit_done);
    lp_group_access(self->group, node, &request);
    if (request.hastened) {
        const path_state *correct = at.wrong ? at.wrong->at_branch : &self->path;
        hasten_stores(self, correct->entries[LP_RESOURCE_SQ], lp_group_line(self->group, node),
                      pick(mask_of(request.hastened), load(request.sooner), splat(INT32_MAX)));
    }
    unsigned first = node->flags & LP_LOADS ? LP_ROW_LOAD_TLB : LP_ROW_STORE_TLB;
    request.waited &= !(node->flags & LP_PREFETCHES);
    for (unsigned i = 0; request.waited && i < LP_COUNT_OF(request.waits); i++)
        if (any(greater(load(request.waits[i]), splat(0))))
            log_wait(self, at, first + i, load(request.waits[i]));
    return load(request.done);
}

/* `forwarded` is what forwards() says. */
INLINE vec complete_load(pipeline *self, visit at, vec issue, mask forwarded)
{
    const lane_weights *weights = &self->weights;
    const lp_node *node = at.node;
    mask lanes = before_squash(at.wrong, issue);
    vec cycles = weights->latency[node->op->latency_row];
    if (node->stores_back) {
        forwarded &= ~is_on(weights->ideal_memory);
        vec partial = node->flags & LP_AFTER_PART ? weights->forward_fail_penalty : splat(0);
        cycles = pick(forwarded, weights->forward_latency + partial, cycles);
    }
    cycles = shrunk(self, node, cycles + node->op->extra_latency, LP_EDGE_L1D);
    if (node->flags & LP_RENAMED) cycles = only(~forwarded, cycles);
    vec vertex = issue + as_time(cycles) + only(forwarded, splat(lp_row_rank(LP_ROW_FORWARD)));
    if (RARELY(may_miss(self, node, vertex, lanes))) {
        vec done = access_cache(self, at, issue, vertex, lanes, forwarded);
        if (!(node->flags & LP_PREFETCHES)) vertex = done;
    }
    return vertex;
}

/* A store leaves the store queue a cycle after its commit, or when its line has come. `at` has the
 * store's last node, and the position of its slot's last. */
INLINE void drain_store(pipeline *self, visit at)
{
    vec commit = now(self, LP_STAGE_COMMIT), leaves = commit + LP_CYCLE;
    mask all = mask_of(UINT32_MAX);
    lp_queued_store queued = {.position = at.position};
    if (RARELY(may_miss(self, at.node, leaves, all))) {
        vec done = access_cache(self, at, commit, leaves, all, mask_of(0));
        leaves = larger(leaves, time_of(done) & self->weights.has[LP_EDGE_STORE_DRAIN]);
        queued.waits = true;
        queued.line = lp_group_line(self->group, at.node);
    }
    record_vertex(self, at, LP_STAGE_DRAIN, leaves);
    queue_store(self, queued, (store_drain){commit, leaves});
}
#endif
