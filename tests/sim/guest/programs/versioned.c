/* The program of the stored logs. It asks for what a version of the log may answer in its own way,
 * and its length and exit status depend on every answer. It needs no C library. */
#include <cpuid.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static unsigned long sum;

static void add(unsigned long value)
{
    sum = (sum ^ value) * 0x9e3779b97f4a7c15;
    sum ^= sum >> 29;
}

static long call(long number, long a, const void *b, const void *c, const void *d)
{
    register const void *fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    add(number);
    return number;
}

#define N(number) ((const void *)(long)(number))

static void ask(void)
{
    static unsigned long words[18];
    unsigned a, b, c, d;
    for (unsigned leaf = 0; leaf < 16; leaf++) {
        if (leaf == 1 || leaf == 7) continue; /* These depend on the host. */
        __cpuid_count(leaf < 14 ? leaf : 0x80000006, 0, a, b, c, d);
        add(a + b + c + d);
    }
    __asm__ volatile("rdrand %0" : "=r"(words[0]) : : "cc");
    long pid = call(SYS_getpid, 0, 0, 0, 0);
    call(SYS_getppid, 0, 0, 0, 0);
    call(SYS_getpgrp, 0, 0, 0, 0);
    call(SYS_getrandom, (long)&words[1], N(8), 0, 0);
    call(SYS_clock_gettime, 0, &words[2], 0, 0);
    call(SYS_sched_setaffinity, 0, N(8), &(long){2}, 0);
    call(SYS_sched_getaffinity, 0, N(8), &words[4], 0);
    call(SYS_sched_get_priority_max, 1, 0, 0, 0);
    call(SYS_setrlimit, RLIMIT_NOFILE, (long[]){64, 64}, 0, 0);
    call(SYS_getrlimit, RLIMIT_NOFILE, &words[5], 0, 0);
    call(SYS_getrlimit, RLIMIT_STACK, &words[7], 0, 0);
    call(SYS_futex, (long)&words[9], N(FUTEX_UNLOCK_PI), 0, 0);
    call(SYS_madvise, (long)words & -4096, N(4096), N(23), 0);
    call(SYS_arch_prctl, 0x1004, &words[10], 0, 0);
    long blocked = 1L << 39;
    call(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, 0, N(8));
    for (int i = 0; i < 2; i++) call(SYS_kill, pid, N(40), 0, 0);
    for (int i = 0; i < 2; i++) call(SYS_rt_sigtimedwait, (long)&blocked, 0, (long[]){0, 1}, N(8));
    for (int i = 0; i < 18; i++) add(words[i]);
    call(SYS_getrusage, RUSAGE_SELF, words, 0, 0);
    add(words[4]);
}

__attribute__((used)) static void begin(const unsigned long *stack)
{
    for (stack += *stack + 2; *stack++;) continue;
    for (; *stack; stack += 2) add(*stack);
    for (int round = 0; round < 2; round++) {
        ask();
        for (volatile unsigned long i = 3000 + sum % 500; i; i--) continue;
        call(SYS_close, -1, 0, 0, 0);
    }
    call(SYS_exit, sum % 100, 0, 0, 0);
}

__asm__(".globl _start\n_start: mov %rsp, %rdi\ncall begin");
