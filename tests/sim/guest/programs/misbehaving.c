/* Does the one bad thing that its argument names. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;

static __attribute__((noinline)) void take_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(second);
    puts("not reached");
}

static void *contrary(void *unused)
{
    take_both(&right, &left);
    return unused;
}

static void deadlock(void)
{
    pthread_t thread;
    pthread_barrier_init(&both_hold, NULL, 2);
    pthread_create(&thread, NULL, contrary, NULL);
    take_both(&left, &right);
}

static __attribute__((noinline)) void use_avx512(void)
{
    __asm__ volatile("vpaddd %zmm0, %zmm1, %zmm2");
}

static __attribute__((noinline)) void crash(void)
{
    static int *volatile nowhere = (int *)0x1234;
    *nowhere = 1;
}

static void share_a_semaphore(void)
{
    sem_t *posted =
        mmap(NULL, sizeof *posted, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(posted, 1, 0);
    if (fork() == 0) _exit(sem_post(posted));
    sem_wait(posted);
}

int main(int argc, char **argv)
{
    const char *what = argv[argc - 1];
    if (!strcmp(what, "deadlock")) deadlock();
    if (!strcmp(what, "avx512")) use_avx512();
    if (!strcmp(what, "crash")) crash();
    if (!strcmp(what, "ptrace")) syscall(SYS_ptrace, 0, 0, 0, 0);
    if (!strcmp(what, "share")) share_a_semaphore();
    if (!strcmp(what, "high"))
        mmap((void *)0x600000000000, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0);
    puts("ready");
    fflush(stdout);
    if (!strcmp(what, "spin"))
        for (;;) __asm__ volatile("pause");
    if (!strcmp(what, "wait")) {
        FILE *never_written = fopen(argv[1], "r+");
        return fgetc(never_written);
    }
    return 0;
}
