/* graph/places.h: critical-path cycles by static instruction, for the lanes of one group.
 * Rows are 32 bits wide, to be added to as vectors, and spill into 64 bits before they overflow.
 * Empty when zeroed but for its width. */
#ifndef LP_GRAPH_PLACES_H
#define LP_GRAPH_PLACES_H
#include "base/alloc.h"
#include <stdint.h>

enum { LP_PLACE_PAGE = 32 };

typedef struct {
    uint32_t *recent;
    uint64_t *spilled;
} lp_place_page;

typedef struct {
    unsigned width;
    LP_ARRAY(lp_place_page) pages; /* Only the capacity is kept. */
    uint64_t unspilled;            /* No cell of `recent` holds more. */
    double weight;                 /* Of the cycles in `recent`; 0 for none. */
} lp_place_table;

/* Call it before adding up to `cycles`, at most 2^31, to each lane of instructions below `count`.
 */
void lp_place_table_prepare(lp_place_table *table, size_t count, uint64_t cycles);
/* Cycles added from here on count `weight` times. */
void lp_place_table_weigh(lp_place_table *table, double weight);
uint64_t lp_place_table_cycles(const lp_place_table *table, uint32_t id, unsigned lane);
void lp_place_table_add(lp_place_table *table, uint32_t id,
                        uint64_t cycles); /* To a table one lane wide. */
void lp_place_table_free(lp_place_table *table);

static inline uint32_t *lp_place_table_row(lp_place_table *table, uint32_t id)
{
    lp_place_page *page = &table->pages.items[id / LP_PLACE_PAGE];
    if (!page->recent)
        page->recent = lp_alloc_aligned((size_t)LP_PLACE_PAGE * table->width, sizeof(uint32_t));
    return page->recent + (size_t)(id % LP_PLACE_PAGE) * table->width;
}

/* What a result keeps: each group's table, and where each lane is in them. */
struct lp_place_cycles {
    LP_ARRAY(lp_place_table) tables;
    struct {
        uint32_t table, column;
    } * lanes;
};
#endif
