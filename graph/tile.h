/* graph/tile.h: cuts a source into tiles, the unit that the graph works on.
 * Cuts fall at fixed micro-op counts, so the size of the source's batches cannot matter. */
#ifndef LP_GRAPH_TILE_H
#define LP_GRAPH_TILE_H
#include "mfir/schema/source.h"

/* Several times the traceback's overlap, yet small enough for a tile's times to stay in cache. */
enum { LP_TILE_UOPS = 16384 };

typedef LP_ARRAY(uint64_t) lp_return_pcs;

/* Empty when zeroed. */
typedef struct {
    lp_batch flows;
    lp_return_pcs open_calls; /* In the first tile after a warm-up: those it left, oldest first. */
    /* By flow: earlier measured correct-path executions of its static instruction. */
    LP_ARRAY(uint32_t) ordinals;
    lp_address_ranges huge_pages; /* The source's, which may grow while this tile is timed. */
    uint64_t first_flow;          /* Measured correct-path flows before it. */
    bool last;                    /* The source has ended. The last tile may be empty. */
} lp_tile;

/* Zero all but `source` to start. */
typedef struct {
    lp_source *source;
    const lp_batch *batch;
    lp_cursor cursor;
    uint64_t instructions, warmup_instructions, wrong_path_instructions, micro_ops, flows;
    uint64_t cut_at; /* A tile also ends after this many measured instructions; 0 for never. */
    lp_return_pcs open_calls;      /* Of the warm-up in hand. */
    LP_ARRAY(uint64_t) executions; /* By static instruction. */
} lp_tiler;

/* `stop` gives an empty last tile, whatever the source still holds. */
lp_status lp_tiler_next(lp_tiler *tiler, bool stop, lp_tile *tile, lp_error *err);
void lp_tile_free(lp_tile *tile);
#endif
