/* Calls of 20,000 instructions, and a load that misses once in 600. */
#define APART __attribute__((noinline, noipa))
enum { WORDS = 1 << 24 };

unsigned long table[WORDS];

APART static unsigned long rounds(unsigned long x, int count)
{
    while (count--) x += x >> 3 | 1;
    return x;
}

APART static unsigned long digest(unsigned long x)
{
    return rounds(x, 3300) + 1;
}

APART static unsigned long probe(unsigned long x)
{
    return x + table[(x * 0x9e3779b97f4a7c15 >> 32) % WORDS];
}

APART static unsigned long kernel(void)
{
    unsigned long x = 1;
    for (int call = 0; call < 20; call++) {
        x = digest(x);
        for (int load = 0; load < 37; load++) x = probe(rounds(x, 100));
    }
    return x;
}

int main(void)
{
    return kernel() == 0;
}
