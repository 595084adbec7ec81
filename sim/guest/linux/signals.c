/* The guest's signals. Its own never pass through the host, so each arrives at the same instruction
 * in every run. */
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_HANDLER, IGNORED_HANDLER };
enum { FIRST_REAL_TIME_SIGNAL = 32 };

static uint64_t blockable(uint64_t mask)
{
    return mask & ~(lp_signal_bit(SIGKILL) | lp_signal_bit(SIGSTOP));
}

static uint64_t stopping_signals(void)
{
    return lp_signal_bit(SIGSTOP) | lp_signal_bit(SIGTSTP) | lp_signal_bit(SIGTTIN) |
           lp_signal_bit(SIGTTOU);
}

bool lp_signal_is_ignored(const lp_linux *kernel, int signal_number)
{
    uint64_t harmless = lp_signal_bit(SIGCHLD) | lp_signal_bit(SIGCONT) | lp_signal_bit(SIGURG) |
                        lp_signal_bit(SIGWINCH) |
                        (kernel->log.is_version_2 ? stopping_signals() : 0);
    uint64_t handler = kernel->task.actions[signal_number].handler;
    return handler == IGNORED_HANDLER ||
           (handler == DEFAULT_HANDLER && harmless & lp_signal_bit(signal_number));
}

bool lp_signal_is_expected(const lp_linux *kernel)
{
    static const int usual[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < LP_COUNT_OF(usual); i++)
        if (kernel->task.actions[usual[i]].handler > IGNORED_HANDLER) return true;
    for (size_t i = 0; i < kernel->threads.count; i++) {
        const lp_thread *thread = &kernel->threads.items[i];
        if (thread->waiting &&
            strcmp(lp_linux_call_name(kernel, thread->call.number), "rt_sigtimedwait") == 0)
            return true;
    }
    return kernel->has_signal_files;
}

static uint32_t number_of(const lp_linux *kernel, const lp_thread *thread)
{
    return thread ? (uint32_t)(thread - kernel->threads.items) + 1 : 0;
}

void lp_signal_send(lp_linux *kernel, lp_thread *thread, siginfo_t info)
{
    uint64_t bit = lp_signal_bit(info.si_signo);
    const lp_thread *receiver = thread ? thread : &kernel->threads.items[kernel->task.leader];
    uint64_t *pending = thread ? &thread->pending : &kernel->task.pending;
    if (lp_signal_is_ignored(kernel, info.si_signo) && !(receiver->blocked & bit)) return;
    if (*pending & bit && !kernel->log.is_version_2) {
        if (info.si_signo >= FIRST_REAL_TIME_SIGNAL && info.si_code != SI_TIMER &&
            kernel->queued_signals.count < LP_MAX_QUEUED_SIGNALS)
            LP_PUSH(kernel->queued_signals, (lp_queued_signal){info, number_of(kernel, thread)});
        return;
    }
    kernel->task.pending_info[info.si_signo] = info;
    *pending |= bit;
}

/* As in Linux, the main thread runs the handler of a signal to the whole process if it can. Many a
 * program counts on that to end the main thread's wait. */
int lp_signal_next(const lp_linux *kernel, const lp_thread *thread)
{
    const lp_thread *leader = &kernel->threads.items[kernel->task.leader];
    uint64_t shared = kernel->task.pending;
    if (thread != leader && !leader->exited && !kernel->log.is_version_2)
        for (uint64_t left = shared & ~leader->blocked; left; left &= left - 1)
            if (kernel->task.actions[lp_lowest_signal(left)].handler != DEFAULT_HANDLER)
                shared &= ~lp_signal_bit(lp_lowest_signal(left));
    return lp_lowest_signal((thread->pending | shared) & ~thread->blocked);
}

siginfo_t lp_signal_take(lp_linux *kernel, lp_thread *thread, int signal_number)
{
    uint64_t bit = lp_signal_bit(signal_number);
    siginfo_t info = kernel->task.pending_info[signal_number];
    if (!(thread->pending & bit)) thread = NULL;
    lp_queued_signal *queued = kernel->queued_signals.items;
    for (size_t i = 0; i < kernel->queued_signals.count; i++) {
        if (queued[i].info.si_signo != signal_number ||
            queued[i].thread != number_of(kernel, thread))
            continue;
        kernel->task.pending_info[signal_number] = queued[i].info;
        memmove(queued + i, queued + i + 1, (--kernel->queued_signals.count - i) * sizeof *queued);
        return info;
    }
    *(thread ? &thread->pending : &kernel->task.pending) &= ~bit;
    return info;
}

static void discard_pending(lp_linux *kernel, int signal_number)
{
    for (size_t i = 0; i < kernel->threads.count; i++) {
        lp_thread *thread = &kernel->threads.items[i];
        while ((thread->pending | kernel->task.pending) & lp_signal_bit(signal_number))
            lp_signal_take(kernel, thread, signal_number);
    }
}

/* The process that hosts the guest really stops, so that its parent sees that. */
static void suspend(lp_linux *kernel, int signal_number)
{
    if (lp_log_is_replaying(&kernel->log)) return;
    lp_host_signals_follow(kernel);
    raise(signal_number);
}

static void die(lp_linux *kernel, siginfo_t info)
{
    for (size_t i = 0; i < kernel->threads.count; i++)
        lp_release_robust_futexes(kernel, &kernel->threads.items[i]);
    kernel->fate = LP_KILLED;
    kernel->end_info = info;
}

static bool is_on_signal_stack(const lp_linux *kernel, const lp_thread *thread)
{
    uint64_t stack = kernel->engine->get(kernel->engine, LP_ABI_STACK);
    return stack - thread->signal_stack.base < thread->signal_stack.size;
}

static void run_handler(lp_linux *kernel, lp_thread *thread, siginfo_t info)
{
    lp_signal_action *action = &kernel->task.actions[info.si_signo];
    lp_signal_frame frame = {
        .info = info,
        .handler = action->handler,
        .restorer = kernel->isa->restorer ? LP_RESTORER_ADDRESS : action->restorer,
        .saved_mask = thread->mask_is_temporary ? thread->blocked_after_call : thread->blocked};
    thread->mask_is_temporary = false;
    if (action->flags & SA_ONSTACK && !is_on_signal_stack(kernel, thread))
        frame.stack = thread->signal_stack.base + thread->signal_stack.size;
    if (!kernel->engine->enter_handler(kernel->engine, &frame)) {
        die(kernel, info.si_signo == SIGSEGV ? info : (siginfo_t){.si_signo = SIGSEGV});
        return;
    }
    thread->handlers_entered++;
    thread->blocked |= action->mask;
    if (!(action->flags & SA_NODEFER)) thread->blocked |= lp_signal_bit(info.si_signo);
    if (action->flags & SA_RESETHAND) action->handler = DEFAULT_HANDLER;
}

void lp_signal_deliver(lp_linux *kernel)
{
    lp_thread *thread = lp_current_thread(kernel);
    int signal_number;
    while (kernel->fate == LP_RUNNING && (signal_number = lp_signal_next(kernel, thread))) {
        siginfo_t info = lp_signal_take(kernel, thread, signal_number);
        if (lp_signal_is_ignored(kernel, signal_number)) continue;
        if (kernel->task.actions[signal_number].handler != DEFAULT_HANDLER)
            run_handler(kernel, thread, info);
        else if (stopping_signals() & lp_signal_bit(signal_number))
            suspend(kernel, signal_number);
        else
            die(kernel, info);
    }
    lp_signal_restore_mask(thread);
}

void lp_signal_fault(lp_linux *kernel, const lp_stop *stop)
{
    lp_thread *thread = lp_current_thread(kernel);
    siginfo_t info = {.si_signo = stop->signal, .si_code = stop->code};
    info.si_addr = lp_guest_pointer(stop->address);
    if (stop->signal == SIGBUS && stop->code == BUS_ADRERR)
        lp_note_bus_error(kernel, stop->address);
    if (kernel->task.actions[stop->signal].handler <= IGNORED_HANDLER ||
        thread->blocked & lp_signal_bit(stop->signal))
        die(kernel, info);
    else
        run_handler(kernel, thread, info);
}

int64_t lp_signal_mask_for_call(lp_linux *kernel, lp_thread *thread, uint64_t address)
{
    uint64_t mask;
    if (!address || thread->call.retried) return 0;
    if (lp_syscall_get(kernel, address, &mask, sizeof mask) < 0) return -EFAULT;
    thread->blocked_after_call = thread->blocked;
    thread->blocked = blockable(mask);
    thread->mask_is_temporary = true;
    return 0;
}

void lp_signal_restore_mask(lp_thread *thread)
{
    if (thread->mask_is_temporary) thread->blocked = thread->blocked_after_call;
    thread->mask_is_temporary = false;
}

/* Without a restorer, the mask takes its place in the guest's structure. */
static lp_signal_action exchange_layout(const lp_linux *kernel, lp_signal_action action)
{
    if (kernel->isa->sigaction_has_restorer) return action;
    return (lp_signal_action){action.handler, action.flags, action.mask, action.restorer};
}

static int64_t call_sigaction(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int signal_number = (int)arguments[0];
    if (!lp_is_signal(signal_number) || (arguments[1] && !blockable(lp_signal_bit(signal_number))))
        return -EINVAL;
    lp_signal_action *action = &kernel->task.actions[signal_number];
    lp_signal_action old = exchange_layout(kernel, *action), wanted = {0};
    size_t size = sizeof old - (kernel->isa->sigaction_has_restorer ? 0 : sizeof old.restorer);
    if (arguments[1]) {
        if (lp_syscall_get(kernel, arguments[1], &wanted, size) < 0) return -EFAULT;
        *action = exchange_layout(kernel, wanted);
        action->mask = blockable(action->mask);
        if (lp_signal_is_ignored(kernel, signal_number) && !kernel->log.is_version_2)
            discard_pending(kernel, signal_number);
    }
    return arguments[2] ? lp_syscall_put(kernel, arguments[2], &old, size) : 0;
}

static int64_t call_sigprocmask(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t old = thread->blocked, set;
    if (arguments[1]) {
        if (lp_syscall_get(kernel, arguments[1], &set, sizeof set) < 0) return -EFAULT;
        switch ((int)arguments[0]) {
        case SIG_BLOCK: thread->blocked |= blockable(set); break;
        case SIG_UNBLOCK: thread->blocked &= ~set; break;
        case SIG_SETMASK: thread->blocked = blockable(set); break;
        default: return -EINVAL;
        }
    }
    return arguments[2] ? lp_syscall_put(kernel, arguments[2], &old, sizeof old) : 0;
}

static int64_t call_sigreturn(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if (!kernel->engine->leave_handler(kernel->engine, &thread->blocked))
        die(kernel, (siginfo_t){.si_signo = SIGSEGV});
    thread->blocked = blockable(thread->blocked);
    return LP_SYSCALL_NO_RESULT;
}

static int64_t call_sigaltstack(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct {
        uint64_t base;
        int flags, padding;
        uint64_t size;
    } wanted, old = {thread->signal_stack.base, 0, 0, thread->signal_stack.size};
    old.flags = !old.size ? SS_DISABLE : is_on_signal_stack(kernel, thread) ? SS_ONSTACK : 0;
    if (arguments[0]) {
        if (lp_syscall_get(kernel, arguments[0], &wanted, sizeof wanted) < 0) return -EFAULT;
        thread->signal_stack = wanted.flags & SS_DISABLE
                                   ? (lp_signal_stack){0}
                                   : (lp_signal_stack){wanted.base, wanted.size};
    }
    return arguments[1] ? lp_syscall_put(kernel, arguments[1], &old, sizeof old) : 0;
}

static int64_t call_sigpending(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t set = (thread->pending | kernel->task.pending) & thread->blocked;
    return lp_syscall_put(kernel, arguments[0], &set, sizeof set);
}

static int64_t call_sigsuspend(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_signal_mask_for_call(kernel, thread, arguments[0]) < 0 ? -EFAULT : LP_SYSCALL_WAITS;
}

static int64_t call_sigtimedwait(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t set;
    int64_t result = lp_syscall_get(kernel, arguments[0], &set, sizeof set);
    if (result == 0)
        result = lp_syscall_set_deadline(kernel, &thread->call, arguments[2], false, 0);
    if (result < 0) return result;
    int signal_number = lp_lowest_signal((thread->pending | kernel->task.pending) & set);
    if (!signal_number)
        return kernel->task.clock >= thread->call.deadline ? -EAGAIN : LP_SYSCALL_WAITS;
    siginfo_t info = lp_signal_take(kernel, thread, signal_number);
    if (arguments[1]) lp_syscall_put(kernel, arguments[1], &info, sizeof info);
    return signal_number;
}

int64_t lp_signal_raise(lp_linux *kernel, lp_thread *receiver, uint64_t signal_number)
{
    if ((uint32_t)signal_number >= LP_SIGNAL_COUNT) return -EINVAL;
    siginfo_t info = {.si_signo = (int)signal_number, .si_code = receiver ? SI_TKILL : SI_USER};
    info.si_pid = lp_guest_pid(kernel);
    info.si_uid = kernel->task.identity.user;
    if (info.si_signo) lp_signal_send(kernel, receiver, info);
    return 0;
}

static int64_t call_tkill(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_thread *receiver = lp_thread_with_id(kernel, arguments[0]);
    return receiver ? lp_signal_raise(kernel, receiver, arguments[1]) : -ESRCH;
}

static int64_t signal_others_thread(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_host_result(syscall(SYS_tgkill, lp_host_pid(kernel, (pid_t)arguments[0]),
                                  lp_host_pid(kernel, (pid_t)arguments[1]), arguments[2]));
}

static bool is_other_process(const lp_linux *kernel, uint64_t pid)
{
    return (pid_t)pid != lp_guest_pid(kernel) && !kernel->log.is_version_2;
}

static int64_t call_tgkill(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return is_other_process(kernel, arguments[0])
               ? lp_syscall_ask(kernel, thread, signal_others_thread)
               : call_tkill(kernel, thread, arguments + 1);
}

static int64_t queue(lp_linux *kernel, lp_thread *receiver, uint64_t signal_number,
                     uint64_t info_address)
{
    siginfo_t info;
    if (lp_syscall_get(kernel, info_address, &info, sizeof info) < 0) return -EFAULT;
    info.si_signo = (int)signal_number;
    if (!lp_is_signal(info.si_signo)) return -EINVAL;
    if (kernel->queued_signals.count == LP_MAX_QUEUED_SIGNALS) return -EAGAIN;
    lp_signal_send(kernel, receiver, info);
    return 0;
}

static int64_t queue_for_other(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_host_result(syscall(SYS_rt_sigqueueinfo, lp_host_pid(kernel, (pid_t)arguments[0]),
                                  arguments[1], arguments[2]));
}

static int64_t call_sigqueueinfo(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if (is_other_process(kernel, arguments[0]))
        return lp_syscall_ask(kernel, thread, queue_for_other);
    if ((pid_t)arguments[0] != lp_guest_pid(kernel)) return -EPERM;
    return queue(kernel, NULL, arguments[1], arguments[2]);
}

static int64_t call_tgsigqueueinfo(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_thread *receiver = lp_thread_with_id(kernel, arguments[1]);
    return receiver ? queue(kernel, receiver, arguments[2], arguments[3]) : -ESRCH;
}

const lp_syscall_rule lp_signal_calls[] = {LP_CONSTANT(pause, LP_SYSCALL_WAITS),
                                           LP_INTERNAL(rt_sigaction, call_sigaction),
                                           LP_INTERNAL(rt_sigpending, call_sigpending),
                                           LP_INTERNAL(rt_sigprocmask, call_sigprocmask),
                                           LP_INTERNAL(rt_sigqueueinfo, call_sigqueueinfo),
                                           LP_INTERNAL(rt_sigreturn, call_sigreturn),
                                           LP_INTERNAL(rt_sigsuspend, call_sigsuspend),
                                           LP_INTERNAL(rt_sigtimedwait, call_sigtimedwait),
                                           LP_INTERNAL(rt_tgsigqueueinfo, call_tgsigqueueinfo),
                                           LP_INTERNAL(sigaltstack, call_sigaltstack),
                                           LP_INTERNAL(tgkill, call_tgkill),
                                           LP_INTERNAL(tkill, call_tkill),
                                           {0}};
