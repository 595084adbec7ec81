/* The linker puts these in the place of the real functions, so that no input can load a plug-in or
 * start a program, and Ctrl-C stays the fuzzer's. */
#include "base/error.h"
#include <errno.h>
#include <stdatomic.h>

lp_status refuse_plugin(const char *path, void *instance,
                        lp_error *err) __asm__("__wrap_lp_library_open");
int refuse_program(void) __asm__("__wrap_posix_spawnp");
const atomic_int *leave_interrupt(void) __asm__("__wrap_lp_catch_interrupt");

lp_status refuse_plugin(const char *path, void *instance, lp_error *err)
{
    (void)instance;
    return lp_fail(err, LP_UNSUPPORTED, "a fuzz target does not load %s", path);
}

int refuse_program(void)
{
    return EPERM;
}

const atomic_int *leave_interrupt(void)
{
    static atomic_int never;
    return &never;
}
