/* Walks a linked list whose nodes are scattered through memory.
 * Bottleneck: each load misses the caches, and the next cannot start until it returns.
 * `fixed` lays the nodes out in the order of the list, which a prefetcher can follow. */
#include "example.h"

enum { LAPS = 8 };

typedef struct node {
    struct node *next;
    uint64_t value;
    char payload[48]; /* One node to a cache line. */
} node;

NOINLINE static node *build_list(node *nodes, uint32_t count, bool in_order)
{
    uint32_t *slots = allocate(count, sizeof *slots);
    uint64_t random = 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = (uint32_t)((uint64_t)next_random(&random) * (i + 1) >> 32);
        if (in_order) other = i;
        slots[i] = slots[other];
        slots[other] = i;
    }
    node *head = NULL;
    for (uint32_t i = count; i-- > 0;) {
        nodes[slots[i]].next = head;
        head = &nodes[slots[i]];
        head->value = i;
    }
    free(slots);
    return head;
}

NOINLINE static uint64_t chase(const node *at, uint64_t sum)
{
    for (; at; at = at->next) sum = sum * 3 + at->value;
    return sum;
}

int main(int argc, char **argv)
{
    arguments given = read_arguments(argc, argv, "chase [NODES] [fixed]", 1 << 17, 1 << 26);
    node *nodes = allocate(given.size, sizeof *nodes);
    const node *head = build_list(nodes, (uint32_t)given.size, given.fixed);
    uint64_t sum = 0;
    for (int lap = 0; lap < LAPS; lap++) sum = chase(head, sum);
    free(nodes);
    return print_checksum(sum);
}
