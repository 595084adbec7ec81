/* Takes each kind of signal, and prints what a correct kernel must have shown it. */
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

static sigjmp_buf escape;
static volatile int ticks, code;
static char *volatile page, *volatile touched;
static volatile double noise = 1;

static void tick(int number)
{
    noise = noise * 1.5 + number; /* Changes the vector registers. */
    ticks++;
}

static void leave(int number, siginfo_t *info, void *context)
{
    code = info->si_code;
    siglongjmp(escape, number);
}

static void allow_writing(int number, siginfo_t *info, void *context)
{
    touched = info->si_addr;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(number, &action, NULL);
}

static int overflow(volatile char *caller)
{
    volatile char frame[2048];
    frame[0] = *caller;
    return overflow(frame) + frame[1];
}

static void take_faults(void)
{
    page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, allow_writing);
    *(volatile char *)(page + 7) += 42;
    printf("retried at offset %d: %d\n", (int)(touched - page), page[7]);

    volatile int zero = 0;
    handle(SIGFPE, leave);
    if (!sigsetjmp(escape, 1)) printf("%d\n", (ticks + 7) / zero);
    printf("division: code %d\n", code);

    static char spare[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    handle(SIGSEGV, leave);
    if (!sigsetjmp(escape, 1)) printf("%d\n", overflow(spare));
    puts("the stack overflowed");
}

static void take_timer(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    double sum = 0;
    long turns = 0;
    for (; ticks < 3; turns++) sum += 0.5;
    printf("the sum survived: %d\n", sum == turns / 2.0);

    int ends[2];
    char byte;
    if (pipe(ends) == 0 && read(ends[0], &byte, 1) < 0) printf("read: EINTR %d\n", errno == EINTR);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void read_timer_file(void)
{
    unsigned long expiries = 0;
    for (int i = 0; i < 40; i++) {
        int fd = timerfd_create(CLOCK_MONOTONIC, 0);
        unsigned long count = 0;
        timerfd_settime(fd, 0, &(struct itimerspec){.it_value = {0, 100000}}, NULL);
        if (read(fd, &count, sizeof count) > 0) expiries += count;
        close(fd);
    }
    printf("expiries: %lu\n", expiries);
}

static void take_blocked(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    signal(SIGUSR1, tick);
    sigprocmask(SIG_BLOCK, &set, NULL);
    ticks = 0;
    raise(SIGUSR1);
    printf("blocked: %d\n", ticks);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    printf("unblocked: %d\n", ticks);
}

int main(void)
{
    take_timer();
    read_timer_file();
    take_blocked();
    take_faults();
    return 3;
}
