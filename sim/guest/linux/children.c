/* Processes that the guest starts. A child is a real process, and is not measured: it goes on in
 * its copy of the engine, and runs natively once it calls exec. */
#include "sim/guest/backing.h"
#include "sim/guest/linux/calls.h"
#include "sim/guest/linux/loader.h"
#include "sim/guest/safe_fork.h"
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN_STATUS = 126 };

/* The lowest of the host's descriptors from `first` on that the guest needs, or UINT_MAX. */
static unsigned next_needed_fd(const lp_linux *kernel, unsigned first)
{
    unsigned next = UINT_MAX;
    if ((unsigned)kernel->executable_fd >= first) next = (unsigned)kernel->executable_fd;
    if ((unsigned)kernel->memory.backing >= first)
        next = LP_MIN(next, (unsigned)kernel->memory.backing);
    for (size_t fd = 0; fd < LP_MAX_FILES; fd++) {
        const lp_file *file = &kernel->files[fd];
        if (file->kind != LP_FILE_CLOSED && (unsigned)file->host_fd >= first)
            next = LP_MIN(next, (unsigned)file->host_fd);
    }
    return next;
}

/* Closes all that the guest does not own, such as the pipe that tells our parent of our death. */
static void close_our_files(const lp_linux *kernel)
{
    for (unsigned first = STDERR_FILENO + 1;;) {
        unsigned kept = next_needed_fd(kernel, first);
        for (unsigned fd = first; fd < LP_MIN(kept, LP_MAX_FILES); fd++) close((int)fd);
        if (kept == UINT_MAX) return;
        first = kept + 1;
    }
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
    lp_status status = LP_OK;
    lp_error err;
    uint64_t limit;
    while (status == LP_OK && (status = lp_linux_schedule(kernel, &limit, &err)) == LP_OK &&
           kernel->fate == LP_RUNNING) {
        lp_host_signals_follow(kernel);
        lp_stop stop;
        status = kernel->engine->run(kernel->engine, limit, &stop, &err);
        lp_linux_count(kernel, stop.instructions);
        if (status == LP_OK) status = lp_linux_handle(kernel, &stop, &err);
    }
    if (kernel->fate == LP_KILLED) die_by(kernel->end_info.si_signo);
    /* No caller is left to hand an error to, so it goes where the child's own would. */
    if (status != LP_OK) dprintf(STDERR_FILENO, "longpole: in a child process: %s\n", err.message);
    _exit(kernel->fate == LP_EXITED ? kernel->exit_status : CANNOT_RUN_STATUS);
}

static _Noreturn void become_child(lp_linux *kernel, const lp_thread *thread, pid_t pid)
{
    kernel->threads.items[0] = *thread;
    kernel->threads.items[0].pending = kernel->task.pending = 0;
    kernel->threads.count = 1;
    kernel->task.current = 0;
    for (size_t i = 0; i < LP_MAX_TIMERS; i++) kernel->task.timers[i] = (lp_timer){0};
    kernel->children.count = kernel->task.child_count = 0;
    kernel->forked_pid = pid;
    kernel->log = (lp_log){0};
    close_our_files(kernel);
    lp_host_signals_watch(kernel);
    kernel->engine->set(kernel->engine, LP_ROLE_RESULT, 0);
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

int64_t lp_fork_child(lp_linux *kernel, lp_thread *thread, uint64_t stack,
                      uint64_t child_tid_address)
{
    int64_t pid = LP_FIRST_CHILD_PID + kernel->task.child_count;
    if (!lp_log_is_replaying(&kernel->log)) {
        /* The child may be sent a signal before it first runs. */
        sigset_t mask = lp_host_signals_hold();
        pid_t host_pid = fork_with_memory(&kernel->memory);
        if (host_pid == 0) {
            /* Within a child, its own children must not have its PID. */
            pid_t own = kernel->forked_pid ? getpid() : (pid_t)pid;
            if (stack) kernel->engine->set(kernel->engine, LP_ROLE_STACK, stack);
            lp_syscall_put(kernel, child_tid_address, &own, sizeof own);
            become_child(kernel, thread, own);
        }
        if (host_pid < 0) pid = -errno;
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
        if (host_pid > 0 && kernel->forked_pid) pid = host_pid;
        if (host_pid > 0) LP_PUSH(kernel->children, (lp_child){(pid_t)pid, host_pid, false});
    }
    LP_LOG_VALUE(&kernel->log, pid);
    kernel->task.child_count += pid > 0;
    return pid;
}

bool lp_children_alive(const lp_linux *kernel)
{
    for (size_t i = 0; i < kernel->children.count; i++)
        if (kernel->children.items[i].host_pid && !kernel->children.items[i].announced) return true;
    return false;
}

void lp_children_poll(lp_linux *kernel, siginfo_t *info)
{
    for (size_t i = 0; i < kernel->children.count; i++) {
        lp_child *child = &kernel->children.items[i];
        siginfo_t end = {0};
        if (!child->host_pid || child->announced) continue;
        waitid(P_PID, (id_t)child->host_pid, &end, WEXITED | WNOHANG | WNOWAIT);
        child->announced = end.si_pid != 0;
        end.si_pid = child->pid;
        if (child->announced) *info = end;
    }
}

int64_t lp_children_kill(lp_linux *kernel, pid_t pid, int signal_number)
{
    if (pid == LP_GUEST_PID) return lp_host_signals_send_to_first(kernel, signal_number);
    int64_t result = -ESRCH;
    bool all = pid == 0 || pid == -LP_GUEST_PID;
    for (size_t i = 0; i < kernel->children.count; i++) {
        const lp_child *child = &kernel->children.items[i];
        if (child->host_pid && (all || child->pid == pid || child->pid == -pid))
            result = lp_host_result(kill(child->host_pid, signal_number));
    }
    bool is_real = pid > 0 && pid < LP_GUEST_PID - 1 && result == -ESRCH;
    return is_real ? lp_host_result(kill(pid, signal_number)) : result;
}

/* A child can be waited for once the scheduler has seen it end, so that how soon a child ends
 * matters only to a guest that does not wait for it. */
static int64_t reap(lp_linux *kernel, pid_t pid, uint64_t options, siginfo_t *info)
{
    bool any = false;
    for (size_t i = 0; i < kernel->children.count; i++) {
        lp_child *child = &kernel->children.items[i];
        if (!child->host_pid || (pid > 0 && child->pid != pid)) continue;
        any = true;
        if (!child->announced) continue;
        waitid(P_PID, (id_t)child->host_pid, info, WEXITED | (int)(options & WNOWAIT));
        if (!(options & WNOWAIT)) child->host_pid = 0;
        return info->si_pid = child->pid;
    }
    if (!any) return -ECHILD;
    return options & WNOHANG ? 0 : LP_SYSCALL_RESTARTS;
}

static int64_t call_wait4(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    siginfo_t info = {0};
    int64_t pid = reap(kernel, (pid_t)arguments[0], arguments[2] & WNOHANG, &info);
    if (pid <= 0) return pid;
    int status = info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
    lp_syscall_put(kernel, arguments[1], &status, sizeof status);
    lp_syscall_put(kernel, arguments[3], &(struct rusage){0}, sizeof(struct rusage));
    return pid;
}

static int64_t call_waitid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    siginfo_t info = {0};
    int64_t pid =
        reap(kernel, (int)arguments[0] == P_PID ? (pid_t)arguments[1] : -1, arguments[3], &info);
    if (pid < 0) return pid;
    lp_syscall_put(kernel, arguments[2], &info, sizeof info);
    return 0;
}

static int64_t call_fork(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_fork_child(kernel, thread, 0, 0);
}

/* Gives each open file the number that the guest knows it by. */
static void lay_out_files(lp_linux *kernel)
{
    int above = 0;
    for (int fd = 0; fd < LP_MAX_FILES; fd++)
        if (kernel->files[fd].kind != LP_FILE_CLOSED)
            above = LP_MAX(above, LP_MAX(fd, kernel->files[fd].host_fd) + 1);
    for (unsigned fd = 0; fd < LP_MAX_FILES; fd++) {
        lp_file *file = lp_file_at(kernel, fd);
        if (!file) continue;
        int moved = fcntl(file->host_fd, F_DUPFD_CLOEXEC, above);
        close(file->host_fd);
        file->host_fd = moved;
    }
    for (unsigned fd = 0; fd < LP_MAX_FILES; fd++) {
        const lp_file *file = lp_file_at(kernel, fd);
        if (file && !file->close_on_exec)
            dup2(file->host_fd, (int)fd);
        else if (fd <= STDERR_FILENO)
            close((int)fd);
    }
}

static int64_t exec_natively(lp_linux *kernel, const char *path, const uint64_t *arguments)
{
    if (access(path, X_OK) != 0) return -errno;
    close(kernel->signal_fd);
    lay_out_files(kernel);
    lp_host_signals_bequeath(kernel);
    int64_t failure = lp_host_result(syscall(SYS_execve, path, arguments[1], arguments[2]));
    signal(SIGPIPE, SIG_IGN);
    lp_host_signals_watch(kernel);
    return failure;
}

static int64_t call_execve(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *path = lp_syscall_string(kernel, arguments[0]);
    if (!path) return -EFAULT;
    char buffer[PATH_MAX];
    if (lp_host_path(kernel, path, buffer) != path && strstr(path, "/exe"))
        path = kernel->task.executable;
    if (kernel->forked_pid) return exec_natively(kernel, path, arguments);
    return lp_exec(kernel, thread, path, arguments[1], arguments[2]);
}

const lp_syscall_rule lp_child_calls[] = {
    LP_INTERNAL(execve, call_execve), LP_INTERNAL(fork, call_fork),
    LP_INTERNAL(vfork, call_fork),    LP_EXTERNAL(wait4, call_wait4),
    LP_EXTERNAL(waitid, call_waitid), {0}};
