/* Everyday loops over data that fits in L1. Each compiles to one basic block, as llvm-mca needs.
 *   loops NAME ELEMENTS */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 2048, SPARE = 80, CALLS = 16, TABLE = 256 };

_Alignas(64) uint8_t bytes[MOST + SPARE], other_bytes[MOST + SPARE];
_Alignas(64) int16_t shorts[MOST + SPARE];
_Alignas(64) uint32_t ints[MOST + SPARE], other_ints[MOST + SPARE], table[TABLE];
_Alignas(64) uint64_t longs[MOST + SPARE];
_Alignas(64) float floats[MOST + SPARE], other_floats[MOST + SPARE];
_Alignas(64) double doubles[MOST + SPARE], other_doubles[MOST + SPARE];
static uint8_t transitions[16][TABLE];
static struct node {
    struct node *next;
    uint64_t value;
} nodes[TABLE];

/* X(name, how it is optimized, its state's type and first value, the loop's body) */
/* clang-format off */
#define LOOPS(X) \
    X(sum,            SCALAR, uint64_t s = seed, s += longs[i]) \
    X(fnv_hash,       SCALAR, uint64_t s = seed, s = (s ^ bytes[i]) * 0x100000001b3) \
    X(djb_hash,       SCALAR, uint32_t s = seed, s = s * 33 + bytes[i]) \
    X(murmur_mix,     SCALAR, uint32_t s = seed, s = rotate(s ^ rotate(ints[i] * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64) \
    X(crc_table,      SCALAR, uint32_t s = seed, s = table[(s ^ bytes[i]) & 0xff] ^ s >> 8) \
    X(xorshift,       SCALAR, uint64_t s = seed | 1, s ^= s << 13; s ^= s >> 7; s ^= s << 17) \
    X(congruential,   SCALAR, uint64_t s = seed, s = s * 6364136223846793005 + 1; other_ints[i] = s >> 32) \
    X(wide_multiply,  SCALAR, uint64_t s = seed, unsigned __int128 p = (unsigned __int128)s * longs[i]; s = (uint64_t)p ^ (uint64_t)(p >> 64) ^ i) \
    X(bit_count,      SCALAR, uint64_t s = seed, s += __builtin_popcountll(longs[i])) \
    X(bit_length,     SCALAR, uint64_t s = seed, s += 64 - __builtin_clzll(longs[i] | 1)) \
    X(byte_swap,      SCALAR, uint64_t s = seed, other_ints[i] = __builtin_bswap32(ints[i])) \
    X(maximum,        SCALAR, uint32_t s = seed, s = ints[i] > s ? ints[i] : s) \
    X(count_below,    SCALAR, uint64_t s = seed, s += bytes[i] < 100) \
    X(filter,         SCALAR, uint64_t s = 0, other_ints[s] = ints[i]; s += ints[i] & 1) \
    X(prefix_sum,     SCALAR, uint32_t s = seed, other_ints[i] = s += ints[i]) \
    X(translate,      SCALAR, uint64_t s = seed, other_bytes[i] = table[bytes[i]]) \
    X(histogram,      SCALAR, uint64_t s = seed, other_ints[bytes[i]]++) \
    X(state_machine,  SCALAR, uint64_t s = seed & 15, s = transitions[s][bytes[i]]) \
    X(list_walk,      SCALAR, struct node *s = &nodes[seed % TABLE], s = s->next) \
    X(divide,         SCALAR, uint32_t s = seed, s += ints[i] / (bytes[i] | 1U)) \
    X(modulo_chain,   SCALAR, uint32_t s = seed, s = (s * 31 + bytes[i]) % 65521) \
    X(zigzag,         SCALAR, uint64_t s = seed, int32_t d = ints[i + 1] - ints[i]; other_ints[i] = (uint32_t)d << 1 ^ d >> 31) \
    X(dot_product,    SCALAR, double s = seed & 1, s += doubles[i] * other_doubles[i]) \
    X(horner,         SCALAR, double s = seed & 1, s = s * 0.5 + doubles[i]) \
    X(float_sum,      SCALAR, float s = seed & 1, s += floats[i]) \
    X(newton_step,    SCALAR, double s = 1 + (seed & 1), s = 0.5 * (s + doubles[i] / s)) \
    X(root_sum,       SCALAR, double s = seed & 1, s += sqrt(doubles[i])) \
    X(to_integer,     SCALAR, uint64_t s = seed, s += (int64_t)(doubles[i] * 100)) \
    X(to_double,      SCALAR, uint64_t s = seed, other_doubles[i] = (int32_t)ints[i] * 0.25) \
    X(scalar_stencil, SCALAR, uint64_t s = seed, other_doubles[i] = (doubles[i] + doubles[i + 2]) * 0.25 + doubles[i + 1] * 0.5) \
    X(saxpy,          VECTOR, uint64_t s = seed, other_floats[i] += 0.001f * floats[i]) \
    X(stencil,        VECTOR, uint64_t s = seed, other_floats[i] = (floats[i] + floats[i + 1] + floats[i + 2]) * 0.33f) \
    X(polynomial,     VECTOR, uint64_t s = seed, double x = doubles[i]; other_doubles[i] = (((x * 0.1 + 0.2) * x + 0.3) * x + 0.4) * x + 0.5) \
    X(reciprocal,     VECTOR, uint64_t s = seed, other_doubles[i] = 1 / doubles[i]) \
    X(vector_sum,     VECTOR, uint64_t s = seed, s += longs[i]) \
    X(vector_hash,    VECTOR, uint64_t s = seed, uint32_t h = ints[i] * 0x9e3779b1; other_ints[i] = (h ^ h >> 15) * 0x85ebca6b) \
    X(clamp,          VECTOR, uint64_t s = seed, int32_t v = ints[i]; other_ints[i] = v < -9999 ? -9999 : v > 9999 ? 9999 : v) \
    X(widen,          VECTOR, uint64_t s = seed, other_floats[i] = shorts[i] * (1.0f / 32768)) \
    X(brighten,       VECTOR, uint64_t s = seed, other_bytes[i] = (bytes[i] * 200 + 3000) >> 8) \
    X(narrow,         VECTOR, uint64_t s = seed, other_floats[i] = doubles[i])
/* clang-format on */

static inline uint32_t rotate(uint32_t value, unsigned bits)
{
    return value << bits | value >> (32 - bits);
}

#define SCALAR __attribute__((noipa, aligned(64)))
#define VECTOR \
    __attribute__((noipa, aligned(64), optimize("tree-vectorize", "vect-cost-model=dynamic")))
#define AS_FUNCTION(name, how, state, ...) \
    how static uint64_t loop_##name(size_t count, uint64_t seed) \
    { \
        state; \
        for (size_t i = 0; i < count; i++) { \
            __VA_ARGS__; \
        } \
        return (uint64_t)s; \
    }
LOOPS(AS_FUNCTION)

__attribute__((constructor)) static void fill(void)
{
    uint64_t state = 1;
    for (size_t i = 0; i < MOST + SPARE; i++) {
        longs[i] = state = state * 6364136223846793005 + 1442695040888963407;
        table[i % TABLE] = ints[i] = (uint32_t)(state >> 32);
        bytes[i] = (uint8_t)(state >> 56);
        shorts[i] = (int16_t)(state >> 48);
        other_doubles[i] = doubles[i] = other_floats[i] = floats[i] = 1 + (float)bytes[i] / 7;
        transitions[i / TABLE][i % TABLE] = bytes[i] % 8;
        nodes[i % TABLE].next = &nodes[(i * 5 + 1) % TABLE];
    }
}

int main(int argc, char **argv)
{
#define AS_ROW(name, ...) {#name, loop_##name},
    static const struct row {
        const char *name;
        uint64_t (*run)(size_t count, uint64_t seed);
    } rows[] = {LOOPS(AS_ROW){0}}, *row = rows;
    while (argc == 3 && row->name && strcmp(row->name, argv[1]) != 0) row++;
    size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (!row->name || !count || count > MOST) return 2;
    uint64_t seed = 1;
    for (int call = 0; call < CALLS; call++) seed = row->run(count, seed);
    return 0;
}
