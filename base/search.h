/* base/search.h: binary search in an array that is sorted by address. */
#ifndef LP_BASE_SEARCH_H
#define LP_BASE_SEARCH_H
#include <stddef.h>
#include <stdint.h>

/* How many of the ascending items, each of which starts with a 64-bit address, start at or before
 * `address`. */
static inline size_t lp_count_starting_by(const void *items, size_t count, size_t item_size,
                                          uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_size) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
#endif
