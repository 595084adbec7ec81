/* costs/modules/trip_counter.h: the loop predictor of L-TAGE, as gem5 sets it up. It follows
 * branches that are taken to stay in their loop, and speaks once a count of trips has come four
 * times running. An iteration is counted when it trains, so a loop with several in flight is
 * predicted too late. */
#ifndef LP_COSTS_MODULES_TRIP_COUNTER_H
#define LP_COSTS_MODULES_TRIP_COUNTER_H
#include "costs/bits.h"
#include <stddef.h>

enum { LP_TRIP_WAYS = 4, LP_TRIP_CONFIDENT = 3, LP_FEWEST_TRIPS = 3, LP_TRIP_MASK = (1 << 14) - 1 };

typedef struct {
    uint16_t tag, trips, iteration;
    uint8_t confidence, age;
} lp_trip_count;

typedef struct {
    lp_trip_count *set, *entry; /* `entry` is NULL for a branch that has none. */
    uint16_t tag;
    bool knows, taken;
} lp_trip_lookup;

/* `word` is the PC without its low bits. */
static inline lp_trip_lookup lp_trip_look_up(lp_trip_count *table, uint32_t sets, uint64_t word)
{
    lp_trip_lookup found = {.set = &table[word % sets * LP_TRIP_WAYS],
                            .tag = word / sets & LP_TRIP_MASK};
    for (lp_trip_count *way = found.set; !found.entry && way < found.set + LP_TRIP_WAYS; way++)
        if (way->tag == found.tag) found.entry = way;
    if (!found.entry) return found;
    found.knows = found.entry->confidence == LP_TRIP_CONFIDENT;
    found.taken = found.entry->iteration + 1 != found.entry->trips;
    return found;
}

/* Each try wears down the ways that it passes. */
static inline void lp_trip_allocate(const lp_trip_lookup *found, uint64_t draw)
{
    for (uint64_t i = 0; i < LP_TRIP_WAYS; i++) {
        lp_trip_count *way = &found->set[(draw + i) % LP_TRIP_WAYS];
        if (way->age == 0) {
            *way = (lp_trip_count){.tag = found->tag, .iteration = 1, .age = UINT8_MAX};
            return;
        }
        way->age--;
    }
}

/* `others_taken` is what the rest of the predictor said. */
static inline void lp_trip_train(const lp_trip_lookup *found, bool taken, bool others_taken,
                                 uint64_t draw)
{
    lp_trip_count *loop = found->entry;
    if (!loop) {
        if (taken) lp_trip_allocate(found, draw);
        return;
    }
    if (found->knows && found->taken != taken) {
        *loop = (lp_trip_count){.tag = loop->tag};
        return;
    }
    if (found->knows && others_taken != taken && loop->age < UINT8_MAX) loop->age++;
    loop->iteration = (loop->iteration + 1) & LP_TRIP_MASK;
    bool repeats = !taken && loop->iteration == loop->trips && loop->trips >= LP_FEWEST_TRIPS;
    if (loop->trips && !repeats && (!taken || loop->iteration > loop->trips)) {
        bool overran = loop->iteration > loop->trips;
        *loop = (lp_trip_count){.tag = loop->tag, .iteration = overran ? loop->iteration : 0};
    }
    if (taken) return;
    loop->confidence =
        (uint8_t)(repeats ? lp_saturate(loop->confidence, true, 0, LP_TRIP_CONFIDENT) : 0);
    loop->trips = loop->iteration;
    loop->iteration = 0;
}
#endif
