/* Repeats another program's main(), which is compiled as subject_main().
 *   timer native SPEED ARG...         prints its cycles, and the speed of the nops beside it
 *   timer marked REPETITIONS ARG...   runs them, after two others, between Longpole's region
 * markers The subject's memory comes from an arena, so that no repetition pays for page faults. */
#include "engine/calibrate/timer.h"
#include "longpole/region.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int subject_main(int argc, char **argv);
void *subject_calloc(size_t count, size_t size);
void subject_free(void *memory);

enum { HUGE_PAGE = 2 << 20, ARENA_BYTES = 64 << 20, LINE = 64 };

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

typedef struct {
    int count;
    char **words;
} arguments;

static void run_subject(void *context)
{
    const arguments *given = context;
    used = 0;
    if (subject_main(given->count, given->words) != 0) exit(1);
}

int main(int argc, char **argv)
{
    enum { RUNS = 15 };
    if (argc < 3) return 2;
    arena = space + -(uintptr_t)space % HUGE_PAGE;
    madvise(arena, ARENA_BYTES, MADV_HUGEPAGE);
    arguments given = {argc - 2, argv + 2};
    run_subject(&given); /* It takes the page faults. */
    if (strcmp(argv[1], "native") == 0) {
        lp_timing timing =
            lp_timer_measure(&(lp_timer){strtod(argv[2], NULL)},
                             &(lp_timed_work){run_subject, run_subject, &given, RUNS, 0.15});
        printf("%.1f %.3f\n", timing.cycles, timing.gauge.speed);
        return 0;
    }
    run_subject(&given);
    LONGPOLE_BEGIN();
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) run_subject(&given);
    LONGPOLE_END();
    return 0;
}
