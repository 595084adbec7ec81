/* Sixteen units of work, along known paths. `sink++` keeps a call from being a tail call. */
#include "spin.h"
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void helper(void)
{
    spin(3); /* FROM HELPER */
}

KEPT static void outer(void)
{
    helper();
    spin(1);
    sink++;
}

KEPT static void second_hop(int units)
{
    spin(units + 1);
}

KEPT static void first_hop(int units)
{
    second_hop(units + 1);
}

KEPT static void odd(int depth);

KEPT static void even(int depth)
{
    if (depth)
        odd(depth - 1);
    else
        spin(2);
    sink++;
}

KEPT static void odd(int depth)
{
    even(depth - 1);
    sink++;
}

static jmp_buf escape;

KEPT static void thrower(int depth)
{
    if (depth)
        thrower(depth - 1);
    else if (sink)
        longjmp(escape, 1);
    sink++;
}

KEPT static void catcher(void)
{
    if (!setjmp(escape)) thrower(5);
    spin(2);
    sink++;
}

KEPT static void handler(int number)
{
    spin(1);
    sink += (unsigned)number;
}

KEPT static void signalled(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    spin(1);
    sink++;
}

static ucontext_t own, other;

KEPT static void coroutine(void)
{
    swapcontext(&other, &own);
    spin(1);
    sink++;
}

KEPT static void switcher(void)
{
    static char stack[1 << 16];
    getcontext(&other);
    other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    other.uc_link = &own;
    makecontext(&other, coroutine, 0);
    swapcontext(&own, &other);
    spin(1);
    swapcontext(&own, &other);
    sink++;
}

int main(void)
{
    first_hop(2);
    outer();
    even(100);
    catcher();
    signalled();
    switcher();
    _exit(0);
}
