/* graph/wiring.h: turns flows into nodes, a planned block at a time, and links each load to its
 * store. It knows nothing of time, so all lanes that decode alike share one. */
#ifndef LP_GRAPH_WIRING_H
#define LP_GRAPH_WIRING_H
#include "graph/node.h"
#include "graph/tile.h"

typedef struct lp_wiring lp_wiring;
/* `renames` gives the nodes their producers. */
lp_wiring *lp_wiring_new(const lp_decoding *decoding, const lp_code *code, bool renames);
void lp_wiring_free(lp_wiring *wiring); /* Accepts NULL. */

/* Fills `out`, taking its history from `previous`. A warm-up tile adds no nodes. */
void lp_wiring_run(lp_wiring *wiring, const lp_tile *tile, const lp_wired_tile *previous,
                   lp_wired_tile *out);
void lp_wired_tile_free(lp_wired_tile *tile);
#endif
