/* Processes that the guest starts. A child is a real process, and goes on in its copy of the
 * engine. Unless it is measured, it runs natively once it calls exec. */
#include "sim/guest/backing.h"
#include "sim/guest/linux/calls.h"
#include "sim/guest/safe_fork.h"
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN_STATUS = 126 };

/* Closes all that the guest does not own, such as the pipe that tells Longpole of our death. Nor
 * may a daemon hold the standard streams open once it has closed its own. */
static void close_our_files(const lp_linux *kernel)
{
    enum { SEARCHED = 1024 }; /* Ours were opened first. */
    bool needed[SEARCHED] = {0};
    const int others[] = {kernel->executable_fd, kernel->vfork_fd,
                          kernel->memory.backing ? kernel->memory.backing : -1};
    for (size_t i = 0; i < kernel->file_count + LP_COUNT_OF(others); i++) {
        int fd = i < kernel->file_count ? lp_host_fd(kernel, i) : others[i - kernel->file_count];
        if (fd >= 0 && fd < SEARCHED) needed[fd] = true;
    }
    for (int fd = 0; fd < SEARCHED; fd++)
        if (!needed[fd]) close(fd);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (!needed[fd]) open("/dev/null", O_RDWR | O_CLOEXEC);
}

static void die_by(int signal_number)
{
    sigset_t none;
    sigemptyset(&none);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void run_as_child(lp_linux *kernel)
{
    if (kernel->follower) kernel->follower->on_fork(kernel->follower->context);
    if (kernel->vfork_fd >= 0) lp_vfork_run_child(kernel);
    lp_error err;
    const lp_follower *follower = kernel->follower;
    lp_status status = follower ? follower->run(follower->context, &err) : LP_OK;
    if (status == LP_OK) status = lp_linux_run(kernel, &err);
    if (kernel->fate == LP_KILLED) die_by(kernel->end_info.si_signo);
    /* No caller is left to hand an error to, so it goes where the child's own would. */
    if (status != LP_OK)
        dprintf(lp_host_fd(kernel, STDERR_FILENO), "longpole: in a child process: %s%s\n",
                err.message, follower ? "\n    With --thread 0, children run natively." : "");
    _exit(kernel->fate == LP_EXITED ? kernel->exit_status : CANNOT_RUN_STATUS);
}

/* What a child does not inherit. */
static void forget_parent(lp_linux *kernel, const lp_thread *forker)
{
    lp_task *task = &kernel->task;
    for (size_t i = 0; i < kernel->threads.count; i++)
        lp_release_held_fd(&kernel->threads.items[i]);
    lp_thread *thread = kernel->threads.items;
    *thread = *forker;
    thread->pending = thread->instructions = thread->robust_list = thread->clear_tid_address = 0;
    kernel->threads.count = 1;
    task->current = task->leader = task->child_count = 0;
    task->pending = kernel->queued_signals.count = 0;
    task->slept = task->clock;
    for (size_t i = 0; i < LP_MAX_TIMERS; i++) task->timers[i] = (lp_timer){0};
    for (size_t i = 0; i < kernel->relatives.count; i++)
        kernel->relatives.items[i].is_child = false;
    kernel->children_usage = (struct rusage){0};
    kernel->log = (lp_log){0};
    kernel->reads.is_noting = false;
    kernel->interrupter = kernel->parent_death_signal = 0;
    lp_memory_wipe_for_fork(&kernel->memory);
}

/* The child of a vfork borrows its parent's pages, and so neither copies any. */
static void share_pages(lp_linux *kernel, const lp_fork_request *request)
{
    if (!(request->flags & CLONE_VM)) lp_pages_share(&kernel->pages, &kernel->memory);
}

static _Noreturn void become_child(lp_linux *kernel, const lp_thread *thread, pid_t pid,
                                   const lp_fork_request *request)
{
    lp_identity_fork(kernel, pid);
    forget_parent(kernel, thread);
    share_pages(kernel, request);
    kernel->is_child = true;
    LP_PUSH(kernel->relatives, (lp_relative){.pid = pid, .host_pid = getpid()});
    close_our_files(kernel);
    lp_host_signals_watch(kernel);
    lp_engine *engine = kernel->engine;
    engine->set(engine, LP_ABI_RESULT, 0);
    if (request->stack) engine->set(engine, LP_ABI_STACK, request->stack);
    if (request->flags & CLONE_CHILD_SETTID)
        lp_syscall_put(kernel, request->child_tid_address, &pid, sizeof pid);
    run_as_child(kernel);
}

/* fork() would leave a backing file shared. */
static pid_t fork_with_memory(lp_memory *memory)
{
    if (!memory->backing) return lp_safe_fork();
    int copy = lp_backing_duplicate(memory->backing);
    if (copy < 0) return -1;
    pid_t pid = lp_safe_fork();
    if (pid != 0)
        close(copy);
    else if (lp_memory_adopt_backing(memory, copy) < 0)
        _exit(CANNOT_RUN_STATUS);
    return pid;
}

/* The children of a repeatable guest's children have the host's PIDs. */
static pid_t pid_for_child(const lp_linux *kernel, pid_t host_pid)
{
    const lp_task *task = &kernel->task;
    bool is_fixed = lp_is_repeatable(kernel) && !kernel->is_child;
    return is_fixed ? task->identity.child_pids + (pid_t)task->child_count : host_pid;
}

static int64_t fork_on_host(lp_linux *kernel, lp_thread *thread, const lp_fork_request *request)
{
    lp_catch_up_with_clock(kernel);
    int report[2] = {-1, -1};
    if (request->flags & CLONE_VFORK && pipe2(report, O_CLOEXEC) != 0) return -errno;
    lp_change_begin(kernel);
    kernel->has_forked = true;
    lp_host_signals_hold(kernel); /* The child may be sent one before it first runs. */
    pid_t host_pid = fork_with_memory(&kernel->memory);
    if (host_pid == 0) {
        kernel->vfork_fd = report[1];
        become_child(kernel, thread, pid_for_child(kernel, getpid()), request);
    }
    int64_t pid = host_pid < 0 ? -errno : pid_for_child(kernel, host_pid);
    if (report[1] >= 0) close(report[1]);
    thread->held_fd = report[0] + 1;
    if (pid > 0)
        LP_PUSH(kernel->relatives,
                (lp_relative){.pid = (pid_t)pid, .host_pid = host_pid, .is_child = true});
    return pid;
}

int64_t lp_fork_child(lp_linux *kernel, lp_thread *thread, lp_fork_request request)
{
    bool is_old = kernel->log.is_version_2;
    if (thread->call.retried) return lp_syscall_ask(kernel, thread, lp_vfork_await_child);
    int64_t result = lp_log_is_replaying(&kernel->log) ? 0 : fork_on_host(kernel, thread, &request);
    LP_LOG_VALUE(&kernel->log, result);
    if (result <= 0) return result;
    kernel->task.child_count++;
    share_pages(kernel, &request);
    pid_t pid = (pid_t)result;
    if (request.flags & CLONE_PARENT_SETTID && !is_old)
        lp_syscall_put(kernel, request.parent_tid_address, &pid, sizeof pid);
    if (!(request.flags & CLONE_VFORK) || is_old) return pid;
    thread->call.progress = (uint64_t)pid;
    return lp_syscall_ask(kernel, thread, lp_vfork_await_child);
}

static bool has_ended(const lp_relative *child)
{
    int code = child->change.si_code;
    return code == CLD_EXITED || code == CLD_KILLED || code == CLD_DUMPED;
}

bool lp_children_alive(const lp_linux *kernel)
{
    for (size_t i = 0; i < kernel->relatives.count; i++)
        if (kernel->relatives.items[i].is_child && !has_ended(&kernel->relatives.items[i]))
            return true;
    return false;
}

/* What a child used depends on the host, so a repeatable guest learns only of a size: its own. */
static struct rusage reap(lp_linux *kernel, lp_relative *child)
{
    struct rusage used = {0}, *all = &kernel->children_usage;
    wait4(child->host_pid, NULL, 0, &used);
    const lp_relative *end = kernel->relatives.items + --kernel->relatives.count;
    memmove(child, child + 1, (size_t)(end - child) * sizeof *child);
    if (lp_is_repeatable(kernel))
        used = (struct rusage){.ru_maxrss =
                                   (long)(lp_memory_total(&kernel->memory, PROT_READ) / 1024)};
    timeradd(&all->ru_utime, &used.ru_utime, &all->ru_utime);
    timeradd(&all->ru_stime, &used.ru_stime, &all->ru_stime);
    all->ru_maxrss = LP_MAX(all->ru_maxrss, used.ru_maxrss);
    return used;
}

void lp_children_poll(lp_linux *kernel, siginfo_t *info)
{
    const lp_signal_action *action = &kernel->task.actions[SIGCHLD];
    for (size_t i = kernel->relatives.count; i-- > 0;) {
        lp_relative *child = &kernel->relatives.items[i];
        siginfo_t change = {0};
        if (!child->is_child || has_ended(child)) continue;
        waitid(P_PID, (id_t)child->host_pid, &change, WEXITED | WNOHANG | WNOWAIT);
        if (!change.si_pid)
            waitid(P_PID, (id_t)child->host_pid, &change, WSTOPPED | WCONTINUED | WNOHANG);
        if (!change.si_pid) continue;
        change.si_pid = child->pid;
        child->change = change;
        if (has_ended(child) || !(action->flags & SA_NOCLDSTOP)) *info = change;
        if (has_ended(child) &&
            (action->handler == (uintptr_t)SIG_IGN || action->flags & SA_NOCLDWAIT))
            reap(kernel, child);
    }
}

typedef struct {
    idtype_t kind;
    pid_t id;
    int options;
} wait_request;

static bool is_asked_for(const lp_linux *kernel, const lp_relative *child, wait_request request)
{
    if (!child->is_child || request.kind == P_ALL) return child->is_child;
    if (request.kind == P_PID) return child->pid == request.id;
    return getpgid(child->host_pid) == (request.id ? lp_host_group(kernel, request.id) : getpgrp());
}

/* A child can be waited for once the scheduler has seen it change, so that how soon a child ends
 * matters only to a guest that does not wait for it. */
static int64_t await_child(lp_linux *kernel, wait_request request, siginfo_t *info,
                           uint64_t usage_address)
{
    bool any = false;
    for (size_t i = 0; i < kernel->relatives.count; i++) {
        lp_relative *child = &kernel->relatives.items[i];
        if (!is_asked_for(kernel, child, request)) continue;
        int code = child->change.si_code;
        int option = has_ended(child) ? WEXITED : code == CLD_CONTINUED ? WCONTINUED : WSTOPPED;
        any |= !has_ended(child);
        if (!code || !(request.options & option)) continue;
        *info = child->change;
        struct rusage used = {0};
        if (!(request.options & WNOWAIT) && has_ended(child))
            used = reap(kernel, child);
        else if (!(request.options & WNOWAIT))
            child->change.si_code = 0;
        lp_syscall_put(kernel, usage_address, &used, sizeof used);
        return info->si_pid;
    }
    if (!any) return -ECHILD;
    return request.options & WNOHANG ? 0 : LP_SYSCALL_RESTARTS;
}

static int wait_status_of(const siginfo_t *info)
{
    enum { CONTINUED = 0xffff };
    switch (info->si_code) {
    case CLD_EXITED: return W_EXITCODE(info->si_status, 0);
    case CLD_KILLED: return info->si_status;
    case CLD_DUMPED: return info->si_status | WCOREFLAG;
    case CLD_CONTINUED: return CONTINUED;
    default: return W_STOPCODE(info->si_status);
    }
}

static int64_t call_wait4(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    pid_t id = (pid_t)arguments[0];
    if (id == INT_MIN) return -ESRCH;
    if (arguments[2] & (WEXITED | WNOWAIT)) return -EINVAL;
    wait_request request = {id > 0     ? P_PID
                            : id == -1 ? P_ALL
                                       : P_PGID,
                            abs(id), (int)arguments[2] | WEXITED};
    siginfo_t info = {0};
    int64_t pid = await_child(kernel, request, &info, arguments[3]);
    int status = wait_status_of(&info);
    if (pid > 0) lp_syscall_put(kernel, arguments[1], &status, sizeof status);
    return pid;
}

static int64_t call_waitid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    wait_request request = {(idtype_t)arguments[0], (pid_t)arguments[1], (int)arguments[3]};
    if (request.kind > P_PGID || !(request.options & (WEXITED | WSTOPPED | WCONTINUED)))
        return -EINVAL;
    siginfo_t info = {0};
    int64_t pid = await_child(kernel, request, &info, arguments[4]);
    if (pid < 0) return pid;
    lp_syscall_put(kernel, arguments[2], &info, sizeof info);
    return 0;
}

static int64_t call_fork(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_fork_child(kernel, thread, (lp_fork_request){0});
}

static int64_t call_vfork(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_fork_child(kernel, thread, (lp_fork_request){.flags = CLONE_VFORK | CLONE_VM});
}

const lp_syscall_rule lp_child_calls[] = {LP_INTERNAL(fork, call_fork),
                                          LP_INTERNAL(vfork, call_vfork),
                                          LP_QUIET(wait4, call_wait4),
                                          LP_QUIET(waitid, call_waitid),
                                          {0}};
