/* Programs that DRAM bounds. Each call of main() goes on through a table that no cache holds.
 *   memory stream|scatter|walk */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { WORDS = 1 << 26, LINE_WORDS = 8, THIRD = WORDS / 4, STRETCH = 1 << 17 };
enum { UPDATES = 40000, STEPS = 5000, MULTIPLIER = 1664525, LINES = WORDS / LINE_WORDS };

static uint64_t *table, state;

/* Each line names the next in a sequence that visits them all. */
__attribute__((constructor)) static void fill(void)
{
    table = mmap(NULL, WORDS * sizeof *table, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0);
    if (table == MAP_FAILED) exit(1);
    madvise(table, WORDS * sizeof *table, MADV_HUGEPAGE);
    for (uint64_t line = 0; line < LINES; line++)
        table[line * LINE_WORDS] = (line * MULTIPLIER + 1) % LINES;
    /* Or the caches would start full of lines that have to be written back. */
    for (uint64_t line = LINES / 2; line < LINES; line++)
        (void)((volatile uint64_t *)table)[line * LINE_WORDS];
}

static void stream(void)
{
    uint64_t *restrict out = table + state, *restrict left = out + THIRD + 520,
                       *restrict right = left + THIRD + 520;
    for (size_t i = 0; i < STRETCH; i++) out[i] = left[i] + 3 * right[i];
    state = (state + STRETCH) % THIRD;
}

static void scatter(void)
{
    uint64_t random = state;
    for (int i = 0; i < UPDATES; i++) {
        random = random * 6364136223846793005 + 1;
        table[(random >> 32) % WORDS] += random;
    }
    state = random;
}

static void walk(void)
{
    uint64_t line = state;
    for (int i = 0; i < STEPS; i++) line = table[line * LINE_WORDS];
    state = line;
}

int main(int argc, char **argv)
{
    if (argc != 2) return 2;
    (strcmp(argv[1], "stream") == 0 ? stream : strcmp(argv[1], "scatter") == 0 ? scatter : walk)();
    return 0;
}
