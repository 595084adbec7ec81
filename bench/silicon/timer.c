/* Repeats another program's main(), which is compiled as subject_main().
 *   timer native REPETITIONS ARG...   prints the shortest time, in dependent adds
 *   timer marked REPETITIONS ARG...   runs them between Longpole's region markers
 * The subject's memory comes from an arena, so that no repetition pays for page faults. */
#include "longpole/region.h"
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

int subject_main(int argc, char **argv);
void *subject_calloc(size_t count, size_t size);
void subject_free(void *memory);

enum { HUGE_PAGE = 2 << 20, ARENA_BYTES = 64 << 20, LINE = 64, ADDS = 100, ADD_ROUNDS = 400 };

static char space[ARENA_BYTES + HUGE_PAGE], *arena;
static size_t used;

void *subject_calloc(size_t count, size_t size)
{
    char *memory = arena + used;
    used += (count * size + LINE - 1) / LINE * LINE;
    return used <= ARENA_BYTES ? memset(memory, 0, count * size) : NULL;
}

void subject_free(void *memory)
{
    (void)memory;
}

static void run_subject(int argc, char **argv)
{
    used = 0;
    if (subject_main(argc, argv) != 0) exit(1);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double add_seconds(void)
{
    double start = now();
    for (uint64_t round = 0, sum = 0; round < ADD_ROUNDS; round++)
        __asm__ volatile(".rept %c2\nadd %1, %0\n.endr" : "+r"(sum) : "r"(round), "i"(ADDS));
    return (now() - start) / (ADDS * ADD_ROUNDS);
}

static void time_natively(long repetitions, int argc, char **argv)
{
    double shortest = INFINITY, add = INFINITY;
    while (repetitions--) {
        double start = now();
        run_subject(argc, argv);
        shortest = fmin(shortest, now() - start);
        add = fmin(add, add_seconds());
    }
    printf("%.1f\n", shortest / add);
}

int main(int argc, char **argv)
{
    if (argc < 3) return 2;
    arena = space + -(uintptr_t)space % HUGE_PAGE;
    madvise(arena, ARENA_BYTES, MADV_HUGEPAGE);
    long repetitions = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "native") == 0) {
        time_natively(repetitions, argc - 2, argv + 2);
        return 0;
    }
    LONGPOLE_BEGIN();
    while (repetitions--) run_subject(argc - 2, argv + 2);
    LONGPOLE_END();
    return 0;
}
