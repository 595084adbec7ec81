/* tests/engine/why/planted.h: recordings of programs/planted.c. */
#ifndef LP_TESTS_ENGINE_WHY_PLANTED_H
#define LP_TESTS_ENGINE_WHY_PLANTED_H
#include "tests/support/process.h"

/* The program has just written its 4 MiB of data, and a region starts warm. */
#define SMALL_CACHES "--set", "l2.size=256KiB", "--set", "llc.size=384KiB"
#define USUAL "core.kind=ooo"
#define IN_ORDER "core.kind=inorder"

int build_program(void **state); /* A group's set-up. */
const char *planted_program(void);
/* Each name is recorded once. `setting` changes the machine. */
const char *record(const char *name, const char *setting);
/* The line of a source that has this word as a comment. */
int line_with_mark(const char *text, const char *word);
int marked_line(const char *name); /* In planted.c. */
#endif
