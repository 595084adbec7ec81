/* engine/characterize/timing.h: what characterization takes from the graph's vertex times: how
 * long loads take, how their misses overlap, and when each interval ends. */
#ifndef LP_ENGINE_CHARACTERIZE_TIMING_H
#define LP_ENGINE_CHARACTERIZE_TIMING_H
#include "engine/characterize/timeline.h"
#include "graph/sink.h"
#include "scenarios/machine.h"

/* Misses are timed while they are served, and not while they wait for an MSHR. */
typedef struct {
    uint64_t miss_cycles; /* Summed over the misses. */
    uint64_t busy_cycles; /* With at least one. */
} lp_overlap;

typedef struct {
    uint64_t loads, load_cycles; /* From issue to data. */
    uint64_t missed_load_cycles;
    lp_overlap l1d_misses, llc_misses;
    lp_timeline timeline; /* Only its cycles are filled. */
} lp_timing_totals;

typedef struct lp_timing lp_timing;

lp_timing *lp_timing_new(const lp_machine *machine);
void lp_timing_free(lp_timing *timing); /* Accepts NULL. */

lp_graph_sink lp_timing_sink(lp_timing *timing);
lp_timing_totals *lp_timing_totals_of(lp_timing *timing);
#endif
