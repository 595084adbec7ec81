/* graph/kernel/dispatch.h: the edges into a slot's dispatch. */
#ifndef LP_GRAPH_KERNEL_DISPATCH_H
#define LP_GRAPH_KERNEL_DISPATCH_H
#include "graph/kernel/bookings.h"

enum { CALENDAR_STEP = 4 };

/* Counts up to four more cycles of issues in all lanes: up to `now`, or while they lack room. */
INLINE void count_issues(pipeline *self, vec now, vec room, vec limit, mask lanes)
{
    lp_calendar *calendar = &self->group->calendar;
    vec counted = load(calendar->counted), waiting = load(calendar->waiting);
    vec end = load(calendar->end), words[CALENDAR_STEP];
    lanes &= greater(end, counted);
    read_four_cycles(self, smaller(counted + 1, end), words);
#pragma GCC unroll 4
    for (int i = 0; i < CALENDAR_STEP; i++) {
        lanes &= (greater(now, counted) | greater(waiting, room)) & greater(limit, counted);
        waiting -= only(lanes, words[i] >> LP_MAX_PORTS);
        counted += only(lanes, splat(1));
    }
    store(calendar->counted, counted);
    store(calendar->waiting, waiting);
}

/* The first cycle from `now` on, and up to `limit`, when no more than `room` micro-ops wait. */
INLINE vec wait_for_issue_queue(pipeline *self, vec now, vec room, vec limit, mask lanes)
{
    lp_calendar *calendar = &self->group->calendar;
    mask full = lanes & greater(load(calendar->waiting), room);
    uint32_t behind = bits_of(full & greater(now, load(calendar->counted) + CALENDAR_STEP));
    if (behind) settled_calendar(self);
    LP_FOR_LANES (lane, behind) {
        lp_calendar_count(calendar, lane, lanes_of(&now)[lane]);
    }
    count_issues(self, now, room, limit, lanes);
    uint32_t still_full = bits_of(full & greater(load(calendar->waiting), room));
    if (still_full) settled_calendar(self);
    LP_FOR_LANES (lane, still_full) {
        lp_calendar_drain(calendar, lane, lanes_of(&room)[lane], lanes_of(&limit)[lane]);
    }
    return load(calendar->counted);
}

INLINE vec issue_queue_edge(pipeline *self, uint32_t entries, vec vertex, const wrong_path *wrong)
{
    lp_calendar *calendar = &self->group->calendar;
    vec room = self->weights.iq - entries;
    mask lanes = before_squash(wrong, vertex);
    if (!any(lanes & greater(load(calendar->waiting), room))) return vertex;
    vec limit = wrong ? as_cycles(wrong->resolved) : splat(LP_MAX_CYCLES);
    vec cycle = wait_for_issue_queue(self, as_cycles(vertex), room, limit, lanes);
    return edge(vertex, as_time(cycle), LP_DISPATCH_IQ);
}

INLINE void enter_issue_queue(pipeline *self, vec entries)
{
    uint32_t *waiting = self->group->calendar.waiting;
    store(waiting, load(waiting) + entries);
}

/* The edges that few slots have. */
INLINE vec rare_dispatch_edges(pipeline *self, const lp_node *slot, vec vertex, vec decoded,
                               uint32_t position, const wrong_path *wrong)
{
    bool system = slot->flags & LP_SLOT_SYSTEM;
    if (RARELY(system | self->path.after_system)) {
        /* A wrong path's branch commits after it has resolved, so this ends the path. */
        vertex = edge(vertex, self->commit.time & self->weights.serializes, LP_DISPATCH_SERIALIZE);
        self->path.after_system = system;
    }
    if (!wrong && RARELY(self->recovering)) {
        vertex = edge(vertex, self->recovered, LP_DISPATCH_RECOVERY);
        log_wait(self, position, LP_WAIT_RECOVERY, excess(self->recovered, decoded));
        self->recovering = false;
    }
    if (RARELY(self->group->with_throttle))
        vertex =
            window_edge(self, LP_WINDOW_THROTTLE, vertex, LP_DISPATCH_THROTTLE, NULL, splat(0));
    return vertex;
}

/*   dispatch(previous) -- 0, or 1 when the cycle is full --> dispatch
 *   fetch              -- decode depth --------------------> dispatch
 *   commit(older)      -- 0: ROB, LQ, SQ, registers -------> dispatch
 *   issue(older)       -- 0: issue queue ------------------> dispatch */
INLINE vec dispatch_slot(pipeline *self, const lp_node *slot, uint32_t position,
                         const wrong_path *wrong)
{
    path_state *path = &self->path;
    vec decoded = path->fetch.time + as_time(self->weights.decode_depth);
    vec never = wrong ? wrong->resolved : splat(0);
    vec vertex =
        paced(&path->dispatch, self->weights.dispatch_width, LP_DISPATCH_ORDER, LP_DISPATCH_WIDTH);
    vertex = edge(vertex, decoded, LP_DISPATCH_DECODE);
    vertex = window_edge(self, LP_WINDOW_ROB, vertex, LP_DISPATCH_ROB, wrong, never);
    if (slot->flags & LP_SLOT_LOAD)
        vertex = window_edge(self, LP_WINDOW_LQ, vertex, LP_DISPATCH_LQ, wrong, never);
    if (slot->flags & LP_SLOT_STORE)
        vertex = window_edge(self, LP_WINDOW_SQ, vertex, LP_DISPATCH_SQ, wrong, never);
    if (slot->flags & LP_SLOT_INT)
        vertex = window_edge(self, LP_WINDOW_INT_REGS, vertex, LP_DISPATCH_REGISTERS, wrong, never);
    if (slot->flags & LP_SLOT_FP)
        vertex = window_edge(self, LP_WINDOW_FP_REGS, vertex, LP_DISPATCH_REGISTERS, wrong, never);
    vertex = rare_dispatch_edges(self, slot, vertex, decoded, position, wrong);
    if (!self->group->quick) vertex = issue_queue_edge(self, slot->slot_issues, vertex, wrong);
    pass(&path->dispatch, time_of(vertex));
    free_entry(self, LP_WINDOW_FETCH_QUEUE, time_of(vertex), wrong);
    return vertex;
}
#endif
