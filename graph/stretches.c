#include "graph/stretches.h"

lp_stretches lp_stretches_copy(const lp_stretches *stretches)
{
    lp_stretches copy = {0};
    for (size_t i = 0; i < stretches->all.count; i++) LP_PUSH(copy.all, stretches->all.items[i]);
    for (size_t i = 0; i < stretches->charges.count; i++)
        LP_PUSH(copy.charges, stretches->charges.items[i]);
    return copy;
}

void lp_stretches_free(lp_stretches *stretches)
{
    free(stretches->all.items);
    free(stretches->charges.items);
    *stretches = (lp_stretches){0};
}

void lp_end_stretch(lp_stretches *stretches, lp_stretch_totals *before,
                    const double by_kind[LP_EDGE_KIND_COUNT], const lp_place_table *places,
                    unsigned column, const lp_code *code)
{
    LP_RESERVE(before->by_id, places->pages.capacity * LP_PLACE_PAGE);
    for (uint32_t page = 0; page < places->pages.capacity; page++) {
        if (!places->pages.items[page].recent) continue;
        for (uint32_t id = page * LP_PLACE_PAGE; id < (page + 1) * LP_PLACE_PAGE; id++) {
            const uint64_t cycles = lp_place_table_cycles(places, id, column);
            uint64_t *seen = &before->by_id.items[id];
            if (cycles <= *seen) continue;
            LP_PUSH(stretches->charges, (lp_charge){id, lp_code_at(code, id)->pc, cycles - *seen});
            *seen = cycles;
        }
    }
    lp_path_stretch stretch = {.charge_end = stretches->charges.count};
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        stretch.by_kind[kind] = by_kind[kind] - before->by_kind[kind];
        before->by_kind[kind] = by_kind[kind];
    }
    LP_PUSH(stretches->all, stretch);
}
