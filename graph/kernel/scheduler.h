/* graph/kernel/scheduler.h: when the issue queue has room. */
#ifndef LP_GRAPH_KERNEL_SCHEDULER_H
#define LP_GRAPH_KERNEL_SCHEDULER_H
#include "graph/kernel/bookings.h"

enum { CALENDAR_STEP = 4 };

/* Counts up to four more cycles of issues in all lanes: up to `cycle`, or while they lack room. */
INLINE void count_issues(pipeline *self, vec cycle, vec room, vec limit, mask lanes)
{
    lp_calendar *calendar = &self->group->calendar;
    vec counted = load(calendar->counted), waiting = load(calendar->waiting);
    vec end = load(calendar->end), words[CALENDAR_STEP];
    lanes &= greater(end, counted);
    read_four_cycles(self, smaller(counted + 1, end), words);
#pragma GCC unroll 4
    for (int i = 0; i < CALENDAR_STEP; i++) {
        lanes &= (greater(cycle, counted) | greater(waiting, room)) & greater(limit, counted);
        waiting -= only(lanes, words[i] >> LP_MAX_PORTS);
        counted += only(lanes, splat(1));
    }
    store(calendar->counted, counted);
    store(calendar->waiting, waiting);
}

/* The first cycle from `cycle` on, and up to `limit`, when no more than `room` micro-ops wait. */
INLINE vec wait_for_issue_queue(pipeline *self, vec cycle, vec room, vec limit, mask lanes)
{
    lp_calendar *calendar = &self->group->calendar;
    mask full = lanes & greater(load(calendar->waiting), room);
    uint32_t behind = bits_of(full & greater(cycle, load(calendar->counted) + CALENDAR_STEP));
    if (behind) settled_calendar(self);
    LP_FOR_LANES (lane, behind) {
        lp_calendar_count(calendar, lane, lanes_of(&cycle)[lane]);
    }
    count_issues(self, cycle, room, limit, lanes);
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
    vec room = self->weights.size[LP_RESOURCE_SCHEDULER] - entries;
    mask lanes = before_squash(wrong, vertex);
    if (!any(lanes & greater(load(calendar->waiting), room))) return vertex;
    vec limit = wrong ? as_cycles(wrong->resolved) : splat(LP_MAX_CYCLES);
    vec has_room = wait_for_issue_queue(self, as_cycles(vertex), room, limit, lanes);
    return edge(vertex, as_time(has_room), LP_ROW_SCHEDULER);
}

INLINE void enter_issue_queue(pipeline *self, vec entries)
{
    uint32_t *waiting = self->group->calendar.waiting;
    store(waiting, load(waiting) + entries);
}

#endif
