/* graph/schedule.h: shares a run's work among threads. Tiles are prepared in order, and each group
 * times them in order. A group goes on to the next tile without waiting for the others, so no
 * thread idles at the end of one. At most two tiles are live. */
#ifndef LP_GRAPH_SCHEDULE_H
#define LP_GRAPH_SCHEDULE_H
#include "base/error.h"
#include <stddef.h>
#include <stdint.h>

typedef enum {
    LP_TILE_GOES_ON,
    LP_TILE_PAUSES, /* Every group must finish it before the next is prepared. */
    LP_TILE_ENDS    /* It is the last. */
} lp_tile_sequel;

/* The functions run on any of the threads. Tiles are numbered from 0. */
typedef struct {
    lp_status (*prepare)(void *context, uint64_t tile, lp_tile_sequel *sequel, lp_error *err);
    lp_status (*time)(void *context, uint64_t tile, size_t group, lp_error *err);
    void *context;
    size_t group_count; /* At least 1. */
} lp_tile_work;

/* The caller is one of the threads. After a failure nothing more starts. */
lp_status lp_schedule_tiles(const lp_tile_work *work, unsigned threads, lp_error *err);
#endif
