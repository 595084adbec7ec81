/* graph/kernel/scheduler.h: when the issue queue has room. */
#ifndef LP_GRAPH_KERNEL_SCHEDULER_H
#define LP_GRAPH_KERNEL_SCHEDULER_H
#include "graph/kernel/bookings.h"

enum { CALENDAR_STEP = 4 };

/* As lp_weights has the schedulers' sizes. */
typedef struct {
    vec halves[2];
} scheduler_sums;

INLINE scheduler_sums load_waiting(const lp_calendar *calendar)
{
    return (scheduler_sums){{load(calendar->waiting[0]), load(calendar->waiting[1])}};
}

INLINE scheduler_sums less_entries(scheduler_sums sums, vec entries)
{
    return (scheduler_sums){{sums.halves[0] - LP_SCHEDULER_BYTES(entries, 0),
                             sums.halves[1] - LP_SCHEDULER_BYTES(entries, 1)}};
}

INLINE mask is_overfull(scheduler_sums waiting, scheduler_sums room)
{
    vec over = LP_OVERFULL(waiting.halves[0], room.halves[0]) |
               LP_OVERFULL(waiting.halves[1], room.halves[1]);
    return overlap(over, over);
}

INLINE vec entries_of(const pipeline *self, const lp_op *op)
{
    return self->weights.scheduler_entry[lp_scheduler_of(op)] & -(uint32_t)lp_op_is(op, LP_ISSUES);
}

INLINE vec entries_of_slot(const pipeline *self, const lp_node *slot)
{
    vec entries = entries_of(self, slot->op);
    if (!(slot->flags & LP_CLOSES_SLOT)) entries += entries_of(self, slot[1].op);
    return entries;
}

/* Counts up to four more cycles of issues in all lanes: up to `cycle`, or while they lack room. */
INLINE void count_issues(pipeline *self, vec cycle, scheduler_sums room, vec limit, mask lanes)
{
    lp_calendar *calendar = &self->group->calendar;
    scheduler_sums waiting = load_waiting(calendar);
    vec counted = load(calendar->counted), end = load(calendar->end), counts[CALENDAR_STEP];
    lanes &= greater(end, counted);
    read_four_counts(self, smaller(counted + 1, end), counts);
#pragma GCC unroll 4
    for (int i = 0; i < CALENDAR_STEP; i++) {
        lanes &= (greater(cycle, counted) | is_overfull(waiting, room)) & greater(limit, counted);
        waiting = less_entries(waiting, only(lanes, counts[i]));
        counted += only(lanes, splat(1));
    }
    store(calendar->counted, counted);
    store(calendar->waiting[0], waiting.halves[0]);
    store(calendar->waiting[1], waiting.halves[1]);
}

/* The first cycle from `cycle` on, and up to `limit`, when no more than `room` micro-ops wait. */
INLINE vec wait_for_issue_queue(pipeline *self, vec cycle, scheduler_sums room, vec limit,
                                mask lanes, mask full)
{
    lp_calendar *calendar = &self->group->calendar;
    uint32_t behind = bits_of(full & greater(cycle, load(calendar->counted) + CALENDAR_STEP));
    if (behind) settled_calendar(self);
    LP_FOR_LANES (lane, behind) {
        lp_calendar_count(calendar, lane, lanes_of(&cycle)[lane]);
    }
    count_issues(self, cycle, room, limit, lanes);
    uint32_t still_full = bits_of(full & is_overfull(load_waiting(calendar), room));
    if (still_full) settled_calendar(self);
    LP_FOR_LANES (lane, still_full) {
        const uint32_t own[] = {lanes_of(&room.halves[0])[lane], lanes_of(&room.halves[1])[lane]};
        lp_calendar_drain(calendar, lane, own, lanes_of(&limit)[lane]);
    }
    return load(calendar->counted);
}

INLINE vec issue_queue_edge(pipeline *self, const lp_node *slot, vec vertex,
                            const wrong_path *wrong)
{
    const vec *sizes = self->weights.scheduler_sizes;
    scheduler_sums room =
        less_entries((scheduler_sums){{sizes[0], sizes[1]}}, entries_of_slot(self, slot));
    mask lanes = before_squash(wrong, vertex),
         full = lanes & is_overfull(load_waiting(&self->group->calendar), room);
    if (!any(full)) return vertex;
    vec limit = wrong ? as_cycles(wrong->resolved) : splat(LP_MAX_CYCLES);
    return edge(vertex,
                as_time(wait_for_issue_queue(self, as_cycles(vertex), room, limit, lanes, full)),
                LP_ROW_SCHEDULER);
}

INLINE void add_waiting(pipeline *self, scheduler_sums added)
{
    for (unsigned half = 0; half < 2; half++) {
        uint32_t *waiting = self->group->calendar.waiting[half];
        store(waiting, load(waiting) + added.halves[half]);
    }
}

INLINE void enter_issue_queue(pipeline *self, vec entries)
{
    add_waiting(self,
                (scheduler_sums){{LP_SCHEDULER_BYTES(entries, 0), LP_SCHEDULER_BYTES(entries, 1)}});
}
#endif
