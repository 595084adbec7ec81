/* graph/stores.h: finds the youngest older store that overlaps a load. */
#ifndef LP_GRAPH_STORES_H
#define LP_GRAPH_STORES_H
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t address;
    uint64_t last_node; /* Its number in the whole run. */
    uint32_t bytes;
    bool split; /* Its address has a node of its own. */
} lp_indexed_store;

typedef struct lp_store_index lp_store_index;
lp_store_index *lp_store_index_new(void);
void lp_store_index_free(lp_store_index *stores); /* Accepts NULL. */

/* An address of 0 is unknown, and overlaps nothing. */
void lp_store_index_add(lp_store_index *stores, lp_indexed_store store);
/* Looks among the last LP_MAX_WINDOW stores. Returns how many back it is, or 0 for none. */
uint32_t lp_store_index_find(const lp_store_index *stores, uint64_t address, uint32_t bytes,
                             const lp_indexed_store **found);

/* A wrong path's stores are added after a mark, and then undone. */
uint64_t lp_store_index_mark(const lp_store_index *stores);
void lp_store_index_undo(lp_store_index *stores, uint64_t mark);
#endif
