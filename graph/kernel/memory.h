/* graph/kernel/memory.h: the edges of loads and stores. */
#ifndef LP_GRAPH_KERNEL_MEMORY_H
#define LP_GRAPH_KERNEL_MEMORY_H
#include "graph/kernel/store_queue.h"
#include "graph/misses.h"

/* The lanes in which the store so many back, if any, is still in the store queue. */
INLINE mask is_queued(const pipeline *self, uint32_t back, vec time, const wrong_path *wrong)
{
    const ring *stores = &self->rings[LP_RESOURCE_SQ];
    uint32_t next = self->path.entries[LP_RESOURCE_SQ];
    if (wrong && back - 1 < next - wrong->at_branch->entries[LP_RESOURCE_SQ])
        return mask_of(UINT32_MAX);
    if (back - 1 >= stores->largest) return mask_of(0);
    return greater(stores->times[(next - back) & stores->last_index], time);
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
          weighed(self, node, self->weights.latency[LP_OP_LOAD], LP_EDGE_L1D));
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

/* How long the load waits for a unit, which it then holds for `cycles`. */
INLINE vec wait_for_unit(pipeline *self, lp_load_unit unit, mask lanes, vec issue, vec cycles)
{
    vec start = issue;
    lp_group_use_load_unit(self->group, unit, real_lanes(self, lanes), lanes_of(&cycles),
                           lanes_of(&self->path.predict.time), lanes_of(&start));
    return start - issue;
}

/* For a load across two lines, or one that its store covers in part. `cycles` are those of a hit.
 */
OUT_OF_LINE vec complete_awkward_load(pipeline *self, visit at, vec vertex, vec issue, vec cycles,
                                      mask lanes, mask forwarded)
{
    const lane_weights *weights = &self->weights;
    if (lp_has_mark(at.node->flags, LP_SPLITS_LINE)) {
        vec wait =
            wait_for_unit(self, LP_SPLIT_UNIT, lanes & greater(weights->split_penalty, splat(0)),
                          issue, splat(1));
        vertex =
            delayed(self, at, vertex, LP_ROW_LOAD_SPLIT, wait + as_time(weights->split_penalty));
    }
    lanes &= forwarded & is_on(weights->forward_fail_blocks);
    if (!(at.node->flags & LP_AFTER_PART)) return vertex;
    return delayed(self, at, vertex, LP_ROW_FORWARD_BLOCKED,
                   wait_for_unit(self, LP_FAILED_FORWARD_UNIT, lanes, issue, cycles));
}

/* The masks say where the load's store, and the one that it aliases, are still queued. */
INLINE vec complete_load(pipeline *self, visit at, vec issue, mask forwarded, mask aliased)
{
    const lane_weights *weights = &self->weights;
    const lp_node *node = at.node;
    mask lanes = before_squash(at.wrong, issue);
    vec cycles = weights->latency[node->op->latency_row];
    if (node->stores_back) {
        /* A renamed load makes no access, so a perfect cache must not slow it to a hit. */
        vec as_hit = node->flags & LP_RENAMED ? splat(0) : weights->ideal_memory;
        forwarded &= is_on(weights->has[LP_EDGE_STORE_FORWARD] & ~as_hit);
        vec partial = node->flags & LP_AFTER_PART ? weights->forward_fail_penalty : splat(0);
        cycles = pick(forwarded, weights->forward_latency + partial, cycles);
    }
    cycles = shrunk(self, node, cycles + node->op->extra_latency, LP_EDGE_L1D);
    if (self->shrinks) cycles += only(~forwarded, weights->added[LP_EDGE_L1D]);
    if (node->flags & LP_RENAMED)
        cycles = pick(forwarded, weights->added[LP_EDGE_STORE_FORWARD], cycles);
    vec vertex = issue + as_time(cycles) + only(forwarded, splat(lp_row_rank(LP_ROW_FORWARD)));
    if (RARELY(may_miss(self, node, vertex, lanes))) {
        vec done = access_cache(self, at, issue, vertex, lanes, forwarded);
        if (!(node->flags & LP_PREFETCHES)) vertex = done;
    }
    if (node->alias_back)
        vertex = delayed(self, at, vertex, LP_ROW_LOAD_ALIAS,
                         only(aliased & ~forwarded, as_time(weights->alias_penalty)));
    if (RARELY(lp_has_mark(node->flags, LP_SPLITS_LINE) || node->flags & LP_AFTER_PART))
        vertex = complete_awkward_load(self, at, vertex, issue, cycles, lanes, forwarded);
    return vertex;
}

/* A store may leave the store queue a cycle after its commit, or when its line has come. `at` has
 * the store's last node, and the position of its slot's last. */
INLINE void drain_store(pipeline *self, visit at)
{
    vec commit = now(self, LP_STAGE_COMMIT), leaves = commit + LP_CYCLE;
    mask all = mask_of(UINT32_MAX);
    lp_queued_store queued = {
        .position = at.position, .flags = at.node->flags, .rivals = at.node->alias_back};
    if (RARELY(may_miss(self, at.node, leaves, all))) {
        vec done = access_cache(self, at, commit, leaves, all, mask_of(0));
        leaves = larger(leaves, time_of(done) & self->weights.has[LP_EDGE_STORE_DRAIN]);
        queued.waits = true;
        queued.line = lp_group_line(self->group, at.node);
    }
    queue_store(self, queued, commit, leaves);
}
#endif
