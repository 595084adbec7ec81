/* Reading and writing. No call may stall the host while another of the guest's threads could run,
 * and the pace of whatever feeds or drains a repeatable guest's standard streams must not show. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

/* How long standard input may pause before a read returns with less than it asked for. */
enum { INPUT_PATIENCE_MS = 2000 };
enum { MAX_PATCH_BYTES = 16 << 20 };

typedef struct {
    struct iovec pieces[IOV_MAX];
    size_t first, count;
} buffers;

static int64_t gather(const lp_linux *kernel, uint64_t address, uint64_t count, buffers *out)
{
    if (count > IOV_MAX) return -EINVAL;
    out->first = 0;
    out->count = count;
    return lp_syscall_get(kernel, address, out->pieces, count * sizeof *out->pieces);
}

static void one_buffer(uint64_t address, uint64_t size, buffers *out)
{
    out->first = 0;
    out->count = 1;
    out->pieces[0] = (struct iovec){lp_guest_pointer(address), size};
}

/* Moves past bytes that have been transferred. `filled` is the kernel to tell of them, or NULL. */
static void advance(buffers *all, uint64_t bytes, lp_linux *filled)
{
    for (; all->first < all->count; all->first++) {
        struct iovec *piece = &all->pieces[all->first];
        uint64_t used = LP_MIN(bytes, piece->iov_len);
        if (filled) lp_syscall_wrote(filled, (uintptr_t)piece->iov_base, used);
        piece->iov_base = lp_guest_pointer((uintptr_t)piece->iov_base + used);
        piece->iov_len -= used;
        bytes -= used;
        if (piece->iov_len) break;
    }
}

static void note_stream(lp_linux *kernel, const lp_file *file, const buffers *all, size_t bytes)
{
    if (!bytes) lp_reads_take(&kernel->reads, file->stream, NULL, 0);
    for (const struct iovec *piece = all->pieces + all->first; bytes; piece++) {
        const size_t used = LP_MIN(bytes, piece->iov_len);
        if (used) lp_reads_take(&kernel->reads, file->stream, piece->iov_base, used);
        bytes -= used;
    }
}

static int64_t read_some(lp_linux *kernel, const lp_file *file, buffers *all)
{
    int64_t got = lp_host_result(
        syscall(SYS_readv, file->host_fd, all->pieces + all->first, all->count - all->first));
    if (got >= 0 && file->stream) note_stream(kernel, file, all, (size_t)got);
    if (got > 0) advance(all, (uint64_t)got, kernel);
    return got;
}

static int64_t read_random(lp_linux *kernel, buffers *all)
{
    uint64_t total = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct iovec *piece = &all->pieces[i];
        if (lp_memory_extent(&kernel->memory, (uintptr_t)piece->iov_base, piece->iov_len,
                             PROT_WRITE) != piece->iov_len)
            return -EFAULT;
        lp_fill_random(&kernel->device_random_state, piece->iov_base, piece->iov_len);
        total += piece->iov_len;
    }
    advance(all, total, kernel);
    return (int64_t)total;
}

static bool input_comes(const lp_linux *kernel, const lp_file *file)
{
    struct pollfd watched[] = {{file->host_fd, POLLIN, 0}, {kernel->signal_fd, POLLIN, 0}};
    return poll(watched, LP_COUNT_OF(watched), INPUT_PATIENCE_MS) > 0 && watched[0].revents;
}

static int64_t read_buffers(lp_linux *kernel, lp_thread *thread, buffers *all)
{
    lp_syscall *call = &thread->call;
    const lp_file *file = lp_file_at(kernel, call->arguments[0]);
    if (!file || file->kind == LP_FILE_OUTPUT) return -EBADF;
    if (file->kind == LP_FILE_RANDOM) return read_random(kernel, all);
    advance(all, 0, NULL);
    if (all->first == all->count) return 0;
    if (file->takes_signals)
        return lp_signal_file_read(kernel, thread, file,
                                   (uintptr_t)all->pieces[all->first].iov_base,
                                   all->pieces[all->first].iov_len);
    if (file->kind == LP_FILE_INPUT && !call->retried) input_comes(kernel, file);
    int64_t total = lp_file_await(kernel, file, POLLIN);
    if (lp_syscall_is_waiting(total)) total = lp_socket_wait(kernel, call, file, POLLIN, total);
    if (total < 0 || (total = read_some(kernel, file, all)) <= 0) return total;
    while (file->kind == LP_FILE_INPUT && all->first < all->count && input_comes(kernel, file)) {
        int64_t got = read_some(kernel, file, all);
        if (got <= 0) break;
        total += got;
    }
    return total;
}

/* Writes what a file that is ready can take at once. */
static int64_t write_some(const lp_file *file, const buffers *all)
{
    const struct iovec *pieces = all->pieces + all->first;
    size_t count = all->count - all->first;
    if (file->kind != LP_FILE_EXTERNAL && file->kind != LP_FILE_INTERNAL)
        return lp_host_result(syscall(SYS_writev, file->host_fd, pieces, count));
    struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = count};
    int64_t sent = lp_host_result(syscall(SYS_sendmsg, file->host_fd, &message, MSG_DONTWAIT));
    if (sent != -ENOTSOCK) return sent;
    /* A pipe takes this much whole, from however many pieces. */
    struct iovec part[IOV_MAX];
    size_t taken = 0;
    for (size_t room = PIPE_BUF; taken < count && room; room -= part[taken++].iov_len)
        part[taken] = (struct iovec){pieces[taken].iov_base, LP_MIN(pieces[taken].iov_len, room)};
    return lp_host_result(syscall(SYS_writev, file->host_fd, part, taken));
}

static int64_t rename_thread(lp_linux *kernel, const lp_file *file, struct iovec text)
{
    char name[sizeof kernel->threads.items->name] = "";
    size_t length = LP_MIN(text.iov_len, sizeof name - 1);
    if (lp_syscall_get(kernel, (uintptr_t)text.iov_base, name, length) < 0) return -EFAULT;
    if (file->thread > kernel->threads.count) return -ESRCH; /* After a fork. */
    memcpy(kernel->threads.items[file->thread - 1].name, name, sizeof name);
    lp_syscall_effect(kernel, LP_EFFECT_RENAMED, file->thread - 1, 0);
    return (int64_t)text.iov_len;
}

/* As a debugger or a hot patcher does, whatever the protection. */
static int64_t patch_memory(lp_linux *kernel, const buffers *all, uint64_t address)
{
    uint64_t done = 0;
    for (const struct iovec *piece = all->pieces; piece < all->pieces + all->count; piece++) {
        char *bytes = lp_alloc(LP_MIN(piece->iov_len, MAX_PATCH_BYTES) + 1, 1);
        uint64_t size = lp_memory_extent(&kernel->memory, address + done,
                                         LP_MIN(piece->iov_len, MAX_PATCH_BYTES), PROT_NONE);
        if (lp_syscall_get(kernel, (uintptr_t)piece->iov_base, bytes, size) < 0 ||
            !lp_memory_poke(&kernel->memory, address + done, bytes, size))
            size = 0;
        free(bytes);
        done += size;
        if (size < piece->iov_len) break;
    }
    if (!done) return -EIO;
    lp_syscall_effect(kernel, LP_EFFECT_PATCHED, address, done);
    return (int64_t)done;
}

/* An offset of -1 is the file's position. */
static int64_t write_at(lp_linux *kernel, const lp_file *file, const buffers *all, int64_t offset)
{
    if (file->kind == LP_FILE_MEMORY) {
        int64_t done = patch_memory(
            kernel, all, (uint64_t)(offset < 0 ? lseek(file->host_fd, 0, SEEK_CUR) : offset));
        if (done > 0 && offset < 0) lseek(file->host_fd, done, SEEK_CUR);
        return done;
    }
    if (file->is_stored) lp_change_begin(kernel);
    int64_t result = offset < 0 ? write_some(file, all)
                                : lp_host_result(syscall(SYS_pwritev, file->host_fd, all->pieces,
                                                         all->count, offset, 0));
    lp_file_was_written(kernel, file, offset, result);
    return result;
}

/* A repeatable guest takes the same time wherever its output goes. */
static void note_discarding(lp_linux *kernel, lp_file *file)
{
    struct stat status;
    if (!file->is_null)
        file->is_null = file->kind != LP_FILE_OUTPUT && fstat(file->host_fd, &status) == 0 &&
                                S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3)
                            ? 1
                            : -1;
    kernel->has_discarded = file->is_null > 0;
    if (kernel->has_discarded) lp_syscall_effect(kernel, LP_EFFECT_DISCARDED, 0, 0);
}

static int64_t write_buffers(lp_linux *kernel, lp_syscall *call, buffers *all)
{
    lp_file *file = lp_file_at(kernel, call->arguments[0]);
    if (!file) return -EBADF;
    note_discarding(kernel, file);
    if (file->thread && all->count) return rename_thread(kernel, file, all->pieces[0]);
    advance(all, call->progress, NULL);
    /* A datagram may be empty. */
    if (all->first == all->count) return lp_host_result(write(file->host_fd, "", 0));
    while (all->first < all->count) {
        int64_t result = lp_file_await(kernel, file, POLLOUT);
        if (lp_syscall_is_waiting(result))
            result = lp_socket_wait(kernel, call, file, POLLOUT, result);
        if (lp_syscall_is_waiting(result)) return result;
        if (result == 0) result = write_at(kernel, file, all, -1);
        if (result == -EAGAIN && file->kind == LP_FILE_OUTPUT) {
            poll(&(struct pollfd){file->host_fd, POLLOUT, 0}, 1, -1);
            continue;
        }
        if (result <= 0) return call->progress ? (int64_t)call->progress : result;
        call->progress += (uint64_t)result;
        if (file->kind == LP_FILE_PLAIN) break; /* It is full, or at its limit. */
        advance(all, (uint64_t)result, NULL);
    }
    return (int64_t)call->progress;
}

static int64_t call_read(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    one_buffer(arguments[1], arguments[2], &all);
    return read_buffers(kernel, thread, &all);
}

static int64_t call_readv(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    int64_t result = gather(kernel, arguments[1], arguments[2], &all);
    return result < 0 ? result : read_buffers(kernel, thread, &all);
}

static int64_t read_at(lp_linux *kernel, const uint64_t *arguments, buffers *all)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    if (file->kind == LP_FILE_RANDOM) return read_random(kernel, all);
    int64_t result = lp_host_result(
        syscall(SYS_preadv, file->host_fd, all->pieces, all->count, arguments[3], 0));
    if (result > 0) advance(all, (uint64_t)result, kernel);
    return result;
}

static int64_t call_pread(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    one_buffer(arguments[1], arguments[2], &all);
    return read_at(kernel, arguments, &all);
}

static int64_t call_preadv(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    int64_t result = gather(kernel, arguments[1], arguments[2], &all);
    return result < 0 ? result : read_at(kernel, arguments, &all);
}

static int64_t write_at_offset(lp_linux *kernel, const uint64_t *arguments, const buffers *all)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    return (int64_t)arguments[3] < 0 ? -EINVAL : write_at(kernel, file, all, (int64_t)arguments[3]);
}

static int64_t call_pwrite(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    one_buffer(arguments[1], arguments[2], &all);
    return write_at_offset(kernel, arguments, &all);
}

static int64_t call_pwritev(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    int64_t result = gather(kernel, arguments[1], arguments[2], &all);
    return result < 0 ? result : write_at_offset(kernel, arguments, &all);
}

static int64_t call_write(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    one_buffer(arguments[1], arguments[2], &all);
    return write_buffers(kernel, &thread->call, &all);
}

static int64_t call_writev(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    buffers all;
    int64_t result = gather(kernel, arguments[1], arguments[2], &all);
    return result < 0 ? result : write_buffers(kernel, &thread->call, &all);
}

const lp_syscall_rule lp_transfer_calls[] = {LP_EXTERNAL(pread64, call_pread),
                                             LP_EXTERNAL(pwrite64, call_pwrite),
                                             LP_EXTERNAL(pwritev, call_pwritev),
                                             LP_EXTERNAL(preadv, call_preadv),
                                             LP_EXTERNAL(read, call_read),
                                             LP_EXTERNAL(readv, call_readv),
                                             LP_EXTERNAL(write, call_write),
                                             LP_EXTERNAL(writev, call_writev),
                                             {0}};
