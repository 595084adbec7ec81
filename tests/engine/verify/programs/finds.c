/* Loops on which the hunt for disagreement found program order, or shared wrong paths, far off. */
#include <stddef.h>
#include <sys/mman.h>

typedef unsigned long word;
#define KERNEL __attribute__((noipa)) static word

static word mix(word x)
{
    x *= 0x9e3779b97f4a7c15;
    return x ^ x >> 29;
}

/* Later loads evict each line before the store to it commits. */
KERNEL columns(volatile word *table)
{
    for (word pass = 0; pass < 1000; pass++)
        for (volatile word *cell = table + pass % 8; cell < table + 40 * 512; cell += 512) ++*cell;
    return 0;
}

KERNEL streams(volatile word *table)
{
    for (word i = 0; i < 400000; i += 4) table[i] = table[i + 1100000] + table[i + 2300000];
    return 0;
}

KERNEL searches(volatile word *table)
{
    word sum = 0;
    for (word i = 0; i < 10000; i++) {
        word low = 0, high = 1 << 21, wanted = mix(i) % high;
        while (low < high) {
            word middle = (low + high) / 2;
            if (table[middle] + middle < wanted) {
                low = middle + 1;
                __asm__ volatile("");
            } else {
                high = middle;
            }
        }
        sum += low;
    }
    return sum;
}

/* Each node evicts a dirty one, whose write-back holds the bank that the next read needs. */
KERNEL nodes(volatile word *table)
{
    word sum = 0, link = 0;
    for (word i = 0; i < 100000; i++) {
        volatile word *node = table + (mix(i) >> 48) * 32 + link;
        sum += node[8];
        link = node[0];
        node[17] = sum;
    }
    return sum;
}

__attribute__((noipa)) static word kernel(const char *name, volatile word *table)
{
    if (*name == 'n') return nodes(table) + 1;
    return (*name == 'c' ? columns : name[1] == 't' ? streams : searches)(table) + 1;
}

int main(int argc, char **argv)
{
    /* Or page faults would take most of a short region. */
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    void *table = mmap(NULL, 1 << 25, PROT_READ | PROT_WRITE, flags, -1, 0);
    return argc < 2 || table == MAP_FAILED || !kernel(argv[1], table);
}
