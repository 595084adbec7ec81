/* The calls that move bytes from one descriptor to another, and never through the guest's memory.
 */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool may_wait(const lp_file *file)
{
    return file->kind == LP_FILE_EXTERNAL || file->kind == LP_FILE_INTERNAL;
}

/* The host's descriptor would give other bytes than the guest is to see. Linux cannot splice every
 * file either, so programs fall back on read(). */
static bool is_pretended(const lp_file *file)
{
    return file->kind == LP_FILE_RANDOM || file->kind == LP_FILE_MEMORY || file->takes_signals ||
           file->thread;
}

/* `offset_address` is where the call has left its place in the file, or 0 for the file's own. */
static void note_written(lp_linux *kernel, const lp_file *file, uint64_t offset_address,
                         int64_t size)
{
    int64_t end;
    const bool has_offset =
        offset_address && lp_syscall_get(kernel, offset_address, &end, sizeof end) == 0;
    lp_syscall_wrote(kernel, offset_address, sizeof end);
    lp_file_was_written(kernel, file, has_offset ? end - size : -1, size);
}

static int64_t call_sendfile(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    lp_syscall *call = &thread->call;
    if (file->is_stored) lp_change_begin(kernel);
    for (;;) {
        int64_t result = lp_file_await(kernel, file, POLLOUT);
        if (lp_syscall_is_waiting(result)) return result;
        if (result == 0) {
            int flags = may_wait(file) ? lp_begin_nonblocking(file->host_fd) : 0;
            result = lp_host_result(syscall(SYS_sendfile, file->host_fd,
                                            lp_host_fd(kernel, arguments[1]), arguments[2],
                                            arguments[3] - call->progress));
            if (may_wait(file)) fcntl(file->host_fd, F_SETFL, flags);
        }
        if (result <= 0) return call->progress ? (int64_t)call->progress : result;
        lp_syscall_wrote(kernel, arguments[2], sizeof(off_t));
        note_written(kernel, file, 0, result);
        call->progress += (uint64_t)result;
        if (!may_wait(file) || call->progress == arguments[3]) return (int64_t)call->progress;
    }
}

static int64_t call_copy_file_range(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *from = lp_file_at(kernel, arguments[0]), *to = lp_file_at(kernel, arguments[2]);
    if (!from || !to) return -EBADF;
    /* Only a regular file will do, and a repeatable guest's output looks like a pipe. */
    if (from->kind != LP_FILE_PLAIN || to->kind != LP_FILE_PLAIN) return -EINVAL;
    if (to->is_stored) lp_change_begin(kernel);
    int64_t result = lp_host_result(syscall(SYS_copy_file_range, from->host_fd, arguments[1],
                                            to->host_fd, arguments[3], arguments[4], arguments[5]));
    if (result <= 0) return result;
    lp_syscall_wrote(kernel, arguments[1], sizeof(off_t));
    note_written(kernel, to, arguments[3], result);
    return result;
}

static int64_t await_both(lp_linux *kernel, const lp_file *from, const lp_file *to, uint64_t flags)
{
    if (!from || !to) return -EBADF;
    if (is_pretended(from) || is_pretended(to)) return -EINVAL;
    int64_t result = lp_file_await(kernel, from, POLLIN);
    if (result == 0) result = lp_file_await(kernel, to, POLLOUT);
    return lp_syscall_is_waiting(result) && flags & SPLICE_F_NONBLOCK ? -EAGAIN : result;
}

/* Both ends were ready, so only another process can have taken that away. */
static int64_t try_again_if_busy(lp_linux *kernel, int64_t result, uint64_t flags)
{
    return result == -EAGAIN && !(flags & SPLICE_F_NONBLOCK)
               ? lp_syscall_poll(kernel, LP_SYSCALL_RESTARTS)
               : result;
}

/* What an inherited pipe is about to give, since lp_reads must see it. Returns how much, or -1. */
static ssize_t peek_at_stream(const lp_file *from, void *bytes, size_t size)
{
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0) return -1;
    ssize_t got = tee(from->host_fd, copy[1], size, SPLICE_F_NONBLOCK);
    if (got > 0) got = read(copy[0], bytes, (size_t)got);
    close(copy[0]);
    close(copy[1]);
    return got;
}

static int64_t call_splice(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *from = lp_file_at(kernel, arguments[0]), *to = lp_file_at(kernel, arguments[2]);
    uint64_t size = arguments[4];
    int64_t result = size ? await_both(kernel, from, to, arguments[5]) : 0;
    if (result < 0 || !size) return result;
    char coming[64 << 10];
    const ssize_t peeked =
        from->stream ? peek_at_stream(from, coming, LP_MIN(size, sizeof coming)) : -1;
    if (peeked > 0) size = (uint64_t)peeked;

    if (to->is_stored) lp_change_begin(kernel);
    const int to_flags = may_wait(to) ? lp_begin_nonblocking(to->host_fd) : 0;
    result = lp_host_result(syscall(SYS_splice, from->host_fd, arguments[1], to->host_fd,
                                    arguments[3], size, arguments[5]));
    if (may_wait(to)) fcntl(to->host_fd, F_SETFL, to_flags);
    if (result < 0) return try_again_if_busy(kernel, result, arguments[5]);
    if (peeked >= result) lp_reads_take(&kernel->reads, from->stream, coming, (size_t)result);
    lp_syscall_wrote(kernel, arguments[1], sizeof(off_t));
    note_written(kernel, to, arguments[3], result);
    return result;
}

static int64_t call_tee(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *from = lp_file_at(kernel, arguments[0]), *to = lp_file_at(kernel, arguments[1]);
    int64_t result = arguments[2] ? await_both(kernel, from, to, arguments[3]) : 0;
    if (result < 0 || !arguments[2]) return result;
    result = lp_host_result(syscall(SYS_tee, from->host_fd, to->host_fd, arguments[2],
                                    arguments[3] | SPLICE_F_NONBLOCK));
    return try_again_if_busy(kernel, result, arguments[3]);
}

const lp_syscall_rule lp_splicing_calls[] = {LP_EXTERNAL(copy_file_range, call_copy_file_range),
                                             LP_EXTERNAL(sendfile, call_sendfile),
                                             LP_EXTERNAL(splice, call_splice),
                                             LP_EXTERNAL(tee, call_tee),
                                             {0}};
