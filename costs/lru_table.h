/* costs/lru_table.h: a set-associative table of keys with LRU replacement, for TLBs and the BTB,
 * whose machines give only a number of entries. */
#ifndef LP_COSTS_LRU_TABLE_H
#define LP_COSTS_LRU_TABLE_H
#include "costs/tag_array.h"

enum { LP_LRU_MIN_WAYS = 6 };
#define LP_NO_SLOT SIZE_MAX

typedef struct {
    lp_tag_array keys;
    uint64_t *last_used;
    uint64_t clock;
} lp_lru_table;

static inline void lp_lru_table_shape(lp_lru_table *table, uint32_t sets, uint32_t ways)
{
    lp_tag_array_init(&table->keys, sets, ways);
    table->last_used = LP_NEW_ARRAY(uint64_t, (size_t)sets * ways);
    table->clock = 0;
}

/* The sets are a power of two, with 6 to 12 ways: 96 entries are 16 sets of 6. */
static inline void lp_lru_table_init(lp_lru_table *table, uint32_t entries)
{
    uint32_t sets = (uint32_t)lp_floor_power_of_two(entries / LP_LRU_MIN_WAYS);
    lp_lru_table_shape(table, sets, (LP_MAX(entries, 1) + sets - 1) / sets);
}

static inline void lp_lru_table_free(lp_lru_table *table)
{
    free(table->keys.tags);
    free(table->last_used);
}

/* The key's slot, or LP_NO_SLOT. It does not count as a use. */
static inline size_t lp_lru_table_find(lp_lru_table *table, uint64_t key)
{
    uint32_t set = lp_tag_set(&table->keys, key);
    uint32_t way = lp_tag_find(&table->keys, set, key);
    return way == LP_NO_WAY ? LP_NO_SLOT : lp_tag_slot(&table->keys, set, way);
}

static inline void lp_lru_table_touch(lp_lru_table *table, size_t slot)
{
    table->last_used[slot] = ++table->clock;
}

/* Puts an absent key in place of its set's oldest, and returns its slot. */
static inline size_t lp_lru_table_insert(lp_lru_table *table, uint64_t key)
{
    uint32_t set = lp_tag_set(&table->keys, key);
    size_t first = lp_tag_slot(&table->keys, set, 0);
    uint32_t way = lp_oldest_way(&table->last_used[first], table->keys.ways);
    lp_tag_store(&table->keys, set, way, key);
    lp_lru_table_touch(table, first + way);
    return first + way;
}

/* Makes the key the latest of its set. Returns whether it was there. */
static inline bool lp_lru_table_use(lp_lru_table *table, uint64_t key)
{
    size_t slot = lp_lru_table_find(table, key);
    if (slot == LP_NO_SLOT)
        lp_lru_table_insert(table, key);
    else
        lp_lru_table_touch(table, slot);
    return slot != LP_NO_SLOT;
}
#endif
