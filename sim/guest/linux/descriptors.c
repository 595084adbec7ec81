/* The guest's file descriptors. Each stands for one of the host's, so it can never reach ours. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

lp_file *lp_file_at(lp_linux *kernel, uint64_t fd)
{
    uint32_t index = (uint32_t)fd;
    bool is_open = index < LP_MAX_FILES && kernel->files[index].kind != LP_FILE_CLOSED;
    return is_open ? &kernel->files[index] : NULL;
}

int lp_host_fd(lp_linux *kernel, uint64_t fd)
{
    const lp_file *file = lp_file_at(kernel, fd);
    return file ? file->host_fd : -1;
}

int lp_host_folder_fd(lp_linux *kernel, uint64_t fd)
{
    return (int)fd == AT_FDCWD ? AT_FDCWD : lp_host_fd(kernel, fd);
}

lp_file_kind lp_file_kind_of(int host_fd)
{
    struct stat status;
    if (fstat(host_fd, &status) != 0) return LP_FILE_PLAIN;
    bool may_wait = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ||
                    (S_ISCHR(status.st_mode) && isatty(host_fd));
    return may_wait ? LP_FILE_EXTERNAL : LP_FILE_PLAIN;
}

static int64_t add(lp_linux *kernel, lp_file file, int lowest)
{
    for (int fd = lowest; fd < LP_MAX_FILES; fd++) {
        if (kernel->files[fd].kind != LP_FILE_CLOSED) continue;
        kernel->files[fd] = file;
        return fd;
    }
    close(file.host_fd);
    return -EMFILE;
}

int64_t lp_file_adopt(lp_linux *kernel, int64_t host_fd, lp_file_kind kind, bool close_on_exec)
{
    if (host_fd < 0) return host_fd;
    return add(kernel,
               (lp_file){.kind = kind, .host_fd = (int)host_fd, .close_on_exec = close_on_exec}, 0);
}

int64_t lp_file_duplicate(lp_linux *kernel, const lp_file *file, int lowest, bool close_on_exec)
{
    if (!file) return -EBADF;
    if (lowest < 0 || lowest >= LP_MAX_FILES) return -EINVAL;
    lp_file copy = *file;
    copy.close_on_exec = close_on_exec;
    copy.host_fd = fcntl(file->host_fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return copy.host_fd < 0 ? -errno : add(kernel, copy, lowest);
}

/* Standard input, or another that the shell has opened, as for `3<file` or `<(command)`. */
static void inherit(lp_linux *kernel, int fd)
{
    lp_file file = {.kind = lp_file_kind_of(fd), .host_fd = fd};
    bool is_input = fd == STDIN_FILENO || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (file.kind == LP_FILE_EXTERNAL && is_input && !isatty(fd)) file.kind = LP_FILE_INPUT;
    lp_file_duplicate(kernel, &file, fd, false);
}

void lp_files_inherit(lp_linux *kernel, bool output_to_stderr)
{
    lp_file output = {.kind = LP_FILE_OUTPUT, .host_fd = STDOUT_FILENO};
    lp_file errors = {.kind = LP_FILE_OUTPUT, .host_fd = STDERR_FILENO};
    inherit(kernel, STDIN_FILENO);
    lp_file_duplicate(kernel, output_to_stderr ? &errors : &output, STDOUT_FILENO, false);
    lp_file_duplicate(kernel, &errors, STDERR_FILENO, false);
    /* All that we open ourselves is closed on exec. */
    for (int fd = STDERR_FILENO + 1; fd < LP_MAX_FILES; fd++)
        if (fcntl(fd, F_GETFD) == 0) inherit(kernel, fd);
}

static int64_t close_file(lp_file *file)
{
    if (!file) return -EBADF;
    file->kind = LP_FILE_CLOSED;
    return lp_host_result(close(file->host_fd));
}

void lp_files_close(lp_linux *kernel, bool only_for_exec)
{
    for (unsigned fd = 0; fd < LP_MAX_FILES; fd++)
        if (!only_for_exec || kernel->files[fd].close_on_exec) close_file(lp_file_at(kernel, fd));
}

static bool is_ours(const lp_file *file)
{
    return file->kind == LP_FILE_INPUT || file->kind == LP_FILE_OUTPUT;
}

void lp_file_watch(lp_linux *kernel, const lp_file *file, short events)
{
    if (file->kind != LP_FILE_INTERNAL || kernel->forked_pid || kernel->children.count)
        LP_PUSH(kernel->awaited, (struct pollfd){file->host_fd, events, 0});
}

int64_t lp_file_await(lp_linux *kernel, const lp_file *file, short events)
{
    if (file->kind != LP_FILE_EXTERNAL && file->kind != LP_FILE_INTERNAL &&
        file->kind != LP_FILE_INPUT)
        return 0;
    struct pollfd query = {file->host_fd, events, 0};
    if (poll(&query, 1, 0) > 0) return 0;
    if (is_ours(file) ? file->nonblocking : fcntl(file->host_fd, F_GETFL) & O_NONBLOCK)
        return -EAGAIN;
    lp_file_watch(kernel, file, events);
    return LP_SYSCALL_RESTARTS;
}

static int64_t call_close(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return close_file(lp_file_at(kernel, arguments[0]));
}

static int64_t call_close_range(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint32_t last = LP_MIN((uint32_t)arguments[1], LP_MAX_FILES - 1);
    for (uint32_t fd = (uint32_t)arguments[0]; fd <= last; fd++) {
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
    if (!file || target >= LP_MAX_FILES) return -EBADF;
    if (file == &kernel->files[target]) return -EINVAL;
    close_file(lp_file_at(kernel, target));
    return lp_file_duplicate(kernel, file, (int)target, arguments[2] & O_CLOEXEC);
}

static int64_t call_dup2(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = call_dup3(kernel, thread, (const uint64_t[]){arguments[0], arguments[1], 0});
    return result == -EINVAL ? (int)arguments[1] : result;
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
    int64_t result = lp_host_result(syscall(SYS_ioctl, file->host_fd, request, arguments[2]));
    if (result >= 0) lp_syscall_wrote(kernel, arguments[2], ioctl_output_bytes(request));
    return result;
}

static int64_t call_lseek(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    if (file->kind == LP_FILE_OUTPUT) return -ESPIPE;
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

const lp_syscall_rule lp_descriptor_calls[] = {LP_EXTERNAL(close, call_close),
                                               LP_EXTERNAL(close_range, call_close_range),
                                               LP_EXTERNAL(dup, call_dup),
                                               LP_EXTERNAL(dup2, call_dup2),
                                               LP_EXTERNAL(dup3, call_dup3),
                                               LP_EXTERNAL(eventfd, call_eventfd),
                                               LP_EXTERNAL(eventfd2, call_eventfd2),
                                               LP_EXTERNAL(fcntl, call_fcntl),
                                               LP_EXTERNAL(ioctl, call_ioctl),
                                               LP_EXTERNAL(lseek, call_lseek),
                                               LP_EXTERNAL(pipe, call_pipe),
                                               LP_EXTERNAL(pipe2, call_pipe2),
                                               LP_EXTERNAL(socketpair, call_socketpair),
                                               {0}};
