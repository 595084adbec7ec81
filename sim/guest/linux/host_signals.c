/* Signals between the guest and other processes. Those that are sent to it are blocked, and wait in
 * a signalfd until the scheduler asks, so that each has its place in the log. */
#include "sim/guest/control.h"
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* The engine has the faults, and the guest gets the last two from the results of its calls. */
static sigset_t watched_signals(void)
{
    static const int others[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGPIPE, SIGXFSZ};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < LP_COUNT_OF(others); i++) sigdelset(&set, others[i]);
    return set;
}

static void hold(lp_linux *kernel, sigset_t signals)
{
    /* Linux has 64 signals, and the C library leaves the rest of a set undefined. */
    if (memcmp(&signals, &kernel->held_signals, sizeof(uint64_t)) == 0) return;
    kernel->held_signals = signals;
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
}

void lp_host_signals_hold(lp_linux *kernel)
{
    hold(kernel, watched_signals());
}

void lp_host_signals_follow(lp_linux *kernel)
{
    const uint64_t stopping =
        lp_signal_bit(SIGTSTP) | lp_signal_bit(SIGTTIN) | lp_signal_bit(SIGTTOU);
    uint64_t left = kernel->is_child ? ~lp_signal_bit(SIGCHLD) : stopping;
    sigset_t held = watched_signals();
    for (left &= ~lp_current_thread(kernel)->blocked; left; left &= left - 1)
        if (!kernel->task.actions[lp_lowest_signal(left)].handler)
            sigdelset(&held, lp_lowest_signal(left));
    if (!kernel->is_child && !kernel->is_shielded) sigdelset(&held, LP_SIGNAL_ABANDON);
    hold(kernel, held);
}

void lp_host_signals_watch(lp_linux *kernel)
{
    sigset_t watched = watched_signals();
    sigemptyset(&kernel->held_signals);
    lp_host_signals_follow(kernel);
    kernel->signal_fd = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Returns those that were ignored. */
static uint64_t reset_actions(void)
{
    uint64_t ignored = 0;
    sigset_t watched = watched_signals();
    for (int number = 1; number < LP_SIGNAL_COUNT; number++) {
        bool is_from_call = number == SIGPIPE || number == SIGXFSZ;
        if (!is_from_call && sigismember(&watched, number) != 1) continue;
        if (signal(number, is_from_call ? SIG_IGN : SIG_DFL) == SIG_IGN)
            ignored |= lp_signal_bit(number);
    }
    return ignored;
}

void lp_host_signals_reclaim(lp_linux *kernel)
{
    sigemptyset(&kernel->held_signals);
    lp_host_signals_follow(kernel);
    reset_actions();
}

/* A repeatable guest does the same in the background of a shell, but still heeds nohup. */
void lp_host_signals_inherit(lp_linux *kernel)
{
    uint64_t ignored = lp_log_is_replaying(&kernel->log) ? 0 : reset_actions();
    if (lp_is_repeatable(kernel)) ignored &= lp_signal_bit(SIGHUP);
    if (!kernel->log.is_version_2) LP_LOG_VALUE(&kernel->log, ignored);
    for (; ignored; ignored &= ignored - 1)
        kernel->task.actions[lp_lowest_signal(ignored)].handler = (uintptr_t)SIG_IGN;
}

bool lp_asks_to_stop(int signal_number)
{
    static const int signals[] = LP_STOP_SIGNALS;
    for (size_t i = 0; i < LP_COUNT_OF(signals); i++)
        if (signals[i] == signal_number) return true;
    return false;
}

/* A signal to the whole group comes twice, directly and by way of Longpole, in either order. */
static bool is_echo(lp_linux *kernel, int signal_number, int8_t way)
{
    bool matches = kernel->unmatched[signal_number] == -way;
    kernel->unmatched[signal_number] = matches ? 0 : way;
    return matches;
}

static siginfo_t info_in_guest(const lp_linux *kernel, const struct signalfd_siginfo *sent)
{
    siginfo_t info = {.si_signo = (int)sent->ssi_signo, .si_code = sent->ssi_code};
    info.si_pid = lp_pid_in_guest(kernel, (pid_t)sent->ssi_pid);
    info.si_uid = sent->ssi_uid;
    info.si_value.sival_ptr = lp_guest_pointer(sent->ssi_ptr);
    return info;
}

/* Keeps from the guest what is Longpole's business. True for a request to stop. */
static bool sort_out(lp_linux *kernel, siginfo_t *info)
{
    int number = info->si_signo;
    if (number == LP_SIGNAL_ABANDON) {
        info->si_signo = 0;
        return !kernel->runs_on || !lp_linux_must_run_on(kernel);
    }
    bool is_request =
        number == LP_SIGNAL_REQUEST && info->si_code == SI_QUEUE && info->si_pid == getppid();
    if (is_request) {
        number = info->si_value.sival_int;
        *info = (siginfo_t){.si_signo = lp_asks_to_stop(number) ? number : 0, .si_code = SI_USER};
        kernel->must_end |= number == SIGKILL;
    }
    if (!lp_asks_to_stop(number) || lp_is_relative(kernel, info->si_pid)) return kernel->must_end;
    /* The terminal's signal is sure to have reached Longpole too. */
    bool is_users = is_request || info->si_code == SI_KERNEL;
    if (is_users && !kernel->interrupter) kernel->interrupter = number;
    if (is_echo(kernel, number, is_request ? -1 : 1)) info->si_signo = 0;
    return is_users && !kernel->runs_on;
}

bool lp_host_signals_take(lp_linux *kernel, siginfo_t *info)
{
    bool stops = false;
    for (struct signalfd_siginfo sent;
         !info->si_signo && read(kernel->signal_fd, &sent, sizeof sent) > 0;) {
        *info = info_in_guest(kernel, &sent);
        if (info->si_signo == SIGCHLD && info->si_code > 0) {
            *info = (siginfo_t){0};
            lp_children_poll(kernel, info);
        } else if (!kernel->is_child) {
            stops |= sort_out(kernel, info);
        }
    }
    return stops;
}

void lp_host_signals_bequeath(const lp_linux *kernel)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    for (int number = 1; number < LP_SIGNAL_COUNT; number++) {
        if (lp_current_thread(kernel)->blocked & lp_signal_bit(number)) sigaddset(&blocked, number);
        if (kernel->task.actions[number].handler == (uintptr_t)SIG_IGN) signal(number, SIG_IGN);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}
