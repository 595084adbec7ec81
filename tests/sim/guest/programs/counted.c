/* Needs no C library, so that it runs the same instructions under any tool and on any CPU. */
enum { COUNT = 300 };

static unsigned numbers[COUNT];

static __attribute__((noinline)) void sort(unsigned *items, long count)
{
    if (count < 2) return;
    long low = 0;
    for (long i = 1; i < count; i++) {
        if (items[i] >= items[0]) continue;
        unsigned kept = items[++low];
        items[low] = items[i];
        items[i] = kept;
    }
    unsigned pivot = items[0];
    items[0] = items[low];
    items[low] = pivot;
    sort(items, low);
    sort(items + low + 1, count - low - 1);
}

void _start(void)
{
    unsigned random = 1;
    for (long i = 0; i < COUNT; i++) numbers[i] = random = random * 1664525 + 1013904223;
    sort(numbers, COUNT);
    for (long i = 1; i < COUNT; i += 7) ((volatile unsigned *)numbers)[i] += 3;
    __asm__ volatile("syscall" : : "a"(60), "D"(numbers[COUNT / 2] % 64) : "memory");
}
