/* graph/calendar.h: for each lane of a group and each cycle, the ports that are taken and how many
 * micro-ops leave each scheduler. Those counts say how full the schedulers are, so they need no
 * lists. The kernel books cycles a vector at a time. Here are the steps that concern one lane.
 * Times are whole cycles. */
#ifndef LP_GRAPH_CALENDAR_H
#define LP_GRAPH_CALENDAR_H
#include "graph/record.h"
#include "scenarios/machine.h"

/* A cycle is one word: a bit for each port, and the count above them. */
enum { LP_ALL_PORTS = (1 << LP_MAX_PORTS) - 1, LP_ONE_ISSUE = 1 << LP_MAX_PORTS };

/* Its counts are another word, with a byte for each lp_scheduler_id. Sums of those need more bits,
 * so they take two words, for the even schedulers and the odd ones, as sizes do in lp_weights. */
#define LP_SCHEDULER_BYTES(counts, half) ((counts) >> 8 * (half)&0x00ff00ffU)
/* Not 0 if any sum is above its room. */
#define LP_OVERFULL(waiting, room) (~(((room) | 0x80008000U) - (waiting)) & 0x80008000U)

enum { LP_UNUSED_WORD = 0 }; /* It belongs to no lane. */

typedef struct {
    /* A lane's cycle is at words[cycle + shift]. Up to `end`, so are the next three. */
    _Alignas(64) uint32_t shift[LP_MAX_WIDTH];
    uint32_t end[LP_MAX_WIDTH];
    /* `waiting` micro-ops issue after the cycle `counted`. That lags behind dispatch, so `waiting`
     * is an upper bound, which is made exact only when it says that the queue is full. */
    uint32_t counted[LP_MAX_WIDTH];
    uint32_t waiting[2][LP_MAX_WIDTH];
    uint32_t first_word[LP_MAX_WIDTH], word_count[LP_MAX_WIDTH];
    uint32_t *words, *counts;
    unsigned lanes;
} lp_calendar;

void lp_calendar_init(lp_calendar *calendar, unsigned lanes);
void lp_calendar_free(lp_calendar *calendar);

/* Counts the issues up to `now`. Nothing may be booked at or before it afterwards. */
void lp_calendar_count(lp_calendar *calendar, unsigned lane, uint32_t now);
/* Counts on until at most `room` micro-ops wait, or to `limit`. */
void lp_calendar_drain(lp_calendar *calendar, unsigned lane, const uint32_t room[2],
                       uint32_t limit);
/* Moves `end` to `cycle` or later, forgetting the cycles up to `now`. False if that is too far. */
bool lp_calendar_reach(lp_calendar *calendar, unsigned lane, uint32_t now, uint32_t cycle);
/* Renumbers the cycles, so that `cycles` becomes 0. */
void lp_calendar_rebase(lp_calendar *calendar, unsigned lane, uint32_t now, uint32_t cycles);
#endif
