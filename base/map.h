/* base/map.h: a hash table from 64-bit keys to 64-bit values, empty when zeroed.
 * A pointer to a value lasts until the next insertion or removal. */
#ifndef LP_BASE_MAP_H
#define LP_BASE_MAP_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value;
    bool used;
} lp_map_entry;

typedef struct {
    lp_map_entry *entries; /* To visit all, walk `capacity` entries and skip the unused. */
    size_t capacity, count;
} lp_map;

uint64_t *lp_map_find(const lp_map *map, uint64_t key); /* NULL when absent. */
uint64_t *lp_map_at(lp_map *map, uint64_t key);         /* Inserts 0 when absent. */
bool lp_map_remove(lp_map *map, uint64_t key);
void lp_map_free(lp_map *map); /* Leaves it empty and usable. */
#endif
