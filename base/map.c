#include "base/map.h"
#include "base/alloc.h"
#include "base/hash.h"

enum { FIRST_CAPACITY = 16 };

static size_t home_of(const lp_map *map, uint64_t key)
{
    return lp_spread_bits(key, (unsigned)__builtin_ctzll(map->capacity));
}

/* The key's entry, or the unused one where it would go. */
static lp_map_entry *probe(const lp_map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->entries[at].used && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void enlarge(lp_map *map)
{
    lp_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->entries = LP_NEW_ARRAY(lp_map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used) *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint64_t *lp_map_find(const lp_map *map, uint64_t key)
{
    if (!map->count) return NULL;
    lp_map_entry *entry = probe(map, key);
    return entry->used ? &entry->value : NULL;
}

uint64_t *lp_map_at(lp_map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity) enlarge(map);
    lp_map_entry *entry = probe(map, key);
    if (!entry->used) {
        *entry = (lp_map_entry){.key = key, .used = true};
        map->count++;
    }
    return &entry->value;
}

bool lp_map_remove(lp_map *map, uint64_t key)
{
    if (!map->count) return false;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(probe(map, key) - map->entries);
    if (!map->entries[hole].used) return false;
    /* Pull later entries into the hole, so that no search stops short of them. */
    for (size_t at = (hole + 1) & mask; map->entries[at].used; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) < ((at - hole) & mask)) continue;
        map->entries[hole] = map->entries[at];
        hole = at;
    }
    map->entries[hole].used = false;
    map->count--;
    return true;
}

void lp_map_free(lp_map *map)
{
    free(map->entries);
    *map = (lp_map){0};
}
