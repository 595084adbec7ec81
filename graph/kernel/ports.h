/* graph/kernel/ports.h: the first cycle with a free port. Micro-ops book the calendar in program
 * order, which is oldest-first scheduling: one that is ready early takes a free slot ahead of
 * older ones that wait. */
#ifndef LP_GRAPH_KERNEL_PORTS_H
#define LP_GRAPH_KERNEL_PORTS_H
#include "graph/kernel/scheduler.h"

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

/* The ports that a micro-op may use. What is known of the set `number` holds for them in every
 * lane, but they tell more of it only in the lanes where they are all of it. */
typedef struct {
    vec ports;
    unsigned number;
    mask whole;
} port_set;

INLINE port_set ports_of_row(const pipeline *self, unsigned row)
{
    return (port_set){self->weights.ports[row], row, mask_of(UINT32_MAX)};
}

/* The same, or the one port that dispatch has chosen. */
INLINE port_set ports_of(pipeline *self, visit at)
{
    lp_group *group = self->group;
    port_set set = ports_of_row(self, at.node->op->port_row);
    uint32_t bound = 0, row = set.number;
    for (unsigned i = 0; !at.wrong && i < group->binding_count; i++) {
        lp_shared_binding *binding = &group->bindings[i];
        unsigned port = lp_bind_port(&binding->loads, binding->ports[row]);
        uint32_t lanes = binding->lanes & bits_of(is_on(self->weights.has[LP_EDGE_PORT]));
        set.ports = pick(mask_of(lanes), splat(1U << port), set.ports);
        if (lanes == lp_group_all(group))
            return (port_set){set.ports, LP_TIMING_ROWS + port, set.whole};
        bound |= lanes;
    }
    if (bound) set.whole = equal(set.ports, self->weights.ports[row]);
    return set;
}

/* Behind a backlog, each micro-op would walk its whole length. So its ends are remembered. */
INLINE booking look_further(pipeline *self, port_set set, vec first, booking found, mask lanes)
{
    vec *from = &self->full_from[set.number], *until = &self->full_until[set.number],
        ports = set.ports;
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
    *from = pick(searched & set.whole, first, *from);
    *until = pick(searched & set.whole, found.cycle, *until);
    return found;
}

/* `cycle` is not before the set's frontier. A lane outside `lanes` looks at its calendar's end. */
INLINE booking find_port(pipeline *self, port_set set, vec cycle, mask lanes,
                         const wrong_path *wrong)
{
    booking found = look_ahead(
        self, wrong ? pick(lanes, cycle, load(self->group->calendar.end)) : cycle, set.ports, true);
    if (any(lanes & ~overlap(~found.word, set.ports)))
        found = look_further(self, set, cycle, found, lanes);
    return found;
}

/* A lane that does not issue writes back what it found. */
INLINE vec book_port(pipeline *self, const lp_op *op, port_set set, vec ready,
                     const wrong_path *wrong)
{
    const lane_weights *weights = &self->weights;
    vec *frontier = &self->frontiers[set.number];
    vec ports = set.ports, cycle = larger(as_cycles(ready), *frontier),
        entries = entries_of(self, op);
    mask at_frontier =
        ~greater(cycle, larger(*frontier, as_cycles(now(self, LP_STAGE_DISPATCH)) + 1));
    mask lanes = before_squash(wrong, ready);
    booking found = find_port(self, set, cycle, lanes, wrong);
    *frontier = pick(at_frontier & lanes & set.whole, found.cycle, *frontier);

    vec free_ports = ~found.word & ports;
    vec word =
        (found.word | (free_ports & -free_ports & weights->has[LP_EDGE_PORT])) + LP_ONE_ISSUE;
    word |= only(~greater(weights->issue_width, word >> LP_MAX_PORTS), splat(LP_ALL_PORTS));
    if (wrong) {
        lanes &= greater(as_cycles(wrong->resolved), found.cycle);
        word = pick(lanes, word, found.word);
        entries = only(lanes, entries);
    }
    /* Results can collide where as many issue as may be written back. Only order of time tells. */
    if (RARELY(self->group->with_writeback_limit))
        self->crowded_writes +=
            only(lanes & ~greater(weights->writeback_width, word >> LP_MAX_PORTS), splat(1));
    hold_booking(self, found.cycle, word, entries);
    return wrong ? pick(lanes, as_time(found.cycle), wrong->resolved) : as_time(found.cycle);
}
#endif
