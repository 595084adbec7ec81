/* graph/occupancy.h: how many of a resource's units are held at each time, in one lane.
 * The graph books in program order, so a request may be for a time before one already booked. It
 * takes the first moment with a free unit, and whatever part of it then collides with later
 * bookings is served after them. So no request waits for a later one, and no capacity is lost or
 * invented. Empty when zeroed but for its capacity. */
#ifndef LP_GRAPH_OCCUPANCY_H
#define LP_GRAPH_OCCUPANCY_H
#include "base/alloc.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t from; /* Until the next step. The last step has nothing held. */
    uint32_t held;
} lp_occupancy_step;

typedef struct {
    uint32_t capacity;
    uint64_t latest_request;
    LP_ARRAY(lp_occupancy_step) steps;
} lp_occupancy;

/* The first time from `time` on with a unit free. */
uint64_t lp_occupancy_first_free(const lp_occupancy *occupancy, uint64_t time);
uint32_t lp_occupancy_held(const lp_occupancy *occupancy, uint64_t time);
/* Holds a unit from `time`, for a request made at `asked`. No later request may be for a time
 * before `horizon`, so older steps can be forgotten. Returns how long it waited behind, or would
 * have held up, requests that were booked before it but made after it. */
uint64_t lp_occupancy_hold(lp_occupancy *occupancy, uint64_t asked, uint64_t time,
                           uint64_t duration, uint64_t horizon);
/* For a way that lines cross one at a time, each in a fraction of a cycle or more. Moves *cycle on
 * to when it starts, and returns the same as the hold. */
uint64_t lp_occupancy_cross(lp_occupancy *way, uint64_t *cycle, double cycles, uint64_t horizon);
void lp_occupancy_free(lp_occupancy *occupancy);
#endif
