#include "tests/support/test.h"
#include "base/hash.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A test that runs a guest itself must find this build's longpole-guest. */
__attribute__((constructor)) static void put_the_build_on_the_path(void)
{
    const char *others = getenv("PATH");
    char *path;
    if (asprintf(&path, LP_BUILD_DIR ":%s", others ? others : "/usr/bin:/bin") < 0) abort();
    setenv("PATH", path, 1);
    free(path);
}

void lp_assert_ok(lp_status status, const lp_error *err, const char *file, int line)
{
    if (status == LP_OK) return;
    print_error("unexpected error: %s\n", err->message);
    _fail(file, line);
}

void lp_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part)) return;
    print_error("\"%s\" is not in:\n%s\n", part, text ? text : "(null)");
    _fail(file, line);
}

void lp_assert_near(double actual, double expected, double share, const char *file, int line)
{
    if (fabs(actual - expected) <= fabs(expected) * share) return;
    print_error("%.6g is not within %g%% of %.6g\n", actual, share * 100, expected);
    _fail(file, line);
}

uint64_t lp_test_random(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15;
    return lp_mix(*state);
}
