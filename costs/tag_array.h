/* costs/tag_array.h: the set-associative search that caches, TLBs and the BTB share. */
#ifndef LP_COSTS_TAG_ARRAY_H
#define LP_COSTS_TAG_ARRAY_H
#include "base/alloc.h"
#include "costs/bits.h"

enum { LP_WAY_HINTS = 4096 };
#define LP_NO_WAY UINT32_MAX

typedef struct {
    uint64_t *tags; /* By slot: the key plus one, or 0 while empty. */
    uint32_t sets, ways;
    bool sets_are_power_of_two;
    /* Where each key was last found. Trying that way first saves the host a mispredicted loop
     * exit on nearly every hit, and changes no answer. */
    uint16_t hints[LP_WAY_HINTS];
} lp_tag_array;

static inline void lp_tag_array_init(lp_tag_array *array, uint32_t sets, uint32_t ways)
{
    *array = (lp_tag_array){.tags = LP_NEW_ARRAY(uint64_t, (size_t)sets * ways),
                            .sets = sets,
                            .ways = ways,
                            .sets_are_power_of_two = (sets & (sets - 1)) == 0};
}

static inline uint32_t lp_tag_set(const lp_tag_array *array, uint64_t key)
{
    return (uint32_t)(array->sets_are_power_of_two ? key & (array->sets - 1) : key % array->sets);
}

static inline size_t lp_tag_slot(const lp_tag_array *array, uint32_t set, uint32_t way)
{
    return (size_t)set * array->ways + way;
}

static inline uint16_t *lp_tag_hint(lp_tag_array *array, uint64_t key)
{
    return &array->hints[lp_index_of(lp_spread(key), LP_WAY_HINTS)];
}

/* The way that holds the key, or LP_NO_WAY. */
static inline uint32_t lp_tag_find(lp_tag_array *array, uint32_t set, uint64_t key)
{
    const uint64_t *tags = &array->tags[lp_tag_slot(array, set, 0)];
    uint16_t *hint = lp_tag_hint(array, key);
    if (tags[*hint] == key + 1) return *hint;
    for (uint32_t way = 0; way < array->ways; way++)
        if (tags[way] == key + 1) return *hint = (uint16_t)way;
    return LP_NO_WAY;
}

static inline void lp_tag_store(lp_tag_array *array, uint32_t set, uint32_t way, uint64_t key)
{
    array->tags[lp_tag_slot(array, set, way)] = key + 1;
    *lp_tag_hint(array, key) = (uint16_t)way;
}

/* The first way with the lowest time of use. */
static inline uint32_t lp_oldest_way(const uint64_t *last_used, uint32_t ways)
{
    uint32_t oldest = 0;
    uint64_t oldest_time = last_used[0];
    for (uint32_t way = 1; way < ways; way++) {
        oldest = last_used[way] < oldest_time ? way : oldest;
        oldest_time = LP_MIN(last_used[way], oldest_time);
    }
    return oldest;
}
#endif
