/* graph/kernel/front_end.h: a slot's way from the predictor through fetch to dispatch. */
#ifndef LP_GRAPH_KERNEL_FRONT_END_H
#define LP_GRAPH_KERNEL_FRONT_END_H
#include "graph/kernel/links.h"
#include "graph/misses.h"

OUT_OF_LINE vec fetch_line(pipeline *self, uint32_t flow, vec asked, mask lanes, bool wrong)
{
    lp_group *group = self->group;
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
    free_entry(self, LP_RESOURCE_FTQ, now(self, LP_STAGE_FETCH), wrong);
    vec time = predict->time;
    if (after_taken)
        time +=
            only(is_full(predict, self->weights.size[LP_RESOURCE_TAKEN_BRANCHES]), splat(LP_CYCLE));
    time = await_entry(self, LP_RESOURCE_FTQ, 0, time, 0, wrong, splat(0));
    predict->count = only(equal(time, predict->time), predict->count) + (uint32_t)after_taken;
    predict->time = time;
    if (wrong) wrong->fetching &= greater(wrong->resolved, time);
    if (!self->group->fetch_costs[flow]) return time;
    return fetch_line(self, flow, time, wrong ? wrong->fetching : mask_of(UINT32_MAX), wrong);
}

/* Stops the predictor until a pending redirect. It then restarts at the target, so the jump there
 * does not count against that cycle's taken branches. The instructions that a load's squash replays
 * have been predicted once, and their lines asked for, so such a squash does not stop it. */
INLINE void restart_predictor(pipeline *self, const lp_node *slot)
{
    pace *predict = &self->path.predict;
    mask replays = greater(splat(lp_row_rank(LP_ROW_BTB_MISS)), self->redirect & LP_RANK);
    vec time = only(~replays, time_of(self->redirect));
    vec count = splat(slot->flags & LP_AFTER_TAKEN ? UINT32_MAX : 0);
    predict->count = pick(greater(time, predict->time), count, predict->count);
    predict->time = larger(predict->time, time);
}

/* After a call, or a taken branch that a slower level of the BTB had, the predictor rests. */
INLINE void leave_bubbles(pipeline *self, uint32_t flow)
{
    const lp_shared_columns *columns = &self->group->branch_columns;
    if (!(self->group->branch_costs[flow] >> LP_COST_TARGET_SHIFT)) return;
    vec bubbles = splat(0);
    for (unsigned i = 0; i < columns->count; i++)
        bubbles |=
            only(mask_of(columns->items[i].lanes),
                 self->weights.bubble[columns->items[i].costs[flow] >> LP_COST_TARGET_SHIFT]);
    mask rests = greater(bubbles, splat(0));
    self->path.predict.time += only(rests, as_time(bubbles + 1));
    self->path.predict.count = only(~rests, self->path.predict.count);
}

INLINE void choose_decoders(pipeline *self, uint32_t flow)
{
    const lp_shared_columns *columns = &self->group->decoded_columns;
    uint32_t lanes = 0;
    for (unsigned i = 0; i < columns->count; i++)
        lanes |= columns->items[i].lanes & -(uint32_t)columns->items[i].costs[flow];
    vec decoding = only(mask_of(lanes), splat(UINT32_MAX));
    self->path.switching = decoding & ~self->path.decoding;
    self->path.decoding = decoding;
}

/* The line has come to L1I by `arrival`. Returns when it is in the fetch buffer. */
OUT_OF_LINE vec fill_buffer(pipeline *self, const lp_node *slot, vec arrival,
                            const wrong_path *wrong)
{
    vec line =
        splat((uint32_t)(lp_code_at(self->group->code, slot->op->instruction)->pc / LP_LINE_BYTES));
    mask fills =
        ~equal(line, self->path.buffered_line) & greater(self->weights.line_latency, splat(0));
    if (wrong) fills &= wrong->fetching;
    self->path.buffered_line =
        pick(wrong ? wrong->fetching : mask_of(UINT32_MAX), line, self->path.buffered_line);
    return pick(fills,
                larger(arrival, self->path.predict.time) + as_time(self->weights.line_latency),
                arrival);
}

/* Returns when the slot's lines are there. */
INLINE vec predict_slot(pipeline *self, const lp_node *slot, wrong_path *wrong)
{
    vec arrival = splat(0);
    if (slot->flags & LP_OPENS_LINE)
        arrival = predict_block(self, slot->flow, slot->flags & LP_AFTER_TAKEN, wrong);
    if (RARELY(slot->flags & LP_FUSED_OPENS_LINE))
        arrival = larger(arrival, predict_block(self, slot->flow + 1, false, wrong));
    if (slot->flags & (LP_OPENS_LINE | LP_FUSED_OPENS_LINE))
        choose_decoders(self, slot->flow + !!(slot->flags & LP_FUSED_OPENS_LINE));
    if (RARELY(self->group->with_fetch_buffer)) arrival = fill_buffer(self, slot, arrival, wrong);
    return arrival;
}

OUT_OF_LINE vec recorded_fetch_delay(const pipeline *self, const lp_node *slot)
{
    const lp_group *group = self->group;
    vec cycles =
        splat(slot->flags & LP_OPENS_FLOW ? group->tile->flows.fetch_cycles[slot->flow] : 0);
    cycles = (cycles * self->weights.keep[LP_EDGE_ICACHE] >> LP_KEEP_BITS) +
             only(greater(cycles, splat(0)), self->weights.added[LP_EDGE_ICACHE]);
    return only(mask_of(group->with_recorded_fetch), as_time(cycles) & ~self->weights.ideal_fetch);
}

OUT_OF_LINE vec take_redirect(pipeline *self, visit at)
{
    self->redirected = false;
    for (uint32_t lanes = real_lanes(self, greater(self->redirect, splat(0))); lanes;) {
        unsigned row =
            LP_ROWS_TO_FETCH + (lanes_of(&self->redirect)[__builtin_ctz(lanes)] & LP_RANK);
        log_wait(self, at, row, self->redirect_weight);
        lanes &= ~bits_of(won(self->redirect, row));
    }
    return self->redirect;
}

/* No other block shares a cycle with the rest of a long one. The instructions that fill up an entry
 * of the line before do not count for their own. */
OUT_OF_LINE void count_block_slot(pipeline *self, visit at, vec time, bool opens, bool restarts)
{
    path_state *path = &self->path;
    mask gap = meets_gap(self, at);
    if (any(gap)) log_wait(self, at, LP_ROW_FETCH_GAP, as_time(self->weights.fetch_gap + 1));
    mask restarted = restarts ? greater(self->redirect, splat(0)) : mask_of(0);
    path->entry_slots =
        at.node->flags & LP_AFTER_TAKEN ? splat(0) : only(~restarted, path->entry_slots);
    path->block_slots = opens ? splat(0) : only(~restarted, path->block_slots);
    path->blocks = (pace){pick(gap, time, path->blocks.time),
                          pick(gap, splat(LP_UNLIMITED), path->blocks.count)};
    if (!(at.node->flags & LP_OPENS_FLOW)) return;
    mask counts = greater(path->block_slots, splat(0)) | equal(path->entry_slots, splat(0));
    path->block_slots = only(counts, only(~gap, path->block_slots) + 1);
    path->entry_slots =
        only(greater(self->weights.entry_slots, path->entry_slots + 1), path->entry_slots + 1);
}

/* `arrival` is when its lines are there. */
INLINE void fetch_slot(pipeline *self, visit at, vec arrival)
{
    bool opens = at.node->flags & (LP_OPENS_LINE | LP_FUSED_OPENS_LINE),
         restarts = !at.wrong && RARELY(self->redirected);
    vec vertex = splat(0), switching = opens ? self->path.switching : splat(0);
    if (restarts) {
        vertex = take_redirect(self, at);
        /* After a squash, fetch tries the micro-op cache first. */
        switching |= only(won(vertex, LP_ROW_MISPREDICT) | won(vertex, LP_ROW_VALUE_SQUASH),
                          self->path.decoding);
    }
    vertex = join_FETCH(self, at, vertex, (own_times){0});
    if (opens || at.wrong)
        vertex = delayed(self, at, vertex, LP_ROW_BUBBLE,
                         excess(self->path.predict.time, time_of(vertex)));
    if (RARELY(self->group->with_recorded_fetch))
        arrival = larger(arrival, time_of(vertex) + recorded_fetch_delay(self, at.node));
    vertex = delayed(self, at, vertex, LP_ROW_LINE_WAIT, excess(arrival, time_of(vertex)));
    if (opens || restarts)
        vertex = delayed(self, at, vertex, LP_ROW_DECODER_SWITCH,
                         as_time(self->weights.decode_switch) & switching);
    if (opens) {
        vec time = time_of(vertex);
        self->path.blocks =
            (pace){time, pick(equal(time, now(self, LP_STAGE_FETCH)),
                              blocks_read(self) + only(counts_as_block(self, at.node), splat(1)),
                              splat(1))};
    }
    if (self->has_gaps) count_block_slot(self, at, time_of(vertex), opens, restarts);
    record_vertex(self, at, LP_STAGE_FETCH, vertex);
    pass_stage(self, at.node, LP_STAGE_FETCH, time_of(vertex), at.wrong);
}

/* Undoing a wrong path holds the first slot after it in decode. */
INLINE vec recovery_wait(const pipeline *self, vec fetched)
{
    return excess(self->recovered, fetched + as_time(self->weights.decode_depth));
}

OUT_OF_LINE vec dispatch_after_recovery(pipeline *self, visit at)
{
    vec fetched = now(self, LP_STAGE_FETCH), wait = recovery_wait(self, fetched);
    vec vertex = join_DISPATCH(self, at, splat(0), (own_times){.own = fetched + wait});
    log_wait(self, at, LP_ROW_RECOVERY, only(won(vertex, LP_ROW_DECODE), wait));
    self->recovering = false;
    return vertex;
}

INLINE void dispatch_slot(pipeline *self, visit at)
{
    vec vertex =
        !at.wrong && RARELY(self->recovering)
            ? dispatch_after_recovery(self, (visit){.node = at.node, .position = at.position})
            : join_DISPATCH(self, at, splat(0), (own_times){.own = now(self, LP_STAGE_FETCH)});
    record_vertex(self, at, LP_STAGE_DISPATCH, vertex);
    pass_stage(self, at.node, LP_STAGE_DISPATCH, time_of(vertex), at.wrong);
}
#endif
