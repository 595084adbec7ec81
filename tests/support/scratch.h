/* tests/support/scratch.h: files for tests. Each function fails the test if it cannot do its job.
 * Returned strings last until the test program exits, and are not to be freed. */
#ifndef LP_TESTS_SUPPORT_SCRATCH_H
#define LP_TESTS_SUPPORT_SCRATCH_H
#include "tests/support/test.h"
#include <stdbool.h>

/* A path in this test program's own folder, which is removed at exit. */
const char *lp_test_path(const char *name);
/* Makes a folder there. */
const char *lp_test_folder(const char *name);
/* Each writes lp_test_path(name), and returns it. */
const char *lp_test_write(const char *name, const char *text);
const char *lp_test_write_bytes(const char *name, const void *bytes, size_t size);
/* The whole file, with a NUL after it. `size` may be NULL. */
const char *lp_test_read(const char *path, size_t *size);
bool lp_test_exists(const char *path);
size_t lp_test_count_entries(const char *folder);

const char *lp_test_format(const char *format, ...) LP_PRINTF(1, 2);
/* Frees `memory` at exit, and returns it. */
void *lp_test_keep(void *memory);

/* A file of the reference data beside the source tree. Skips the test when it is absent. */
const char *lp_test_shared(const char *name);
#endif
