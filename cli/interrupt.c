#include "cli/interrupt.h"
#include "base/alloc.h"
#include "base/file.h"
#include "cli/terminal.h"
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal handler can reach nothing but statics. */
static lp_cancel caught;

static void die_tidily(int number)
{
    lp_remove_temporary_folders();
    signal(number, SIG_DFL);
    raise(number);
}

/* While a program runs, the main thread blocks these and passes them on to it. */
static bool hand_to_main_thread(int number)
{
    return number != SIGPIPE && gettid() != getpid() && tgkill(getpid(), getpid(), number) == 0;
}

static void on_fatal_signal(int number)
{
    if (!hand_to_main_thread(number)) die_tidily(number);
}

void lp_tidy_on_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < LP_COUNT_OF(fatal); i++)
        if (signal(fatal[i], on_fatal_signal) == SIG_IGN) signal(fatal[i], SIG_IGN);
}

static void on_signal(int number)
{
    if (!hand_to_main_thread(number) && lp_cancel_request(&caught, number) > 1) die_tidily(number);
}

lp_cancel *lp_caught_signals(void)
{
    return &caught;
}

/* If another thread has read a program to its end, the main one still has these blocked. */
static void unblock_after_program(void)
{
    static const int requests[] = {SIGHUP, SIGINT, SIGTERM};
    siginfo_t child;
    if (gettid() != getpid() || waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0) return;
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LP_COUNT_OF(requests); i++) sigaddset(&set, requests[i]);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

const atomic_int *lp_catch_interrupt(void)
{
    static atomic_flag is_caught = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_caught)) {
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        sigaction(SIGINT, &action, NULL);
        sigaction(SIGTERM, &action, NULL);
    }
    unblock_after_program();
    return &caught.signal_number;
}

void lp_tell_of_running_on(const char *cause, bool is_long)
{
    if (isatty(STDERR_FILENO) == is_long) return;
    lp_note("the program runs on to its end, unmeasured, since %s; Ctrl-C or --stop ends it",
            cause);
}
