/* A stand-in for a simulator: `workload MODE SECONDS`. It measures by its own CPU time, so that its
 * shares hold on a loaded machine. SIGUSR1 makes it say "checkpoint" and end soon after. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Keeps a frame for the function: it is not inlined, and its calls are not made jumps. */
#define FRAME __attribute__((noinline, optimize("no-optimize-sibling-calls"))) static

enum { ROUNDS = 3, STEPS_BETWEEN_CLOCKS = 200000 };
static atomic_int lock;
static volatile unsigned long state = 1;
static double duration;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((always_inline)) static inline void churn(void)
{
    unsigned long value = state;
    for (int i = 0; i < STEPS_BETWEEN_CLOCKS; i++)
        value = value * 6364136223846793005UL + (value >> 29) + 1;
    state = value;
}

FRAME void work(double seconds)
{
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;) churn();
}

FRAME void fetch(double seconds)
{
    work(0.6 * seconds);
}
FRAME void execute(double seconds)
{
    work(0.3 * seconds);
}
FRAME void commit(double seconds)
{
    work(0.1 * seconds);
}

FRAME void simulate(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        fetch(duration / ROUNDS);
        execute(duration / ROUNDS);
        commit(duration / ROUNDS);
    }
}

/* A livelock: busy, with ever new state, and never done. */
FRAME void retry_request(void)
{
    while (lock) churn();
}

FRAME void acquire_lock(void)
{
    do {
        while (atomic_load_explicit(&lock, memory_order_relaxed)) {
        }
    } while (atomic_exchange(&lock, 1));
}

FRAME void *in_thread(void *unused)
{
    work(duration);
    return unused;
}

FRAME void in_child(void)
{
    work(duration);
}
FRAME void in_handler(int number)
{
    work(duration + 0 * number);
}

static void start_family(void)
{
    pthread_t thread;
    if (fork() == 0) {
        in_child();
        _exit(0);
    }
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    wait(NULL);
    signal(SIGUSR2, in_handler);
    raise(SIGUSR2);
}

static void unlock(int number)
{
    lock = 0 * number;
}

/* Stays stuck for SECONDS more, which gives a second alarm its chance. */
static void checkpoint(int number)
{
    (void)number;
    if (write(STDOUT_FILENO, "checkpoint\n", strlen("checkpoint\n")) > 0) alarm((unsigned)duration);
}

int main(int count, char **words)
{
    if (count != 3) return 2;
    duration = strtod(words[2], NULL);
    lock = 1;
    signal(SIGUSR1, checkpoint);
    signal(SIGALRM, unlock);
    if (strcmp(words[1], "split") == 0) simulate();
    if (strcmp(words[1], "family") == 0) start_family();
    if (strcmp(words[1], "spin") == 0) acquire_lock();
    if (strcmp(words[1], "livelock") == 0) {
        work(0.1);
        puts("stuck");
        fflush(stdout);
        retry_request();
    }
    return 0;
}
