/* graph/stores.h: finds the youngest older store that overlaps a load. */
#ifndef LP_GRAPH_STORES_H
#define LP_GRAPH_STORES_H
#include "graph/node.h"

typedef struct lp_store_index lp_store_index;
lp_store_index *lp_store_index_new(void);
void lp_store_index_free(lp_store_index *stores); /* Accepts NULL. */

/* Takes every load and every store's last node, in order, with its number in the whole run. Links a
 * load to its store, among the last LP_MAX_WINDOW. An address of 0 is unknown, and overlaps
 * nothing. */
void lp_store_index_link(lp_store_index *stores, lp_node *node, uint64_t number, uint64_t address);

/* A wrong path's stores are added after a mark, and then undone. */
uint64_t lp_store_index_mark(const lp_store_index *stores);
void lp_store_index_undo(lp_store_index *stores, uint64_t mark);
#endif
