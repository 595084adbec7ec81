/* Signals between the guest and other processes. Those that are sent to it are blocked, and wait in
 * a signalfd until the scheduler asks, so that each has its place in the log. */
#include "sim/guest/linux/calls.h"
#include <sys/signalfd.h>
#include <unistd.h>

/* Most signals would end Longpole's process, so a child sends one as the value of this one. */
#define CARRIER SIGRTMAX

/* The first process leaves to Longpole the signals that ask it to stop, but for Ctrl-C. */
static sigset_t watched_signals(bool is_child)
{
    static const int of_first[] = {SIGINT, SIGUSR1, SIGUSR2};
    static const int not_of_child[] = {SIGBUS,  SIGCHLD, SIGFPE,  SIGILL, SIGPIPE,
                                       SIGSEGV, SIGTSTP, SIGTTIN, SIGTTOU};
    sigset_t set;
    if (is_child) {
        sigfillset(&set);
        for (size_t i = 0; i < LP_COUNT_OF(not_of_child); i++) sigdelset(&set, not_of_child[i]);
    } else {
        sigemptyset(&set);
        for (size_t i = 0; i < LP_COUNT_OF(of_first); i++) sigaddset(&set, of_first[i]);
        sigaddset(&set, CARRIER);
    }
    return set;
}

sigset_t lp_host_signals_hold(void)
{
    sigset_t watched = watched_signals(true), before;
    pthread_sigmask(SIG_BLOCK, &watched, &before);
    return before;
}

void lp_host_signals_watch(lp_linux *kernel)
{
    sigset_t watched = watched_signals(kernel->forked_pid);
    pthread_sigmask(SIG_BLOCK, &watched, NULL);
    kernel->signal_fd = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

static pid_t pid_in_guest(const lp_linux *kernel, pid_t host_pid)
{
    for (size_t i = 0; i < kernel->children.count; i++)
        if (kernel->children.items[i].host_pid == host_pid) return kernel->children.items[i].pid;
    return host_pid == kernel->first_host_pid ? LP_GUEST_PID : host_pid;
}

bool lp_host_signals_take(const lp_linux *kernel, siginfo_t *info)
{
    struct signalfd_siginfo sent;
    while (read(kernel->signal_fd, &sent, sizeof sent) > 0) {
        bool is_carrier = !kernel->forked_pid && (int)sent.ssi_signo == CARRIER;
        if (!kernel->forked_pid && sent.ssi_signo == SIGINT) return true;
        int signal_number = is_carrier ? sent.ssi_int : (int)sent.ssi_signo;
        if (!lp_is_signal(signal_number)) continue;
        *info = (siginfo_t){.si_signo = signal_number, .si_code = SI_USER};
        info->si_pid = pid_in_guest(kernel, (pid_t)sent.ssi_pid);
        break;
    }
    return false;
}

int64_t lp_host_signals_send_to_first(const lp_linux *kernel, int signal_number)
{
    return lp_host_result(
        sigqueue(kernel->first_host_pid, CARRIER, (union sigval){.sival_int = signal_number}));
}

void lp_host_signals_follow(const lp_linux *kernel)
{
    sigset_t held = watched_signals(true);
    uint64_t blocked = lp_current_thread(kernel)->blocked;
    for (int number = 1; number < LP_SIGNAL_COUNT; number++)
        if (!kernel->task.actions[number].handler && !(blocked & lp_signal_bit(number)))
            sigdelset(&held, number);
    pthread_sigmask(SIG_SETMASK, &held, NULL);
}

void lp_host_signals_bequeath(const lp_linux *kernel)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    signal(SIGPIPE, SIG_DFL);
    for (int number = 1; number < LP_SIGNAL_COUNT; number++) {
        if (lp_current_thread(kernel)->blocked & lp_signal_bit(number)) sigaddset(&blocked, number);
        if (kernel->task.actions[number].handler == (uintptr_t)SIG_IGN) signal(number, SIG_IGN);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}
