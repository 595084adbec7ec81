/* base/heap.h: a binary heap in an array whose items each start with an int64_t key. The least key
 * is first. The caller keeps the count, and makes room. */
#ifndef LP_BASE_HEAP_H
#define LP_BASE_HEAP_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline int64_t lp_heap_key(const void *items, size_t index, size_t item_size)
{
    int64_t key;
    memcpy(&key, (const char *)items + index * item_size, sizeof key);
    return key;
}

/* Adds to a heap of `count` items. `item` lies outside it. */
static inline void lp_heap_push(void *items, size_t count, const void *item, size_t item_size)
{
    char *bytes = items;
    const int64_t key = lp_heap_key(item, 0, item_size);
    size_t at = count;
    for (; at && lp_heap_key(items, (at - 1) / 2, item_size) > key; at = (at - 1) / 2)
        memcpy(bytes + at * item_size, bytes + (at - 1) / 2 * item_size, item_size);
    memcpy(bytes + at * item_size, item, item_size);
}

/* Moves the first of `count` items, of which there is at least one, to *out. */
static inline void lp_heap_pop(void *items, size_t count, void *out, size_t item_size)
{
    char *bytes = items;
    const int64_t last_key = lp_heap_key(items, --count, item_size);
    memcpy(out, items, item_size);
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count &&
                 lp_heap_key(items, child + 1, item_size) < lp_heap_key(items, child, item_size);
        if (lp_heap_key(items, child, item_size) >= last_key) break;
        memcpy(bytes + at * item_size, bytes + child * item_size, item_size);
    }
    memmove(bytes + at * item_size, bytes + count * item_size, item_size);
}
#endif
