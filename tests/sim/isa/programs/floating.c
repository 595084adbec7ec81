/* Digests the results and the exception flags of floating-point and vector code. */
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 64 };

static uint64_t digest;

static void take(double value)
{
    uint64_t bits = 0;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    digest = (digest ^ bits ^ (uint64_t)fetestexcept(FE_ALL_EXCEPT)) * 0x100000001b3;
    feclearexcept(FE_ALL_EXCEPT);
}

__attribute__((noipa)) static void take_vectors(const float *floats, const int8_t *bytes)
{
    float mixed[COUNT / 2];
    int dot = 0, largest = 0;
    for (int i = 0; i < COUNT / 2; i++) mixed[i] = floats[2 * i] * floats[2 * i + 1] + bytes[i];
    for (int i = 0; i < COUNT; i++) dot += bytes[i] * bytes[COUNT - 1 - i];
    for (int i = 0; i < COUNT; i++) largest = bytes[i] > largest ? bytes[i] : largest;
    for (int i = 0; i < COUNT / 2; i++) take(mixed[i]);
    take(dot), take(largest);
}

int main(void)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    float floats[COUNT];
    int8_t bytes[COUNT];
    uint64_t state = 1;
    for (int i = 0; i < COUNT; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        double x = ldexp((double)(int64_t)state, (int)(state >> 58) - 100);
        float y = floats[i] = (float)x;
        bytes[i] = (int8_t)(state >> 40);
        fesetround(modes[i % 4]);
        take(sin(x)), take(exp(x)), take(log(x)), take(pow(x, 3)), take(sqrt(x)), take(rint(x));
        take(tanf(y)), take(fmaf(y, y, 1)), take(fminf(y, NAN)), take(1 / y), take(lrintf(y));
        take((double)(x / 3.0L)), take(copysignf(2, y));
    }
    take_vectors(floats, bytes);
    printf("%lx\n", digest);
    return 0;
}
