/* The one function that takes time: a chain of multiplies, so its cycles go with `units`. */
#define KEPT __attribute__((noipa))
#ifndef UNIT
#define UNIT 10000
#endif

static volatile unsigned long sink = 3;

KEPT static void spin(int units)
{
    unsigned long value = sink;
    for (long i = 0; i < (long)units * UNIT; i++) value = value * value * value + 1;
    sink = value;
}
