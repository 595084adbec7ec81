/* Quicksort of random numbers.
 * Bottleneck: the comparison in `partition`, which goes either way at random. */
#include "example.h"

enum { SHORT_RUN = 12 };

static void swap(uint32_t *first, uint32_t *second)
{
    uint32_t held = *first;
    *first = *second;
    *second = held;
}

/* Returns where the pivot ends up, with the smaller keys before it. */
NOINLINE static size_t partition(uint32_t *keys, size_t count)
{
    uint32_t pivot = keys[count - 1];
    size_t smaller = 0;
    for (size_t i = 0; i < count - 1; i++)
        if (keys[i] < pivot) swap(&keys[i], &keys[smaller++]);
    swap(&keys[smaller], &keys[count - 1]);
    return smaller;
}

NOINLINE static void insertion_sort(uint32_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

NOINLINE static void quicksort(uint32_t *keys, size_t count)
{
    while (count > SHORT_RUN) {
        size_t pivot = partition(keys, count);
        quicksort(keys + pivot + 1, count - pivot - 1);
        count = pivot;
    }
    insertion_sort(keys, count);
}

int main(int argc, char **argv)
{
    size_t count = read_arguments(argc, argv, "sort [KEYS]", 40000, 1 << 28).size;
    uint32_t *keys = allocate(count, sizeof *keys);
    uint64_t random = 1, checksum = 0;
    for (size_t i = 0; i < count; i++) keys[i] = next_random(&random);
    quicksort(keys, count);
    for (size_t i = 0; i < count; i++) checksum = checksum * 31 + keys[i];
    free(keys);
    return print_checksum(checksum);
}
