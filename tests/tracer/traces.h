/* tests/tracer/traces.h: tracing into a file, compiling it and asking it questions. */
#ifndef LP_TESTS_TRACER_TRACES_H
#define LP_TESTS_TRACER_TRACES_H
#include "longpole/microtracer.h"
#include "tests/support/process.h"

/* Starts the default tracer on lp_test_path("run.mtrace"). A domain of NULL is our simulator's. */
void lp_test_trace(const char *domain, mtrace_options options);
/* Stops it, and returns the path of what `longpole compile` makes of it. */
const char *lp_test_compile_trace(void);
/* The rows as CSV without a heading, each ended by a semicolon. */
const char *lp_test_rows(const char *recording, const char *query);

#define assert_rows(recording, query, expected) \
    assert_string_equal(lp_test_rows((recording), (query)), (expected))
#endif
