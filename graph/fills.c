#include "graph/fills.h"

void lp_fills_free(lp_fills *fills)
{
    lp_map_free(&fills->spill);
    free(fills->spilled.items);
}

/* Forgets those that have come, so that a backlog that never ends takes bounded memory. */
static void sweep(lp_fills *fills, uint64_t now)
{
    size_t kept = 0;
    lp_map_free(&fills->spill);
    fills->spill = (lp_map){0};
    for (size_t i = 0; i < fills->spilled.count; i++) {
        if (fills->spilled.items[i].arrival <= now) continue;
        fills->spilled.items[kept] = fills->spilled.items[i];
        *lp_map_at(&fills->spill, fills->spilled.items[i].tag) = ++kept;
    }
    fills->spilled.count = kept;
    LP_RESERVE(fills->spilled, 2 * kept + 1);
}

void lp_fills_exchange(lp_fills *fills, lp_fill *way, uint32_t tag, uint64_t now)
{
    if (way->arrival > now) {
        if (fills->spilled.count == fills->spilled.capacity) sweep(fills, now);
        LP_PUSH(fills->spilled, *way);
        *lp_map_at(&fills->spill, way->tag) = fills->spilled.count;
        fills->spilled_until = LP_MAX(fills->spilled_until, (uint64_t)way->arrival);
        *way = (lp_fill){0};
    }
    const uint64_t *number = lp_map_find(&fills->spill, tag);
    lp_fill *own = number ? &fills->spilled.items[*number - 1] : NULL;
    if (!own || own->arrival <= now) return;
    *way = *own;
    own->arrival = 0;
}
