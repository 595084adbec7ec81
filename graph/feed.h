/* graph/feed.h: prepares tiles for the kernel: cuts them, replays their costs, wires them, and
 * marks what each `where` matches. It keeps two, so one is prepared while the other is timed. */
#ifndef LP_GRAPH_FEED_H
#define LP_GRAPH_FEED_H
#include "costs/replay.h"
#include "graph/group.h"

typedef struct lp_tile_feed lp_tile_feed;

/* `source` and `lanes` must outlive it. */
lp_status lp_feed_new(lp_source *source, const lp_model *lanes, size_t lane_count, bool traces,
                      lp_tile_feed **out, lp_error *err);
void lp_feed_free(lp_tile_feed *feed); /* Accepts NULL. */

/* Prepares the next tile, whose number it is given, in place of the last but one. That may overlap
 * with the use of the last. `stop` makes it an empty one that ends the run. */
lp_status lp_feed_prepare(lp_tile_feed *feed, uint64_t number, bool stop, lp_error *err);
const lp_tile *lp_feed_tile(const lp_tile_feed *feed, uint64_t number);
void lp_feed_give(const lp_tile_feed *feed, uint64_t number, lp_group *group);

/* Equal for lanes that share their nodes, as those of a group must. */
uint32_t lp_feed_wiring(const lp_tile_feed *feed, size_t lane);
lp_replay *lp_feed_replay(const lp_tile_feed *feed);
const lp_tiler *lp_feed_tiler(const lp_tile_feed *feed);
/* Between tiles: starts the replay's counts again, and will cut a tile after `end` measured
 * instructions in all. */
void lp_feed_begin_part(lp_tile_feed *feed, uint64_t end);
#endif
