#include "graph/occupancy.h"
#include "model/dram.h"
#include <assert.h>
#include <string.h>

/* The number of steps that begin at or before `time`. Requests are mostly near the end. */
static size_t steps_up_to(const lp_occupancy *occupancy, uint64_t time)
{
    size_t count = occupancy->steps.count;
    while (count && occupancy->steps.items[count - 1].from > time) count--;
    return count;
}

uint64_t lp_occupancy_first_free(const lp_occupancy *occupancy, uint64_t time)
{
    const lp_occupancy_step *steps = occupancy->steps.items;
    for (size_t at = steps_up_to(occupancy, time); at && steps[at - 1].held >= occupancy->capacity;
         at++)
        time = steps[at].from;
    return time;
}

uint32_t lp_occupancy_held(const lp_occupancy *occupancy, uint64_t time)
{
    size_t count = steps_up_to(occupancy, time);
    return count ? occupancy->steps.items[count - 1].held : 0;
}

static void forget_before(lp_occupancy *occupancy, uint64_t horizon)
{
    size_t old = steps_up_to(occupancy, horizon);
    if (old < 2) return;
    occupancy->steps.count -= old - 1;
    memmove(occupancy->steps.items, occupancy->steps.items + old - 1,
            occupancy->steps.count * sizeof(lp_occupancy_step));
}

static void insert_step(lp_occupancy *occupancy, size_t at, lp_occupancy_step step)
{
    lp_occupancy_step *steps = occupancy->steps.items;
    for (size_t i = occupancy->steps.count++; i > at; i--) steps[i] = steps[i - 1];
    steps[at] = step;
}

/* Joins neighbours that hold the same, so that a saturated stretch is one step however long. */
static void join_steps(lp_occupancy *occupancy, size_t from)
{
    lp_occupancy_step *steps = occupancy->steps.items;
    size_t kept = from ? from : 1;
    for (size_t i = kept; i < occupancy->steps.count; i++) {
        steps[kept] = steps[i];
        kept += steps[i].held != steps[kept - 1].held;
    }
    occupancy->steps.count = kept;
}

uint64_t lp_occupancy_hold(lp_occupancy *occupancy, uint64_t asked, uint64_t time,
                           uint64_t duration, uint64_t horizon)
{
    assert(occupancy->capacity);
    if (!duration) return 0;
    uint64_t lead = occupancy->latest_request - LP_MIN(occupancy->latest_request, asked),
             contested = time - asked;
    occupancy->latest_request = LP_MAX(occupancy->latest_request, asked);
    if (occupancy->steps.count + 2 > occupancy->steps.capacity) {
        forget_before(occupancy, horizon);
        LP_RESERVE(occupancy->steps, 2 * occupancy->steps.count + 2);
    }
    lp_occupancy_step *steps = occupancy->steps.items;
    size_t first = steps_up_to(occupancy, time);
    if (first && steps[first - 1].from == time)
        first--;
    else
        insert_step(occupancy, first, (lp_occupancy_step){time, first ? steps[first - 1].held : 0});

    for (size_t at = first; duration; at++) {
        if (steps[at].held >= occupancy->capacity) {
            contested += LP_MIN(steps[at + 1].from - steps[at].from, duration);
            continue;
        }
        bool last = at + 1 == occupancy->steps.count;
        if (last || steps[at + 1].from - steps[at].from > duration)
            insert_step(occupancy, at + 1,
                        (lp_occupancy_step){steps[at].from + duration, steps[at].held});
        steps[at].held++;
        duration -= steps[at + 1].from - steps[at].from;
    }
    join_steps(occupancy, first);
    return LP_MIN(contested, lead);
}

uint64_t lp_occupancy_cross(lp_occupancy *way, uint64_t *cycle, double cycles, uint64_t horizon)
{
    uint64_t asked = *cycle * LP_TICKS_PER_CYCLE, tick = lp_occupancy_first_free(way, asked);
    *cycle = tick / LP_TICKS_PER_CYCLE;
    return lp_occupancy_hold(way, asked, tick, (uint64_t)(cycles * LP_TICKS_PER_CYCLE + 0.5),
                             horizon * LP_TICKS_PER_CYCLE) /
           LP_TICKS_PER_CYCLE;
}

void lp_occupancy_free(lp_occupancy *occupancy)
{
    free(occupancy->steps.items);
}
