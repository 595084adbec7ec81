/* Uses what an emulated guest does differently from a native one, and prints what it finds. */
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, THREADS = 3, TURNS = 200, READ_WRITE = PROT_READ | PROT_WRITE };

static atomic_long counted;
static _Thread_local long own;

static void *count(void *step)
{
    for (int i = 0; i < TURNS; i++) {
        long seen = counted;
        while (!atomic_compare_exchange_weak(&counted, &seen, seen + (long)step)) continue;
        own += (long)step;
        if (i % 50 == 0) sched_yield();
    }
    return (void *)own;
}

static void threads(void)
{
    pthread_t workers[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&workers[i], NULL, count, (void *)(i + 1));
    for (int i = 0; i < THREADS; i++) {
        void *sum;
        pthread_join(workers[i], &sum);
        printf("thread %ld\n", (long)sum);
    }
    printf("counted %ld\n", (long)counted);
}

static char *guarded;

static void unguard(int signal_number, siginfo_t *info, void *context)
{
    printf("signal %d at %td\n", signal_number, (char *)info->si_addr - guarded);
    fesetround(FE_DOWNWARD);
    mprotect(guarded, PAGE, READ_WRITE);
}

static void faults(void)
{
    guarded = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unguard, .sa_flags = SA_SIGINFO}, NULL);
    volatile double three = 3;
    fesetround(FE_UPWARD);
    ((volatile char *)guarded)[24] = 7;
    printf("stored %d, a third is %a\n", guarded[24], 1 / three);
    fesetround(FE_TONEAREST);
}

static void processes(void)
{
    int *shared = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), status;
    static volatile int copied = 1;
    if (fork() == 0) {
        *shared = copied + 4;
        copied = 9;
        _exit(3);
    }
    wait(&status);
    printf("child %d, shared %d, copied %d\n", WEXITSTATUS(status), *shared, copied);
}

static void mappings(void)
{
    char *bytes = mmap(NULL, 3 * PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(bytes, 5, 3 * PAGE);
    char *moved = mremap(bytes, 2 * PAGE, 64 * PAGE, MREMAP_MAYMOVE);
    madvise(moved, PAGE, MADV_DONTNEED);
    printf("discarded %d, moved %d, new %d\n", moved[0], moved[PAGE], moved[2 * PAGE]);
}

static void generated_code(void)
{
    uint32_t *code = mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (uint32_t value = 1; value <= 3; value++) {
#ifdef __riscv
        const uint32_t returning[] = {0x00000513 | value << 20, 0x00008067};
#else
        const uint32_t returning[] = {0x52800000 | value << 5, 0xd65f03c0};
#endif
        memcpy(code, returning, sizeof returning);
        __builtin___clear_cache((char *)code, (char *)code + sizeof returning);
        printf("generated %d\n", ((int (*)(void))code)());
    }
}

static void structures(const char *self)
{
    struct stat status;
    stat(self, &status);
    printf("size %ld, mode %o, as a folder %d\n", status.st_size, status.st_mode,
           open(self, O_RDONLY | O_DIRECTORY));
    int ends[2], set = epoll_create1(0);
    struct epoll_event event = {EPOLLOUT, {.u64 = 0x1122334455667788}}, found = {0};
    if (pipe(ends) == 0) epoll_ctl(set, EPOLL_CTL_ADD, ends[1], &event);
    epoll_wait(set, &found, 1, 0);
    printf("event %x for %lx\n", found.events, found.data.u64);
}

static void libraries(void)
{
    double (*cube_root)(double) = dlsym(dlopen("libm.so.6", RTLD_NOW), "cbrt");
    printf("root %.17g\n", cube_root(10));
}

int main(int argc, char **argv)
{
    threads();
    faults();
    processes();
    mappings();
    generated_code();
    structures(argv[0]);
    libraries();
    return 42;
}
