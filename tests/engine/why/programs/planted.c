/* One planted fault for each name, at the line that is marked with it. `planted NAME` sets up its
 * data and then calls the function of that name, which runs until the recording stops it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noipa))
#define USE(value) __asm__ volatile("" : "+r"(value))

enum { ROUNDS = 1 << 20, LINES = 1 << 16, WORDS_A_LINE = 8 };
static uint64_t memory[LINES][WORDS_A_LINE] __attribute__((aligned(64)));
static uint8_t coins[1 << 14];

static uint64_t draw(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 33;
}

KEPT uint64_t chase(void)
{
    uint64_t at = 0;
    for (int i = 0; i < ROUNDS; i++) {
        at = memory[at][0]; /* chase */
    }
    return at;
}

KEPT uint64_t branch(void)
{
    uint64_t heads = 0;
    for (unsigned i = 0; i < ROUNDS; i++) {
        if (coins[i % sizeof coins]) { /* branch */
            heads += i;
            USE(heads);
        }
    }
    return heads;
}

KEPT uint64_t denormal(void)
{
    static volatile float tiny = 1e-39f, product;
    for (int i = 0; i < ROUNDS; i++) {
        product = tiny * 0.999f; /* denormal */
    }
    return product > 1;
}

KEPT uint64_t serializing(void)
{
    static uint64_t counter;
    for (int i = 0; i < ROUNDS; i++) {
        __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST); /* serializing */
    }
    return counter;
}

KEPT uint64_t alias(void)
{
    for (uint64_t i = 0; i < ROUNDS; i++) {
        *(volatile uint64_t *)memory[i % 32 * 64] = i; /* alias */
    }
    return 0;
}

KEPT uint64_t split(void)
{
    typedef uint64_t unaligned __attribute__((aligned(1), may_alias));
    char *page = (char *)memory + (-(uintptr_t)memory & 4095);
    for (uint64_t i = 0; i < ROUNDS; i++) {
        *(volatile unaligned *)(page + 4092) = i; /* split */
    }
    return 0;
}

KEPT uint64_t divide(void)
{
    uint64_t value = UINT64_MAX;
    for (uint64_t i = 3; i < ROUNDS; i++) {
        value /= i; /* divide */
        value |= UINT64_C(1) << 63;
    }
    return value;
}

KEPT uint64_t mshr(void)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < ROUNDS; i++) {
        uint64_t line = i * i * 40503 % LINES ^ i % LINES;
        USE(line);
        sum += memory[line][0]; /* mshr */
    }
    return sum;
}

KEPT uint64_t scatter(void)
{
    for (uint64_t i = 0; i < ROUNDS; i++) {
        uint64_t line = i * i * 40503 % LINES ^ i % LINES;
        USE(line);
        memory[line][1] = i; /* scatter */
    }
    return memory[0][1];
}

static volatile union {
    uint8_t byte;
    uint64_t word;
} cell;

KEPT uint64_t forwarding(void)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < ROUNDS; i++) {
        cell.byte = (uint8_t)sum;
        sum += cell.word; /* forwarding */
    }
    return sum;
}

KEPT uint64_t forwarded(void)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < ROUNDS; i++) {
        cell.word = sum;
        sum += cell.byte;
    }
    return sum;
}

KEPT uint64_t strings(void)
{
    for (unsigned i = 0; i < ROUNDS; i++) {
#ifdef __x86_64__
        void *to = coins;
        size_t size = 512;
        __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
#endif
        USE(i);
    }
    return 0;
}

/* Which line is read depends on a coin, so a wrong path asks for lines that are never used.
 * The coin waits for the line before, which gives those requests the time to take MSHRs. */
KEPT uint64_t squander(void)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < ROUNDS; i++) {
        if (coins[(i + sum) % sizeof coins]) sum += memory[draw() % LINES][0];
        USE(sum);
    }
    return sum;
}

/* After a coin is mispredicted, the wrong path returns from these calls or makes more of them. */
KEPT uint64_t descend(unsigned depth, unsigned coin)
{
    uint64_t value = coin;
    if (depth || coins[coin % sizeof coins]) value = descend(depth ? depth - 1 : 0, coin + !depth);
    USE(value);
    return value;
} /* return_stack */

KEPT uint64_t return_stack(void)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < ROUNDS; i++) {
        sum += descend(2, i * 7);
        USE(sum);
    }
    return sum;
}

KEPT uint64_t icache(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        __asm__ volatile(".rept 2048\n jmp 1f\n .skip 59\n 1:\n .endr"); /* icache */
    }
    return 0;
}

KEPT uint64_t clean(void)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < ROUNDS; i++) {
        sum += coins[i % 256] ^ i;
        USE(sum);
    }
    return sum;
}

KEPT uint64_t chain(void)
{
    float sum = 1;
    for (unsigned i = 0; i < ROUNDS; i++) {
        sum = sum * 0.75f + 3; /* chain */
    }
    return (uint64_t)sum;
}

/* Six chains, each slack enough, through the one port that multiplies. */
KEPT uint64_t port(void)
{
    uint64_t a = 3, b = 5, c = 7, d = 9, e = 11, f = 13;
    for (unsigned i = 0; i < ROUNDS; i++) {
        a *= a, b *= b, c *= c, d *= d, e *= e, f *= f; /* port */
        USE(a);
    }
    return a ^ b ^ c ^ d ^ e ^ f;
}

KEPT static void nothing(void)
{
}

static void (*volatile callee)(void) = nothing;

KEPT uint64_t taken_branches(void)
{
    for (unsigned i = 0; i < ROUNDS; i++) {
        callee(), callee(); /* taken_branches */
    }
    return 0;
}

KEPT static void nothing_else(void)
{
    __asm__ volatile("nop");
}

/* The targets take turns, so they are predicted right, but only after a bubble. */
KEPT uint64_t bubbles(void)
{
    static void (*volatile const callees[])(void) = {nothing, nothing_else};
    for (unsigned i = 0; i < ROUNDS; i++) callees[i % 2]();
    return 0;
}

/* A core that renames memory passes the count on sooner than a hit would. */
KEPT uint64_t renamed(void)
{
    volatile uint64_t count = 0;
    for (unsigned i = 0; i < ROUNDS; i++) count = count + i;
    return count;
}

KEPT uint64_t width(void)
{
    for (unsigned i = 0; i < ROUNDS; i++) {
        __asm__ volatile(".rept 100\n nop\n .endr"); /* width */
    }
    return 0;
}

/* Independent misses at two lines, and a rare branch on what they read. While that waits for its
 * line, its wrong path fills the window. */
KEPT uint64_t scan(void)
{
    uint64_t found = 0;
    for (uint64_t i = 0; i < ROUNDS; i++) {
        uint64_t line = i * i * 40503 % LINES ^ i % LINES;
        USE(line);
        uint64_t value = memory[line][0]; /* scan */
        USE(value);
        value += memory[line ^ LINES / 2][0];
        if (value % 32 == 0) {
            found += i;
            USE(found);
        }
    }
    return found;
}

/* Sattolo's shuffle, which makes one cycle of all the lines. */
static void link_lines(void)
{
    for (uint64_t i = 0; i < LINES; i++) memory[i][0] = i;
    for (uint64_t i = LINES - 1; i > 0; i--) {
        uint64_t other = draw() % i, next = memory[i][0];
        memory[i][0] = memory[other][0];
        memory[other][0] = next;
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        uint64_t (*run)(void);
    } faults[] = {{"chase", chase},
                  {"branch", branch},
                  {"divide", divide},
                  {"denormal", denormal},
                  {"serializing", serializing},
                  {"alias", alias},
                  {"split", split},
                  {"mshr", mshr},
                  {"icache", icache},
                  {"return_stack", return_stack},
                  {"clean", clean},
                  {"squander", squander},
                  {"scatter", scatter},
                  {"strings", strings},
                  {"forwarding", forwarding},
                  {"forwarded", forwarded},
                  {"chain", chain},
                  {"port", port},
                  {"taken_branches", taken_branches},
                  {"width", width},
                  {"scan", scan},
                  {"bubbles", bubbles},
                  {"renamed", renamed}};
    link_lines();
    for (size_t i = 0; i < sizeof coins; i++) coins[i] = draw() & 1;
    for (size_t i = 0; count == 2 && i < sizeof faults / sizeof *faults; i++)
        if (strcmp(words[1], faults[i].name) == 0) return faults[i].run() == 1;
    return EXIT_FAILURE;
}
