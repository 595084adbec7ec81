/* tests/support/child.h: work that needs a process of its own, as a guest does. */
#ifndef LP_TESTS_SUPPORT_CHILD_H
#define LP_TESTS_SUPPORT_CHILD_H
#include "base/error.h"
#include <stddef.h>

/* Calls `work` in a forked child, where it must succeed, and brings back the bytes of `context`. */
void lp_test_in_child(lp_status (*work)(void *context, lp_error *err), void *context, size_t size);
#endif
