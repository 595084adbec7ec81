/* The C library locks its allocator across a fork. GCC's AddressSanitizer does not, so a child
 * could wait for ever on a lock that another thread of its parent held. That build gets a lock of
 * ours around the allocator. */
#include "sim/guest/safe_fork.h"
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <stdbool.h>
#include <stdlib.h>

static pthread_rwlock_t allocator = PTHREAD_RWLOCK_INITIALIZER;

/* Locking fails, and is not needed, in the thread that is forking. */
#define GUARDED(name, parameters, arguments) \
    void *__interceptor_##name parameters; \
    __attribute__((visibility("default"), \
                   no_sanitize("address", "undefined"))) void *name parameters \
    { \
        bool locked = pthread_rwlock_rdlock(&allocator) == 0; \
        void *result = __interceptor_##name arguments; \
        if (locked) pthread_rwlock_unlock(&allocator); \
        return result; \
    }

GUARDED(malloc, (size_t size), (size))
GUARDED(calloc, (size_t count, size_t size), (count, size))
GUARDED(realloc, (void *bytes, size_t size), (bytes, size))
GUARDED(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

void __interceptor_free(void *bytes);
__attribute__((visibility("default"), no_sanitize("address", "undefined"))) void free(void *bytes)
{
    bool locked = pthread_rwlock_rdlock(&allocator) == 0;
    __interceptor_free(bytes);
    if (locked) pthread_rwlock_unlock(&allocator);
}

/* LeakSanitizer overlooks what the dynamic loader allocates, but knows it by malloc's caller, which
 * is the guard. With the guard's frame pointer it sees one caller further. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:ld-linux";
}

__attribute__((visibility("default"))) const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}

pid_t lp_safe_fork(void)
{
    pthread_rwlock_wrlock(&allocator);
    pid_t pid = fork();
    if (pid == 0)
        pthread_rwlock_init(&allocator, NULL);
    else
        pthread_rwlock_unlock(&allocator);
    return pid;
}
#else
pid_t lp_safe_fork(void)
{
    return fork();
}
#endif
