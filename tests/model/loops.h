/* tests/model/loops.h: x86-64 loops whose cycles follow from arithmetic, run as real programs. */
#ifndef LP_TESTS_MODEL_LOOPS_H
#define LP_TESTS_MODEL_LOOPS_H
#include "base/alloc.h"

typedef struct {
    const char *machine;
    const char *body; /* In Intel's syntax, with rsi at a buffer. rdi counts the loop. */
    double cycles;    /* Of an iteration. */
    /* Each may be NULL: a setting, code before the loop, and a cause that the path must name. */
    const char *setting, *before, *cause;
} lp_timed_loop;

/* Holds both the graph and the simulator to each loop's cycles. Skips unless the host can run them.
 */
void lp_assert_loops(const lp_timed_loop *loops, size_t count);

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define ASSERT_LOOPS(...) \
    const lp_timed_loop loops[] = {__VA_ARGS__}; \
    lp_assert_loops(loops, LP_COUNT_OF(loops))
#endif
