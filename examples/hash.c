/* Counts random keys in a hash table that is larger than the L2 cache.
 * Bottleneck: cache misses that do not depend on each other, so the window and the mispredicted
 * probes decide how many overlap. */
#include "example.h"

typedef struct {
    uint64_t key, count; /* Key 0 marks a free entry. */
} entry;

/* FNV-1a over the key's bytes: a chain of multiplies. */
static uint64_t hash_key(uint64_t key)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (int byte = 0; byte < 4; byte++, key >>= 8)
        hash = (hash ^ (key & 0xff)) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 32;
}

NOINLINE static uint64_t count_key(entry *table, uint64_t mask, uint64_t key)
{
    uint64_t at = hash_key(key) & mask;
    while (table[at].key != key && table[at].key != 0) at = (at + 1) & mask;
    table[at].key = key;
    return ++table[at].count;
}

int main(int argc, char **argv)
{
    uint64_t keys = read_arguments(argc, argv, "hash [KEYS]", 200000, 1 << 27).size;
    uint64_t capacity = 2, random = 1, checksum = 0;
    while (capacity < 2 * keys) capacity *= 2;
    entry *table = allocate(capacity, sizeof *table);
    for (uint64_t i = 0; i < keys; i++)
        checksum =
            checksum * 31 + count_key(table, capacity - 1, 1 + (next_random(&random) * keys >> 32));
    free(table);
    return print_checksum(checksum);
}
