/* Tries each snippet that test_riscv.c has made on random operands, and prints a digest of what it
 * gave. The operands lean towards the edges of each format, where implementations go wrong. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A snippet finds this in t5, and returns through t6. */
typedef struct {
    uint64_t integers[3], floats[3];
} operands;

typedef struct {
    const void *code;
    const char *text;
    uint64_t fraction_bits; /* Of the floats that it reads; or 0 for none. */
} snippet;

extern const snippet snippets[];

static uint64_t state;

static uint64_t next(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 32;
}

static uint64_t random_bits(void)
{
    uint64_t choice = next(), run = UINT64_MAX >> (choice >> 8) % 64 << (choice >> 16) % 64;
    uint64_t bit = UINT64_C(1) << (choice >> 24) % 64, nudge = (choice >> 32) % 3 - 1;
    switch (choice % 8) {
    case 0: return nudge;
    case 1: return run;
    case 2: return ~run;
    case 3: return (choice & 8 ? bit : -bit) + nudge;
    case 4: return (choice & 8 ? INT64_MIN : INT32_MIN) + nudge;
    case 5: return (uint64_t)((int64_t)next() >> (choice >> 8) % 64);
    default: return next();
    }
}

static uint64_t random_float(unsigned fraction_bits)
{
    const uint64_t top = fraction_bits == 52 ? 0x7ff : 0xff, bias = top / 2, choice = next();
    /* Around these lie the limits of integers, of products and of singles. */
    const uint64_t edges[] = {0,         0,         top,      top,          bias,       bias,
                              bias + 31, bias + 63, bias / 2, bias * 3 / 2, bias - 126, bias + 127};
    uint64_t exponent = choice % 16 < 12 ? edges[choice % 16] : next();
    if (choice & 16) exponent += (choice >> 8) % 5 - 2;
    uint64_t fraction = choice >> 16 & 7 ? random_bits() >> (64 - fraction_bits) : 0;
    uint64_t bits = (choice >> 63 ? top + 1 : 0) | (exponent & top);
    uint64_t box = fraction_bits == 52 ? 0 : choice >> 24 & 31 ? UINT64_MAX << 32 : next() << 32;
    return box | bits << fraction_bits | fraction;
}

/* Near to the product of the others, so that a fused sum cancels. */
static uint64_t near_product(const uint64_t *floats, unsigned fraction_bits)
{
    double left, right, product;
    memcpy(&left, &floats[0], sizeof left);
    memcpy(&right, &floats[1], sizeof right);
    if (fraction_bits == 52)
        __asm__ volatile("fmul.d %0, %1, %2, rtz" : "=f"(product) : "f"(left), "f"(right));
    else
        __asm__ volatile("fmul.s %0, %1, %2, rtz" : "=f"(product) : "f"(left), "f"(right));
    uint64_t bits;
    memcpy(&bits, &product, sizeof bits);
    return bits;
}

static operands random_operands(unsigned fraction_bits)
{
    operands made = {{random_bits(), random_bits(), random_bits()}, {next(), next(), next()}};
    const uint64_t choice = next(), sign = UINT64_C(1) << (fraction_bits == 52 ? 63 : 31);
    if (choice % 8 == 0) made.integers[2] = made.integers[1];
    if (!fraction_bits) return made;
    for (int i = 0; i < 3; i++) made.floats[i] = random_float(fraction_bits);
    const uint64_t change = (choice & 8 ? sign : 0) | (choice >> 4) % 3;
    if ((choice >> 16) % 4 == 0) made.floats[1] = made.floats[0] ^ change;
    if ((choice >> 24) % 3 == 0) made.floats[2] = near_product(made.floats, fraction_bits) ^ change;
    return made;
}

/* Returns fcsr as the snippet leaves it. */
__attribute__((noinline)) static uint64_t try(const void *code, operands *data, uint64_t fcsr)
{
    register const void *link __asm__("t6") = code;
    register operands *base __asm__("t5") = data;
    register uint64_t status __asm__("t4") = fcsr;
    __asm__ volatile("fscsr t4; jalr t6, t6; frcsr t4"
                     : "+r"(link), "+r"(status)
                     : "r"(base)
                     : "memory", "ra", "t0", "t1", "t2", "t3", "a0", "a1", "a2", "a3", "a4", "a5",
                       "a6", "a7", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9",
                       "s10", "s11", "fs0", "fs1", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8",
                       "fs9", "fs10", "fs11");
    return status;
}

int main(int argc, char **argv)
{
    const int trials = atoi(argv[1]);
    state = strtoull(argv[2], NULL, 0);
    for (const snippet *each = snippets; each->code; each++) {
        uint64_t digest = 0;
        for (int i = each->fraction_bits ? 8 * trials : trials; i > 0; i--) {
            operands data = random_operands((unsigned)each->fraction_bits);
            uint64_t choice = next(), mode = choice & 1 ? 0 : (choice >> 8) % 5;
            uint64_t flags = (choice >> 16) & (choice & 14 ? 1 : 31);
            digest += try(each->code, &data, mode << 5 | flags);
            for (int j = 0; j < 3; j++) {
                digest = ((digest ^ digest >> 29) + data.integers[j]) * 0x9e3779b97f4a7c15;
                digest = ((digest ^ digest >> 29) + data.floats[j]) * 0x9e3779b97f4a7c15;
            }
        }
        printf("%s: %lx\n", each->text, digest);
    }
    return 0;
}
