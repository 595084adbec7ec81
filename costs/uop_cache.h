/* costs/uop_cache.h: which fetch blocks have to be decoded. An entry holds the micro-ops of half a
 * line. Like the predictors, it learns from the correct path alone. */
#ifndef LP_COSTS_UOP_CACHE_H
#define LP_COSTS_UOP_CACHE_H
#include "costs/lru_table.h"
#include "scenarios/machine.h"

typedef struct {
    lp_lru_table halves;
    uint64_t last_pc; /* Of the latest block. */
} lp_uop_cache;

/* NULL for no entries, where nothing is ever decoded. */
static inline lp_uop_cache *lp_uop_cache_new(uint32_t entries)
{
    if (!entries) return NULL;
    lp_uop_cache *cache = LP_NEW(lp_uop_cache);
    lp_lru_table_init(&cache->halves, entries);
    return cache;
}

static inline uint32_t lp_uop_cache_entries(const lp_machine *machine)
{
    return (machine->core_uop_cache + machine->core_uop_cache_entry - 1) /
           machine->core_uop_cache_entry;
}

static inline void lp_uop_cache_free(lp_uop_cache *cache)
{
    if (cache) lp_lru_table_free(&cache->halves);
    free(cache);
}

/* Takes the first PC of each fetch block. */
static inline bool lp_uop_cache_misses(lp_uop_cache *cache, uint64_t pc, bool wrong_path)
{
    uint64_t half = pc / (LP_LINE_BYTES / 2);
    if (wrong_path) return lp_lru_table_find(&cache->halves, half) == LP_NO_SLOT;
    /* Only now is the block before seen to have run through its line's upper half. */
    bool ran_through = pc % LP_LINE_BYTES < LP_MAX_INSTRUCTION_BYTES &&
                       cache->last_pc / (LP_LINE_BYTES / 2) + 2 == half;
    cache->last_pc = pc;
    bool missed = ran_through && !lp_lru_table_use(&cache->halves, half - 1);
    return !lp_lru_table_use(&cache->halves, half) || missed;
}
#endif
