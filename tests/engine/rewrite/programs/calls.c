/* Calls that are independent, and calls that each need the last one's result. */
#include <stdlib.h>

#define APART __attribute__((noinline, noipa))
enum { CALLS = 1000 };

APART static unsigned long square(unsigned long x)
{
    return x * x + 1;
}

/* It keeps `sum` in a register that it has to save and restore. */
APART static unsigned long scramble(unsigned long x)
{
    unsigned long sum = 0;
    for (int i = 0; i < 8; i++) sum += x = square(x);
    return sum;
}

APART static unsigned long kernel(int chained)
{
    unsigned long total = 0;
    if (chained)
        for (unsigned long i = 0; i < CALLS; i++) total = scramble(total);
    else
        for (unsigned long i = 0; i < CALLS; i++) total ^= scramble(i);
    return total;
}

int main(int argc, char **argv)
{
    return kernel(argc > 1 && atoi(argv[1])) == 0;
}
