/* graph/kernel/fetch.h: the edges into a slot's fetch, and the predictor that runs ahead of it. */
#ifndef LP_GRAPH_KERNEL_FETCH_H
#define LP_GRAPH_KERNEL_FETCH_H
#include "costs/latency.h"
#include "graph/kernel/pipeline.h"
#include "graph/misses.h"

OUT_OF_LINE vec fetch_line(pipeline *self, uint32_t flow, mask lanes, bool wrong)
{
    lp_group *group = self->group;
    vec asked = self->path.predict.time;
    if (group->fetch_costs[flow] == LP_COST_RECENT) {
        uint64_t pc = lp_code_at(group->code, group->tile->flows.instructions[flow])->pc;
        lanes &= greater(load(lp_group_latest_arrival(group, pc / LP_LINE_BYTES)), asked);
    }
    lp_lane_request request;
    request.lanes = real_lanes(self, lanes);
    if (!request.lanes) return asked;
    request.wrong_path = wrong;
    store(request.start, asked);
    store(request.horizon, asked);
    store(request.done, asked);
    lp_group_fetch(group, flow, &request);
    return load(request.done);
}

/* Puts a block in the FTQ, and returns when its line is there. */
INLINE vec predict_block(pipeline *self, uint32_t flow, bool after_taken, wrong_path *wrong)
{
    pace *predict = &self->path.predict;
    free_entry(self, LP_WINDOW_FTQ, self->path.fetch.time, wrong);
    vec time = after_taken ? paced(predict, self->weights.taken_branches, 0, 0) : predict->time;
    time = window_edge(self, LP_WINDOW_FTQ, time, 0, wrong, splat(0));
    predict->count = only(equal(time, predict->time), predict->count) + (uint32_t)after_taken;
    predict->time = time;
    if (wrong) wrong->fetching &= greater(wrong->resolved, time);
    if (!self->group->fetch_costs[flow]) return time;
    return fetch_line(self, flow, wrong ? wrong->fetching : mask_of(UINT32_MAX), wrong);
}

/* Returns when the slot's lines are there. */
INLINE vec predict_slot(pipeline *self, const lp_node *slot, wrong_path *wrong)
{
    vec arrival = splat(0);
    if (slot->flags & LP_SLOT_BLOCK)
        arrival = predict_block(self, slot->flow, slot->flags & LP_SLOT_AFTER_TAKEN, wrong);
    if (RARELY(slot->flags & LP_SLOT_SECOND_BLOCK))
        arrival = larger(arrival, predict_block(self, slot->flow + 1, false, wrong));
    return arrival;
}

OUT_OF_LINE vec recorded_fetch_delay(const pipeline *self, const lp_node *slot)
{
    const lp_group *group = self->group;
    vec cycles =
        splat(slot->flags & LP_SLOT_OPENS_FLOW ? group->tile->flows.fetch_cycles[slot->flow] : 0);
    cycles = cycles * self->weights.icache_keep >> LP_KEEP_BITS;
    return only(mask_of(group->with_recorded_fetch), as_time(cycles) & ~self->weights.ideal_fetch);
}

/*   fetch(previous)     -- 0, or 1 when the cycle is full --> fetch
 *   fetch(taken branch) -- 1, past the limit for a cycle ---> fetch
 *   dispatch(older)     -- 0, when the queue is full -------> fetch
 *   a squash            -- penalty -------------------------> fetch, then the wait for its line */
INLINE vec fetch_slot(pipeline *self, const lp_node *slot, vec arrival, uint32_t position,
                      const wrong_path *wrong)
{
    path_state *path = &self->path;
    const lane_weights *weights = &self->weights;
    vec vertex = paced(&path->fetch, weights->fetch_width, LP_FETCH_ORDER, LP_FETCH_WIDTH);
    if (slot->flags & LP_SLOT_TAKEN)
        vertex = edge(vertex, paced(&path->taken, weights->taken_branches, 0, 0), LP_FETCH_TAKEN);
    vertex = window_edge(self, LP_WINDOW_FETCH_QUEUE, vertex, LP_FETCH_QUEUE, wrong, splat(0));
    if (!wrong && RARELY(self->redirected)) {
        vertex = larger(vertex, self->redirect);
        log_wait(self, position, LP_WAIT_REDIRECT, self->redirect_weight);
        self->redirected = false;
    }
    /* Otherwise the predictor is at most a cycle behind, and only for a taken branch. */
    vertex = pick(greater(path->predict.time, vertex), path->predict.time + LP_FETCH_TAKEN, vertex);

    if (RARELY(self->group->with_recorded_fetch))
        arrival = larger(arrival, time_of(vertex) + recorded_fetch_delay(self, slot));
    mask late = greater(arrival, vertex);
    if (RARELY(any(late))) {
        if (!wrong) log_wait(self, position, LP_WAIT_ICACHE, excess(arrival, time_of(vertex)));
        vertex = pick(late, arrival + (vertex & LP_CODE) + LP_WAITED, vertex);
    }
    pass(&path->fetch, time_of(vertex));
    if (slot->flags & LP_SLOT_TAKEN) pass(&path->taken, time_of(vertex));
    return vertex;
}

/* Stops the predictor until a pending redirect. Restarting at a target passes no branch. What a
 * load's squash replays has been predicted once, and its lines asked for, so that does not stop it.
 */
INLINE void restart_predictor(pipeline *self, const lp_node *slot)
{
    pace *predict = &self->path.predict;
    mask replays = greater(splat(LP_FETCH_BTB), self->redirect & LP_CODE);
    vec time = only(~replays, time_of(self->redirect));
    vec count = splat(slot->flags & LP_SLOT_AFTER_TAKEN ? UINT32_MAX : 0);
    predict->count = pick(greater(time, predict->time), count, predict->count);
    predict->time = larger(predict->time, time);
}
#endif
