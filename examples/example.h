/* What the examples share: their arguments, and random numbers that are the same everywhere. */
#ifndef LP_EXAMPLES_EXAMPLE_H
#define LP_EXAMPLES_EXAMPLE_H
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps a function whole, so that reports can name it. */
#define NOINLINE __attribute__((noinline))

typedef struct {
    uint64_t size;
    bool fixed; /* The word `fixed` was given: run the version without the bottleneck. */
} arguments;

static inline arguments read_arguments(int argc, char **argv, const char *usage, uint64_t size,
                                       uint64_t largest)
{
    arguments given = {size, false};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "fixed") == 0 && strstr(usage, "[fixed]")) {
            given.fixed = true;
            continue;
        }
        char *end;
        given.size = strtoull(argv[i], &end, 10);
        if (*end || given.size < 1 || given.size > largest) {
            fprintf(stderr, "usage: %s\nThe number is from 1 to %" PRIu64 ".\n", usage, largest);
            exit(2);
        }
    }
    return given;
}

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

/* Knuth's linear congruential generator. Its upper half is the random one. */
static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 32);
}

static inline int print_checksum(uint64_t checksum)
{
    printf("checksum %016" PRIx64 "\n", checksum);
    return 0;
}
#endif
