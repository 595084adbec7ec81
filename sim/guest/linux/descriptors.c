/* The guest's file descriptors. Each stands for one of the host's, so it can never reach ours. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

lp_file *lp_file_at(const lp_linux *kernel, uint64_t fd)
{
    uint32_t index = (uint32_t)fd;
    bool is_open = index < kernel->file_count && kernel->files[index].kind != LP_FILE_CLOSED;
    return is_open ? &kernel->files[index] : NULL;
}

int lp_host_fd(const lp_linux *kernel, uint64_t fd)
{
    const lp_file *file = lp_file_at(kernel, fd);
    return file ? file->host_fd : -1;
}

lp_file_kind lp_file_kind_of(const lp_linux *kernel, int host_fd)
{
    const dev_t random = makedev(1, 8), urandom = makedev(1, 9);
    struct stat status;
    if (fstat(host_fd, &status) != 0) return LP_FILE_PLAIN;
    if (!S_ISCHR(status.st_mode)) {
        bool is_inert = S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode) ||
                        (S_ISREG(status.st_mode) && lseek(host_fd, 0, SEEK_CUR) >= 0);
        return is_inert ? LP_FILE_PLAIN : LP_FILE_EXTERNAL;
    }
    if (lp_is_repeatable(kernel) && (status.st_rdev == random || status.st_rdev == urandom))
        return LP_FILE_RANDOM;
    return isatty(host_fd) ? LP_FILE_EXTERNAL : LP_FILE_PLAIN;
}

static uint32_t most_files(const lp_linux *kernel)
{
    return (uint32_t)LP_MIN(kernel->task.limits[RLIMIT_NOFILE].rlim_cur, LP_MAX_FILES);
}

static int64_t add(lp_linux *kernel, lp_file file, uint32_t lowest)
{
    for (uint32_t fd = lowest; fd < most_files(kernel); fd++) {
        if (kernel->files[fd].kind != LP_FILE_CLOSED) continue;
        kernel->files[fd] = file;
        kernel->file_count = LP_MAX(kernel->file_count, fd + 1);
        return fd;
    }
    close(file.host_fd);
    return -EMFILE;
}

static lp_file describe(int host_fd, lp_file_kind kind)
{
    lp_file file = {.kind = kind, .host_fd = host_fd};
    file.is_stored = kind == LP_FILE_PLAIN && lp_is_stored(host_fd);
    return file;
}

int64_t lp_file_adopt(lp_linux *kernel, int64_t host_fd, lp_file_kind kind, bool close_on_exec)
{
    if (host_fd < 0) return host_fd;
    fcntl((int)host_fd, F_SETFD, FD_CLOEXEC);
    lp_file file = describe((int)host_fd, kind);
    file.close_on_exec = close_on_exec;
    return add(kernel, file, 0);
}

int64_t lp_file_duplicate(lp_linux *kernel, const lp_file *file, int lowest, bool close_on_exec)
{
    if (!file) return -EBADF;
    if ((uint32_t)lowest >= most_files(kernel)) return lowest ? -EINVAL : -EMFILE;
    lp_file copy = *file;
    copy.close_on_exec = close_on_exec;
    copy.host_fd = fcntl(file->host_fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return copy.host_fd < 0 ? -errno : add(kernel, copy, (uint32_t)lowest);
}

/* Standard input, or another that the shell has opened, as for `3<file` or `<(command)`. */
static void inherit(lp_linux *kernel, int fd)
{
    lp_file file = describe(fd, lp_file_kind_of(kernel, fd));
    bool is_input = fd == STDIN_FILENO || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (file.kind == LP_FILE_EXTERNAL && is_input && !isatty(fd) && lp_is_repeatable(kernel))
        file.kind = LP_FILE_INPUT;
    if (is_input) file.stream = lp_reads_follow(&kernel->reads, fd);
    char name[PATH_MAX];
    if (file.is_stored && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_WRONLY && lp_name_of_fd(fd, name))
        lp_reads_note(&kernel->reads, AT_FDCWD, name, true);
    lp_file_duplicate(kernel, &file, fd, false);
}

/* Messages on standard error are not a file that the program has changed, wherever they go. */
static void inherit_output(lp_linux *kernel, int host_fd, int fd)
{
    lp_file file = {.kind = lp_is_repeatable(kernel) ? LP_FILE_OUTPUT
                                                     : lp_file_kind_of(kernel, host_fd),
                    .host_fd = host_fd,
                    .is_output = true,
                    .is_stored = host_fd != STDERR_FILENO && lp_is_stored(host_fd)};
    lp_file_duplicate(kernel, &file, fd, false);
}

void lp_files_inherit(lp_linux *kernel, const lp_program *program)
{
    enum { SEARCHED = 1024 };
    /* All that we open ourselves is closed on exec. */
    if (fcntl(STDIN_FILENO, F_GETFD) == 0) inherit(kernel, STDIN_FILENO);
    inherit_output(kernel, program->output_to_stderr ? STDERR_FILENO : STDOUT_FILENO,
                   STDOUT_FILENO);
    inherit_output(kernel, STDERR_FILENO, STDERR_FILENO);
    for (int fd = STDERR_FILENO + 1; fd < SEARCHED; fd++)
        if (fcntl(fd, F_GETFD) == 0) inherit(kernel, fd);
    for (uint32_t fd = 0; fd < kernel->file_count; fd++)
        kernel->files[fd].is_awaited = lp_file_at(kernel, fd) && lp_is_awaited(program, (int)fd);
}

void lp_release_held_fd(lp_thread *thread)
{
    if (thread->held_fd) close(thread->held_fd - 1);
    thread->held_fd = 0;
}

static int64_t close_file(lp_file *file)
{
    if (!file) return -EBADF;
    file->kind = LP_FILE_CLOSED;
    return lp_host_result(close(file->host_fd));
}

void lp_files_close(lp_linux *kernel, bool only_for_exec)
{
    for (unsigned fd = 0; fd < kernel->file_count; fd++)
        if (!only_for_exec || kernel->files[fd].close_on_exec) close_file(lp_file_at(kernel, fd));
}

static bool is_ours(const lp_file *file)
{
    return file->kind == LP_FILE_INPUT || file->kind == LP_FILE_OUTPUT;
}

void lp_file_watch(lp_linux *kernel, const lp_file *file, short events)
{
    if (file->kind != LP_FILE_INTERNAL || kernel->has_forked || kernel->has_passed_files)
        LP_PUSH(kernel->awaited, (struct pollfd){file->host_fd, events, 0});
}

int64_t lp_file_await(lp_linux *kernel, const lp_file *file, short events)
{
    if (file->kind != LP_FILE_EXTERNAL && file->kind != LP_FILE_INTERNAL &&
        file->kind != LP_FILE_INPUT)
        return 0;
    struct pollfd query = {file->host_fd, events, 0};
    if (poll(&query, 1, 0) > 0) return 0;
    int flags = fcntl(file->host_fd, F_GETFL);
    if ((flags & O_ACCMODE) == (events == POLLIN ? O_WRONLY : O_RDONLY)) return -EBADF;
    if (is_ours(file) ? file->nonblocking : flags & O_NONBLOCK) return -EAGAIN;
    lp_file_watch(kernel, file, events);
    return LP_SYSCALL_RESTARTS;
}

static int64_t call_close(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return close_file(lp_file_at(kernel, arguments[0]));
}

static int64_t call_close_range(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint32_t first = (uint32_t)arguments[0], last = (uint32_t)arguments[1];
    if (first > last) return -EINVAL;
    for (uint32_t fd = first; fd <= last && fd < kernel->file_count; fd++) {
        if (arguments[2] & CLOSE_RANGE_CLOEXEC)
            kernel->files[fd].close_on_exec = true;
        else
            close_file(lp_file_at(kernel, fd));
    }
    return 0;
}

static int64_t call_dup(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_file_duplicate(kernel, lp_file_at(kernel, arguments[0]), 0, false);
}

static int64_t call_dup3(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    uint32_t target = (uint32_t)arguments[1];
    if (!file || target >= most_files(kernel)) return -EBADF;
    if (file == &kernel->files[target]) return -EINVAL;
    close_file(lp_file_at(kernel, target));
    return lp_file_duplicate(kernel, file, (int)target, arguments[2] & O_CLOEXEC);
}

static int64_t call_dup2(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = call_dup3(kernel, thread, (const uint64_t[]){arguments[0], arguments[1], 0});
    return result == -EINVAL ? (int)arguments[1] : result;
}

/* To wait on the host would stall the thread that is to release the lock. */
static int64_t lock_or_wait(lp_linux *kernel, int result)
{
    if (result == 0) return 0;
    return errno == EAGAIN || errno == EACCES ? lp_syscall_poll(kernel, LP_SYSCALL_RESTARTS)
                                              : -errno;
}

static int64_t call_flock(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int result = flock(lp_host_fd(kernel, arguments[0]), (int)arguments[1] | LOCK_NB);
    return arguments[1] & LOCK_NB ? lp_host_result(result) : lock_or_wait(kernel, result);
}

static int64_t call_fcntl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    int command = (int)arguments[1];
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return lp_file_duplicate(kernel, file, (int)arguments[2], command == F_DUPFD_CLOEXEC);
    case F_GETFD: return file->close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD: file->close_on_exec = arguments[2] & FD_CLOEXEC; return 0;
    case F_GETFL:
        if (!is_ours(file)) break;
        return (file->kind == LP_FILE_OUTPUT ? O_WRONLY : O_RDONLY) |
               (file->nonblocking ? O_NONBLOCK : 0);
    case F_SETFL:
        if (!is_ours(file)) break;
        file->nonblocking = arguments[2] & O_NONBLOCK;
        return 0;
    case F_SETLKW:
    case F_OFD_SETLKW:
        return lock_or_wait(
            kernel,
            fcntl(file->host_fd, command == F_SETLKW ? F_SETLK : F_OFD_SETLK, arguments[2]));
    case F_SETOWN:
        return lp_host_result(
            fcntl(file->host_fd, command, lp_host_pid(kernel, (pid_t)arguments[2])));
    case F_GETOWN_EX: lp_syscall_wrote(kernel, arguments[2], sizeof(struct f_owner_ex)); break;
    case F_GETLK:
    case F_OFD_GETLK: lp_syscall_wrote(kernel, arguments[2], sizeof(struct flock)); break;
    default:
        if (is_ours(file)) return -EINVAL;
    }
    return lp_host_result(syscall(SYS_fcntl, file->host_fd, command, arguments[2]));
}

static size_t ioctl_output_bytes(unsigned request)
{
    enum { KERNEL_TERMIOS_BYTES = 36, INTERFACE_REQUEST_BYTES = 40, SOCKET_REQUESTS = 0x89 };
    switch (request) {
    case TCGETS: return KERNEL_TERMIOS_BYTES;
    case TIOCGWINSZ: return sizeof(struct winsize);
    case TIOCGPGRP:
    case TIOCGSID:
    case TIOCOUTQ:
    case FIONREAD: return sizeof(int);
    default:
        if (_IOC_TYPE(request) == SOCKET_REQUESTS) return INTERFACE_REQUEST_BYTES;
        return _IOC_DIR(request) & _IOC_READ ? _IOC_SIZE(request) : 0;
    }
}

static int64_t call_ioctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    enum { CLONE_FILE = 0x40049409 }; /* FICLONE, whose argument is a descriptor. */
    lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    unsigned request = (unsigned)arguments[1];
    if (request == FIOCLEX || request == FIONCLEX) {
        file->close_on_exec = request == FIOCLEX;
        return 0;
    }
    if (request == FIONBIO && is_ours(file)) {
        int on = 0;
        int64_t result = lp_syscall_get(kernel, arguments[2], &on, sizeof on);
        file->nonblocking = on;
        return result;
    }
    if (request == CLONE_FILE) return -EOPNOTSUPP;
    if (file->kind == LP_FILE_OUTPUT) return -ENOTTY;
    if (request == TIOCGPTPEER)
        return lp_file_adopt(kernel, lp_host_result(ioctl(file->host_fd, request, arguments[2])),
                             LP_FILE_EXTERNAL, arguments[2] & O_CLOEXEC);
    int64_t result = lp_host_result(syscall(SYS_ioctl, file->host_fd, request, arguments[2]));
    if (result >= 0) lp_syscall_wrote(kernel, arguments[2], ioctl_output_bytes(request));
    return result;
}

static int64_t call_lseek(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    /* A program that asks is told of a pipe. One that goes back to patch a header still can. */
    bool only_asks = !arguments[1] && (int)arguments[2] == SEEK_CUR;
    if (file->kind == LP_FILE_OUTPUT && (only_asks || !file->is_stored)) return -ESPIPE;
    if ((int)arguments[2] == SEEK_SET) file->listed = arguments[1];
    return lp_host_result(lseek(file->host_fd, (off_t)arguments[1], (int)arguments[2]));
}

static int64_t adopt_pair(lp_linux *kernel, const int *host_fds, bool close_on_exec,
                          uint64_t address)
{
    int fds[2];
    for (size_t i = 0; i < LP_COUNT_OF(fds); i++)
        fds[i] = (int)lp_file_adopt(kernel, host_fds[i], LP_FILE_INTERNAL, close_on_exec);
    if (fds[1] >= 0) return lp_syscall_put(kernel, address, fds, sizeof fds);
    close_file(lp_file_at(kernel, (uint64_t)fds[0]));
    return fds[1];
}

static int64_t call_pipe2(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int ends[2];
    if (pipe2(ends, (int)arguments[1]) != 0) return -errno;
    return adopt_pair(kernel, ends, arguments[1] & O_CLOEXEC, arguments[0]);
}

static int64_t call_pipe(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_pipe2(kernel, thread, (const uint64_t[]){arguments[0], 0});
}

static int64_t call_socketpair(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int ends[2];
    if (socketpair((int)arguments[0], (int)arguments[1], (int)arguments[2], ends) != 0)
        return -errno;
    return adopt_pair(kernel, ends, arguments[1] & SOCK_CLOEXEC, arguments[3]);
}

static int64_t call_eventfd2(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_file_adopt(kernel, lp_host_result(eventfd((unsigned)arguments[0], (int)arguments[1])),
                         LP_FILE_INTERNAL, arguments[1] & EFD_CLOEXEC);
}

static int64_t call_eventfd(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_eventfd2(kernel, thread, (const uint64_t[]){arguments[0], 0});
}

const lp_syscall_rule lp_descriptor_calls[] = {LP_QUIET(close, call_close),
                                               LP_QUIET(close_range, call_close_range),
                                               LP_QUIET(dup, call_dup),
                                               LP_QUIET(dup2, call_dup2),
                                               LP_QUIET(dup3, call_dup3),
                                               LP_QUIET(eventfd, call_eventfd),
                                               LP_QUIET(eventfd2, call_eventfd2),
                                               LP_EXTERNAL(fcntl, call_fcntl),
                                               LP_EXTERNAL(flock, call_flock),
                                               LP_EXTERNAL(ioctl, call_ioctl),
                                               LP_EXTERNAL(lseek, call_lseek),
                                               LP_QUIET(pipe, call_pipe),
                                               LP_QUIET(pipe2, call_pipe2),
                                               LP_QUIET(socketpair, call_socketpair),
                                               {0}};
