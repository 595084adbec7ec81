/* Random branches among calls, so that wrong paths spoil a return stack that is not repaired. It
 * has two phases, and the argument seeds it. */
#include <stdlib.h>

#define KEPT __attribute__((noipa))
static unsigned long state;
static volatile unsigned long sink = 3;

KEPT static unsigned long draw(void)
{
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return state >> 40;
}

KEPT static unsigned long multiply(unsigned long x, unsigned long steps)
{
    while (steps--) x *= x;
    return x;
}

KEPT static unsigned long divide(unsigned long x)
{
    return x / sink / sink;
}

KEPT static unsigned long move(unsigned long most_steps)
{
    if (draw() & 1) return 0;
    return draw() & 1 ? divide(draw()) + 1 : multiply(sink, draw() % most_steps) + 1;
}

int main(int argc, char **argv)
{
    unsigned long sum = 0;
    state = strtoul(argv[argc - 1], NULL, 0);
    for (int i = 0; i < 12000; i++) sum += move(i < 8000 ? 4 : 64);
    sink = sum;
    return 0;
}
