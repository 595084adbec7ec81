/* graph/parts.h: the totals of a run that is made of weighted parts, such as a sample's regions.
 * The parts are timed back to back, so each starts with a full pipeline, as it would in place. */
#ifndef LP_GRAPH_PARTS_H
#define LP_GRAPH_PARTS_H
#include "graph/feed.h"
#include "graph/graph.h"

/* A counter that only grows, of which each part's share has that part's weight. */
typedef struct {
    uint64_t seen;
    double sum;
} lp_weighted;

/* A lane's result is all counters, and each is weighed alike. Empty when zeroed. */
typedef struct {
    lp_weighted counters[sizeof(lp_lane_result) / sizeof(uint64_t)];
} lp_weighted_lane;

/* Ends a part, at which the lane's plain totals are `so_far`. Returns the part's cycles. */
uint64_t lp_weigh_lane(lp_weighted_lane *lane, const lp_lane_result *so_far, double weight);
lp_lane_result lp_weighted_total(const lp_weighted_lane *lane, bool traced);
/* Ends a stretch of the group's lane at `column`, just after lp_weigh_lane(). */
void lp_weigh_stretch(lp_stretches *stretches, lp_stretch_totals *before,
                      const lp_weighted_lane *lane, const lp_group *group, unsigned column);

typedef struct lp_parts lp_parts;

/* Call it before the first tile is prepared. The arguments must outlive it. */
lp_parts *lp_parts_new(const lp_graph_options *options, lp_tile_feed *feed,
                       lp_graph_result *result);
void lp_parts_add_group(lp_parts *parts, lp_group *group);
void lp_parts_free(lp_parts *parts); /* Accepts NULL. */

/* Call it on each tile before the next is prepared. If it returns true, the tile ends a part: every
 * group must then time it, and lp_parts_end_part() be called, before the next is prepared. */
bool lp_parts_take_tile(lp_parts *parts, const lp_tile *tile);
void lp_parts_end_part(lp_parts *parts);
void lp_parts_end_last_stretch(lp_parts *parts); /* While the groups have their places. */

/* Replaces the result's plain totals by the weighted ones. */
void lp_parts_finish(lp_parts *parts);
#endif
