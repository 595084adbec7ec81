/* tests/fuzz/targets.h: a way into each of our parsers, for the fuzzer and for the test that
 * replays its findings. A target writes files in the current folder, so give it one of its own. */
#ifndef LP_TESTS_FUZZ_TARGETS_H
#define LP_TESTS_FUZZ_TARGETS_H
#include "tests/fuzz/layouts.h"

enum { LP_FUZZ_MAX_COMMANDS = 5 };

typedef struct {
    const char *name;
    void (*lay_out)(lp_fuzz_bytes input);
    lp_status (*read)(lp_error *err); /* May be NULL. */
    /* Longpole's own, run in this process until one fails. */
    const char *commands[LP_FUZZ_MAX_COMMANDS];
} lp_fuzz_target;

extern const lp_fuzz_target lp_fuzz_targets[]; /* Ends with a NULL name. */

/* Any status is a right answer. A crash, a leak, a hang and a failure with no message are not. */
lp_status lp_fuzz_run(const lp_fuzz_target *target, lp_fuzz_bytes input, size_t command_limit,
                      lp_error *err);
#endif
