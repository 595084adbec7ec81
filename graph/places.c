#include "graph/places.h"
#include "graph/graph.h"
#include <math.h>

static uint64_t weighted(const lp_place_table *table, uint32_t cycles)
{
    return table->weight && cycles ? (uint64_t)llround(cycles * table->weight) : cycles;
}

static void spill(lp_place_table *table)
{
    size_t cells = (size_t)LP_PLACE_PAGE * table->width;
    for (size_t i = 0; i < table->pages.capacity; i++) {
        lp_place_page *page = &table->pages.items[i];
        if (!page->recent) continue;
        if (!page->spilled) page->spilled = LP_NEW_ARRAY(uint64_t, cells);
        for (size_t cell = 0; cell < cells; cell++) {
            page->spilled[cell] += weighted(table, page->recent[cell]);
            page->recent[cell] = 0;
        }
    }
    table->unspilled = 0;
}

void lp_place_table_prepare(lp_place_table *table, size_t count, uint64_t cycles)
{
    LP_RESERVE(table->pages, count / LP_PLACE_PAGE + 1);
    if (table->unspilled + cycles > UINT32_MAX) spill(table);
    table->unspilled += cycles;
}

void lp_place_table_weigh(lp_place_table *table, double weight)
{
    /* A spill visits every instruction, and the windows of a sample mostly weigh the same. */
    if (weight != table->weight) spill(table);
    table->weight = weight;
}

uint64_t lp_place_table_cycles(const lp_place_table *table, uint32_t id, unsigned lane)
{
    if (id / LP_PLACE_PAGE >= table->pages.capacity) return 0;
    const lp_place_page *page = &table->pages.items[id / LP_PLACE_PAGE];
    size_t cell = (size_t)(id % LP_PLACE_PAGE) * table->width + lane;
    return (page->recent ? weighted(table, page->recent[cell]) : 0) +
           (page->spilled ? page->spilled[cell] : 0);
}

void lp_place_table_add(lp_place_table *table, uint32_t id, uint64_t cycles)
{
    LP_RESERVE(table->pages, id / LP_PLACE_PAGE + 1);
    lp_place_page *page = &table->pages.items[id / LP_PLACE_PAGE];
    if (!page->spilled) page->spilled = LP_NEW_ARRAY(uint64_t, LP_PLACE_PAGE);
    page->spilled[id % LP_PLACE_PAGE] += cycles;
}

void lp_place_table_free(lp_place_table *table)
{
    for (size_t i = 0; i < table->pages.capacity; i++) {
        free(table->pages.items[i].recent);
        free(table->pages.items[i].spilled);
    }
    free(table->pages.items);
}

uint64_t lp_graph_cycles_at(const lp_graph_result *result, size_t lane, uint32_t id)
{
    const lp_place_cycles *places = result->places;
    return lp_place_table_cycles(&places->tables.items[places->lanes[lane].table], id,
                                 places->lanes[lane].column);
}
