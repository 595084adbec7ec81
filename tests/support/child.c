#include "tests/support/child.h"
#include "tests/support/test.h"
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void lp_test_in_child(lp_status (*work)(void *context, lp_error *err), void *context, size_t size)
{
    struct {
        lp_status status;
        lp_error error;
        char context[];
    } *result = mmap(NULL, sizeof *result + size, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(result != MAP_FAILED);
    pid_t child = fork();
    if (child == 0) {
        result->status = work(context, &result->error);
        memcpy(result->context, context, size);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_ok(result->status, &result->error);
    memcpy(context, result->context, size);
    munmap(result, sizeof *result + size);
}
