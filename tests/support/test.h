/* tests/support/test.h: cmocka, and the assertions that every test shares. */
#ifndef LP_TESTS_SUPPORT_TEST_H
#define LP_TESTS_SUPPORT_TEST_H
#include "base/error.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define LP_UNUSED_STATE void **state __attribute__((unused))

/* Fails with the error's message unless the status is LP_OK. */
#define assert_ok(status, err) lp_assert_ok((status), (err), __FILE__, __LINE__)
#define assert_contains(text, part) lp_assert_contains((text), (part), __FILE__, __LINE__)
/* `share` is relative to `expected`: 0.01 allows 1%. */
#define assert_near(actual, expected, share) \
    lp_assert_near((double)(actual), (double)(expected), (share), __FILE__, __LINE__)

void lp_assert_ok(lp_status status, const lp_error *err, const char *file, int line);
void lp_assert_contains(const char *text, const char *part, const char *file, int line);
void lp_assert_near(double actual, double expected, double share, const char *file, int line);

/* The next number of a seeded sequence (SplitMix64). */
uint64_t lp_test_random(uint64_t *state);
#endif
