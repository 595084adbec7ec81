/* graph/doubt.h: how many of a lane's cycles the first pass's shortcuts could have changed.
 * docs/graph.md lists what casts doubt. It only chooses how the lane is timed (graph/timing.h). */
#ifndef LP_GRAPH_DOUBT_H
#define LP_GRAPH_DOUBT_H
#include "base/alloc.h"
#include "graph/graph.h"

/* Spans of time come roughly in order, and where they overlap they count once. */
typedef struct {
    uint64_t until[LP_DOUBT_COUNT];
    lp_lane_result *result;
} lp_doubts;

static inline void lp_cast_doubt(lp_doubts *doubts, lp_doubt doubt, uint64_t from, uint64_t cycles)
{
    uint64_t end = from + cycles, *until = &doubts->until[doubt];
    if (!cycles || end <= *until) return;
    doubts->result->doubtful_cycles[doubt] += LP_MIN(cycles, end - *until);
    *until = end;
}

/* For a delay that comes later, when it may no longer overlap with any other. */
static inline void lp_cast_later_doubt(lp_doubts *doubts, uint64_t cycles)
{
    doubts->result->doubtful_cycles[LP_DOUBT_ORDER] += cycles;
}
#endif
