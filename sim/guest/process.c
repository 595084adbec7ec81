#include "sim/guest/process.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "sim/guest/ring.h"
#include "sim/guest/safe_fork.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_MESSAGE_BYTES = 1 << 30 };

/* It goes through the pipe, which also shows when the child dies. */
typedef struct {
    uint32_t kind, size;
    uint64_t ring_end; /* 0 for a message that is too long for the ring, and follows in the pipe. */
} message_header;

typedef struct {
    lp_status status;
    lp_error error;
} failure;

struct lp_channel {
    int fd;
    lp_ring *ring;
};

struct lp_process {
    pid_t pid; /* 0 once it has been waited for. */
    int fd;
    lp_ring *ring;
    uint64_t ring_end;     /* Of the last message read from it. */
    int interrupt_fd;      /* Ctrl-C goes to the child, which ends its region and reports. */
    double interrupted_at; /* 0 until then. */
    bool interrupt_was_blocked, ended;
    LP_ARRAY(char) buffer;
};

static bool write_all(int fd, const void *bytes, size_t size)
{
    for (const char *next = bytes; size;) {
        ssize_t written = write(fd, next, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

static void join(const struct iovec *parts, size_t count, void *bytes)
{
    for (size_t i = 0; i < count; i++)
        if (parts[i].iov_len) bytes = mempcpy(bytes, parts[i].iov_base, parts[i].iov_len);
}

lp_status lp_channel_send_parts(lp_channel *parent, uint32_t kind, const struct iovec *parts,
                                size_t count, lp_error *err)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].iov_len;
    if (size > MAX_MESSAGE_BYTES)
        return lp_fail(err, LP_UNSUPPORTED, "a message of %zu bytes is too long to send", size);
    message_header header = {kind, (uint32_t)size, 0};
    if (size && size <= LP_RING_MAX_PIECE_BYTES) {
        header.ring_end = lp_ring_reserve(parent->ring, size);
        join(parts, count, lp_ring_piece(parent->ring, header.ring_end, size));
    }
    bool sent = write_all(parent->fd, &header, sizeof header);
    for (size_t i = 0; i < count && sent && !header.ring_end; i++)
        sent = write_all(parent->fd, parts[i].iov_base, parts[i].iov_len);
    return sent ? LP_OK : lp_fail_errno(err, "cannot report from the program's process");
}

lp_status lp_channel_send(lp_channel *parent, uint32_t kind, const void *bytes, size_t size,
                          lp_error *err)
{
    return lp_channel_send_parts(parent, kind, &(struct iovec){(void *)bytes, size}, 1, err);
}

/* The parent's handlers would clean up the parent's files. A sanitizer's are worth keeping. */
static void drop_parents_handlers(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT};
    for (size_t i = 0; i < LP_COUNT_OF(signals); i++)
        if (signal(signals[i], SIG_DFL) == SIG_IGN) signal(signals[i], SIG_IGN);
}

static _Noreturn void be_child(lp_process_main *child_main, void *context, lp_channel channel,
                               pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
    drop_parents_handlers();
    failure result = {0};
    result.status = child_main(context, &channel, &result.error);
    bool failed = result.status != LP_OK;
    lp_error unsent;
    lp_channel_send(&channel, failed ? LP_MESSAGE_ERROR : LP_MESSAGE_END, &result,
                    failed ? sizeof result : 0, &unsent);
    _exit(0);
}

static sigset_t only_interrupt(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    return set;
}

lp_status lp_process_start(lp_process_main *child_main, void *context, lp_process **out,
                           lp_error *err)
{
    int ends[2];
    lp_ring *ring = lp_ring_new();
    if (!ring || pipe2(ends, O_CLOEXEC) != 0) {
        lp_status failed = lp_fail_errno(err, "cannot make a channel to the program's process");
        lp_ring_free(ring);
        return failed;
    }

    sigset_t interrupt = only_interrupt(), before;
    pthread_sigmask(SIG_BLOCK, &interrupt, &before);
    pid_t parent = getpid(), pid = lp_safe_fork();
    if (pid == 0) {
        close(ends[0]);
        be_child(child_main, context, (lp_channel){ends[1], ring}, parent);
    }
    lp_status status = pid < 0 ? lp_fail_errno(err, "cannot start a process") : LP_OK;
    close(ends[1]);

    lp_process *process = LP_NEW(lp_process);
    process->pid = LP_MAX(pid, 0);
    process->fd = ends[0];
    process->ring = ring;
    process->interrupt_fd = signalfd(-1, &interrupt, SFD_CLOEXEC | SFD_NONBLOCK);
    process->interrupt_was_blocked = sigismember(&before, SIGINT);
    if (status == LP_OK)
        *out = process;
    else
        lp_process_free(process);
    return status;
}

static lp_status explain_death(lp_process *process, lp_error *err)
{
    int status = 0;
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR) continue;
    process->pid = 0;
    if (!WIFSIGNALED(status))
        return lp_fail(err, LP_SYSTEM, "the program's process ended early, with status %d",
                       WEXITSTATUS(status));
    int signal_number = WTERMSIG(status);
    return lp_fail(err, LP_SYSTEM, "the program's process was ended by signal %d (%s)%s",
                   signal_number, strsignal(signal_number),
                   signal_number == SIGKILL ? "; the machine may have run out of memory" : "");
}

/* False when the user has run out of patience. timeout(1) sends its signal twice at once. */
static bool pass_on_interrupt(lp_process *process)
{
    enum { PATIENCE_SECONDS = 1 };
    struct signalfd_siginfo info;
    while (read(process->interrupt_fd, &info, sizeof info) > 0) continue;
    if (process->interrupted_at > 0)
        return lp_wall_seconds() - process->interrupted_at < PATIENCE_SECONDS;
    process->interrupted_at = lp_wall_seconds();
    kill(process->pid, SIGINT);
    return true;
}

static lp_status read_all(lp_process *process, void *bytes, size_t size, lp_error *err)
{
    for (char *next = bytes; size;) {
        struct pollfd watched[] = {{process->fd, POLLIN, 0}, {process->interrupt_fd, POLLIN, 0}};
        /* The only signals that our caller catches are requests to stop. */
        bool caught_signal = poll(watched, LP_COUNT_OF(watched), -1) < 0 && errno == EINTR;
        if ((caught_signal || watched[1].revents) && !pass_on_interrupt(process))
            return lp_fail(err, LP_INTERRUPTED, "interrupted");
        if (!watched[0].revents) continue;
        ssize_t got = read(process->fd, next, size);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) return explain_death(process, err);
        next += got;
        size -= (size_t)got;
    }
    return LP_OK;
}

lp_status lp_process_receive(lp_process *process, lp_message *message, lp_error *err)
{
    *message = (lp_message){.kind = LP_MESSAGE_END};
    if (process->ended) return LP_OK;
    if (!process->pid) return lp_fail(err, LP_SYSTEM, "the program's process has gone");
    lp_ring_release(process->ring, process->ring_end);
    message_header header;
    lp_status status = read_all(process, &header, sizeof header, err);
    if (status != LP_OK) return status;
    if (header.size > MAX_MESSAGE_BYTES)
        return lp_fail(err, LP_SYSTEM, "the program has damaged the process that hosts it");
    *message = (lp_message){header.kind, header.size, NULL};
    if (header.ring_end) {
        process->ring_end = header.ring_end;
        message->bytes = lp_ring_piece(process->ring, header.ring_end, header.size);
    } else {
        LP_RESERVE(process->buffer, (size_t)header.size + 1);
        message->bytes = process->buffer.items;
        if ((status = read_all(process, process->buffer.items, header.size, err)) != LP_OK)
            return status;
    }
    process->ended = header.kind == LP_MESSAGE_END || header.kind == LP_MESSAGE_ERROR;
    if (header.kind != LP_MESSAGE_ERROR) return LP_OK;
    const failure *result = message->bytes;
    *err = result->error;
    return result->status;
}

bool lp_process_interrupted(const lp_process *process)
{
    return process->interrupted_at > 0;
}

void lp_process_free(lp_process *process)
{
    if (!process) return;
    if (process->pid) {
        if (!process->ended) kill(process->pid, SIGKILL);
        while (waitpid(process->pid, NULL, 0) < 0 && errno == EINTR) continue;
    }
    close(process->fd);
    if (process->interrupt_fd >= 0) {
        struct signalfd_siginfo answered;
        while (read(process->interrupt_fd, &answered, sizeof answered) > 0) continue;
        close(process->interrupt_fd);
    }
    sigset_t interrupt = only_interrupt();
    if (!process->interrupt_was_blocked) pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
    lp_ring_free(process->ring);
    free(process->buffer.items);
    free(process);
}
