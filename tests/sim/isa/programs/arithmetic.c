/* Puts random numbers through many kinds of instruction. Each result is stored and loaded again, so
 * that a wrong one shows among the values of the flows. */
#include <stdint.h>
#include <stdio.h>

static volatile uint64_t seen;
#define SHOW(value) (seen = (uint64_t)(value), (void)seen)

#define SHOW_OPERATIONS(type, bits) \
    do { \
        type a = (type)left, b = (type)right; \
        SHOW(a + b), SHOW(a - b), SHOW(a *b), SHOW(a ^ ~b), SHOW(a | 0x0f0f0f0f), SHOW(a & -b); \
        SHOW(a << (b & (bits - 1))), SHOW(a >> (b & (bits - 1))), SHOW(a >> 5), SHOW(a << 3); \
        SHOW(a < b), SHOW(a < 100), SHOW(a > b ? a : -b), SHOW(a >= b && a != 17 ? 3 : b + 1); \
        SHOW(left + (a << 2)), SHOW(left - (a >> 3)), SHOW(left + (uint64_t)a * (uint64_t)b); \
        SHOW((a >> 3 & 0x1f) | (left & ~0x1fUL)), SHOW(*(volatile type *)&seen); \
        if (b && b != (type)-1) SHOW(a / b), SHOW(a % b); \
    } while (0)

__attribute__((noinline)) static void show_all(uint64_t left, uint64_t right)
{
    SHOW_OPERATIONS(int8_t, 8);
    SHOW_OPERATIONS(uint16_t, 16);
    SHOW_OPERATIONS(int32_t, 32);
    SHOW_OPERATIONS(uint32_t, 32);
    SHOW_OPERATIONS(int64_t, 64);
    SHOW_OPERATIONS(uint64_t, 64);
    SHOW((unsigned __int128)left * right >> 64),
        SHOW((__int128)(int64_t)left * (int64_t)right >> 64);
    SHOW(left << 7 | right >> 57), SHOW((uint32_t)left << 9 | (uint32_t)left >> 23);
    SHOW((double)(left >> 40) * 0.75f);
}

int main(void)
{
    uint64_t state = 1, left = 0;
    for (int i = 0; i < 60; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        uint64_t right = (uint64_t)((int64_t)state >> (state >> 58));
        show_all(left, i % 8 ? right : left);
        left = right;
    }
    char text[64];
    return snprintf(text, sizeof text, "%g %s %lu", (double)left, "of", left) < 0;
}
