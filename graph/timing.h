/* graph/timing.h: one lane timed again, and its way into the result of the first pass.
 *
 * The first pass times all lanes at once, in program order, on shared tags and on the baseline's
 * wrong paths. Each lane notes how many of its cycles those shortcuts could have changed
 * (graph/doubt.h). A lane with too many is timed again in order of time, where there is no such
 * doubt. */
#ifndef LP_GRAPH_TIMING_H
#define LP_GRAPH_TIMING_H
#include "costs/feed.h"
#include "graph/graph.h"
#include "graph/places.h"

/* An lp_charge within one call stack, to which every execution gives the same number. */
typedef struct {
    lp_stack_charge charge;
    uint64_t pc;
} lp_portable_stack_charge;

/* Empty when zeroed. */
typedef struct {
    uint64_t instructions; /* Modelled, and not weighted. */
    lp_lane_result figures;
    size_t part_count;
    uint64_t *part_cycles;
    LP_ARRAY(lp_charge) charges;
    LP_ARRAY(lp_portable_stack_charge) stacks;
    lp_stretches stretches;
} lp_lane_timing;

void lp_lane_timing_free(lp_lane_timing *timing);
void lp_timing_add_charges(lp_lane_timing *timing, const lp_place_table *places, unsigned column,
                           const lp_code *code);
/* `stacks` may be NULL. */
void lp_timing_add_stacks(lp_lane_timing *timing, const lp_stack_cycles *stacks,
                          const lp_code *code);

/* Whether a lane of the first pass has to be timed again. */
bool lp_is_doubtful(const lp_lane_result *lane);

/* Reads the feed to its end, with the lane's own tags and wrong paths. Any sink receives this lane.
 * It takes no EDGE core, and fails with LP_INTERRUPTED when told to stop. On success the caller
 * frees *out. */
lp_status lp_graph_run_in_order(lp_feed *feed, const lp_scenario *scenario,
                                const lp_graph_options *options, lp_lane_timing *out,
                                lp_error *err);

/* Those that a pass timed: of a sample, only its windows'. */
uint64_t lp_timed_instructions(const lp_graph_result *result);

/* `code` is that of the result's source. The caller frees the timing. */
lp_lane_timing lp_graph_timing_of(const lp_graph_result *result, size_t lane, const lp_code *code);
/* Replaces a lane's figures by those of another pass. Fails if that saw another execution. */
lp_status lp_graph_adopt(lp_graph_result *result, size_t lane, const lp_code *code,
                         const lp_lane_timing *timing, lp_error *err);
#endif
