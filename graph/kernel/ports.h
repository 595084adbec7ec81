/* graph/kernel/ports.h: the first cycle with a free port. Micro-ops book the calendar in program
 * order, which is oldest-first scheduling: one that is ready early takes a free slot ahead of
 * older ones that wait. */
#ifndef LP_GRAPH_KERNEL_PORTS_H
#define LP_GRAPH_KERNEL_PORTS_H
#include "graph/kernel/bookings.h"

typedef struct {
    vec cycle, word;
} booking;

OUT_OF_LINE vec extend_calendar(pipeline *self, vec cycle)
{
    lp_calendar *calendar = settled_calendar(self);
    vec present = as_cycles(now(self, LP_STAGE_DISPATCH));
    LP_FOR_LANES (lane, bits_of(greater(cycle, load(calendar->end)))) {
        if (!lp_calendar_reach(calendar, lane, lanes_of(&present)[lane], lanes_of(&cycle)[lane]))
            self->group->too_slow = true;
    }
    return smaller(cycle, load(calendar->end));
}

/* The first of four cycles in which one of `ports` is free, or else the fourth. */
INLINE booking look_ahead(pipeline *self, vec cycle, vec ports, bool first)
{
    lp_calendar *calendar = &self->group->calendar;
    if (RARELY(any(greater(cycle, load(calendar->end))))) cycle = extend_calendar(self, cycle);
    vec words[4];
    read_four_cycles(self, cycle, words);
    if (first) write_held_booking(self);
    booking found = {cycle + 3, words[3]};
#pragma GCC unroll 3
    for (int i = 2; i >= 0; i--) {
        mask has_room = overlap(~words[i], ports);
        found =
            (booking){pick(has_room, cycle + i, found.cycle), pick(has_room, words[i], found.word)};
    }
    return found;
}

/* Behind a backlog, each micro-op would walk its whole length. So its ends are remembered. */
INLINE booking look_further(pipeline *self, unsigned row, vec first, booking found, vec ports,
                            mask lanes)
{
    vec *from = &self->full_from[row], *until = &self->full_until[row];
    mask searched = lanes & ~overlap(~found.word, ports);
    for (mask full = searched; any(full) && !self->group->too_slow;
         full &= ~overlap(~found.word, ports)) {
        vec next = found.cycle + 1;
        mask known = full & ~greater(*from, next) & ~greater(next, *until);
        first = pick(known, smaller(first, *from), first);
        next = pick(known, *until, next);
        booking later =
            look_ahead(self, pick(full, next, load(self->group->calendar.end)), ports, false);
        found = (booking){pick(full, later.cycle, found.cycle), pick(full, later.word, found.word)};
    }
    *from = pick(searched, first, *from);
    *until = pick(searched, found.cycle, *until);
    return found;
}

/* `cycle` is not before the row's frontier. A lane outside `lanes` looks at its calendar's end. */
INLINE booking find_port(pipeline *self, unsigned row, vec cycle, mask lanes,
                         const wrong_path *wrong)
{
    vec ports = self->weights.ports[row];
    booking found = look_ahead(
        self, wrong ? pick(lanes, cycle, load(self->group->calendar.end)) : cycle, ports, true);
    if (any(lanes & ~overlap(~found.word, ports)))
        found = look_further(self, row, cycle, found, ports, lanes);
    return found;
}

/* A lane that does not issue writes back what it found. */
INLINE vec book_port(pipeline *self, unsigned row, vec ready, const wrong_path *wrong)
{
    const lane_weights *weights = &self->weights;
    vec *frontier = &self->frontiers[row];
    vec ports = weights->ports[row], cycle = larger(as_cycles(ready), *frontier);
    mask at_frontier =
        ~greater(cycle, larger(*frontier, as_cycles(now(self, LP_STAGE_DISPATCH)) + 1));
    mask lanes = before_squash(wrong, ready);
    booking found = find_port(self, row, cycle, lanes, wrong);
    *frontier = pick(at_frontier & lanes, found.cycle, *frontier);

    vec free_ports = ~found.word & ports;
    vec word =
        (found.word | (free_ports & -free_ports & weights->has[LP_EDGE_PORT])) + LP_ONE_ISSUE;
    word |= only(~greater(weights->issue_width, word >> LP_MAX_PORTS), splat(LP_ALL_PORTS));
    if (wrong) {
        lanes &= greater(as_cycles(wrong->resolved), found.cycle);
        word = pick(lanes, word, found.word);
    }
    hold_booking(self, found.cycle, word);
    return wrong ? pick(lanes, as_time(found.cycle), wrong->resolved) : as_time(found.cycle);
}
#endif
