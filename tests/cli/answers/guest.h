/* tests/cli/answers/guest.h: a program whose loops take what arithmetic says. Each function runs
 * far longer than a test measures, and is chosen by its first letter as the program's argument.
 *   multiply: a chain of one multiply, beside a chain of two adds; 5 instructions an iteration
 *   load:     a chain of one load that hits, beside a load that nothing waits for; 4 instructions
 *   branch:   a random branch on line BRANCH_LINE */
#ifndef LP_TESTS_CLI_ANSWERS_GUEST_H
#define LP_TESTS_CLI_ANSWERS_GUEST_H
#include "tests/support/process.h"

enum { MULTIPLY_LENGTH = 5, LOAD_LENGTH = 4, BRANCH_LINE = 12 };

/* Built on first use. With any other argument, it exits at once with status 3. */
const char *guest_program(void);
/* 20,000 instructions of one function, after a warm-up, as a functional recording. */
const char *guest_recording(const char *function);
enum { RECORDED_INSTRUCTIONS = 20000 };

/* The sum of an object's values, or of one field of an array's objects. */
double sum_of(json_t *container, const char *field);
#endif
