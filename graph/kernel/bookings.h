/* graph/kernel/bookings.h: reading and writing the calendar a vector at a time.
 * A wide load that overlaps a narrow store has to wait until that store retires. So each booking is
 * held back until after the next one has read the calendar, and is patched into what is read. */
#ifndef LP_GRAPH_KERNEL_BOOKINGS_H
#define LP_GRAPH_KERNEL_BOOKINGS_H
#include "graph/kernel/pipeline.h"

INLINE void read_four_cycles(const pipeline *self, vec cycle, vec words[4])
{
    const lp_calendar *calendar = &self->group->calendar;
    vec index = cycle + load(calendar->shift), ahead = self->held.index - index;
    gather_four(calendar->words, index, words);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) words[i] = pick(equal(ahead, splat(i)), self->held.word, words[i]);
}

INLINE void read_four_counts(const pipeline *self, vec cycle, vec counts[4])
{
    const lp_calendar *calendar = &self->group->calendar;
    vec index = cycle + load(calendar->shift), ahead = self->held.index - index;
    gather_four(calendar->counts, index, counts);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) counts[i] += only(equal(ahead, splat(i)), self->held.entries);
}

INLINE void write_held_booking(pipeline *self)
{
    const lp_calendar *calendar = &self->group->calendar;
    scatter(calendar->words, calendar->counts, self->held.index, self->held.word,
            self->held.entries);
    self->held.entries = splat(0);
}

/* The one held before must have been written. `entries` are those that it frees. */
INLINE void hold_booking(pipeline *self, vec cycle, vec word, vec entries)
{
    self->held = (held_booking){cycle + load(self->group->calendar.shift), word, entries};
}

/* The calendar, for its own functions. */
INLINE lp_calendar *settled_calendar(pipeline *self)
{
    write_held_booking(self);
    self->held.index = splat(LP_UNUSED_WORD);
    return &self->group->calendar;
}
#endif
