/* Table look-ups behind a slow branch that cannot be predicted. There is no call in the loop.
 *     lookups shared    both ways read the same lines, so a wrong path prefetches
 *     lookups apart     each way reads its own, so a wrong path only takes MSHRs and bandwidth */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_BITS = 24, ROUNDS = 4000 };
#define MIX(x) ((x)*UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407))

__attribute__((noinline, noclone)) uint64_t look_up(const uint64_t *table, uint64_t step)
{
    uint64_t coin = 1, place = 1, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        coin = MIX(coin + sum);
        for (int i = 0; i < 4; i++) coin = MIX(coin ^ coin >> 29);
        if (coin >> 20 & 1) {
            __asm__ volatile(""); /* Keeps it a branch. */
            place += step;
        }
        for (int i = 0; i < 4; i++) {
            place = MIX(place);
            sum += table[place >> (64 - TABLE_BITS)];
        }
    }
    return sum;
}

int main(int argc, char **argv)
{
    uint64_t *table = calloc((size_t)1 << TABLE_BITS, sizeof *table);
    return argc != 2 || !table || look_up(table, strcmp(argv[1], "apart") == 0);
}
