/* Functions whose lengths in instructions are known. */
#include <longpole/region.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

/* spin(n) runs 2n + 1 instructions. twice(n) runs 4n + 6, with a call and then a tail call. */
void spin(long n), twice(long n), leave_early(long n);
__asm__(".macro function name\n .globl \\name\n .type \\name, @function\n \\name:\n .endm\n"
        ".text\n"
        "function spin\n dec %rdi\n jnz spin\n ret\n .size spin, . - spin\n"
        "function twice\n push %rdi\n call spin\n pop %rdi\n jmp spin\n .size twice, . - twice\n");

static volatile long counter;
static jmp_buf escape;

static inline __attribute__((always_inline)) void inlined(void)
{
    spin(300);
    counter++;
}

__attribute__((noinline)) void leave_early(long n)
{
    spin(n);
    longjmp(escape, 1);
}

static __attribute__((noinline)) void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    spin(400000);
    return unused;
}

int main(void)
{
    for (volatile int i = 0; i < 3; i++) {
        twice(100);
        inlined();
        LONGPOLE_BEGIN();
        __asm__ volatile(".rept 9\n nop\n .endr");
        LONGPOLE_END();
    }
    if (!setjmp(escape)) leave_early(5000);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    puts("done");
    return 0;
}
