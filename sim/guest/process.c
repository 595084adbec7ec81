#include "sim/guest/process.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "sim/guest/control.h"
#include "sim/guest/ring.h"
#include "sim/guest/safe_fork.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_MESSAGE_BYTES = 1 << 30, PATIENCE_SECONDS = 1 };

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
    pid_t parent;
};

struct lp_process {
    pid_t pid; /* 0 once it has been waited for. */
    int fd;
    lp_ring *ring;
    uint64_t ring_end;     /* Of the last message read from it. */
    int interrupt_fd;      /* Ctrl-C goes to the child, which ends its region and reports. */
    int interrupter;       /* The first such signal, or 0. */
    double interrupted_at; /* When the last one that counts came. */
    bool insisted, ended;
    pthread_t starter;
    sigset_t newly_blocked; /* In that thread. */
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
        if (!(header.ring_end = lp_ring_reserve(parent->ring, size, parent->parent)))
            return lp_fail(err, LP_SYSTEM, "Longpole has gone");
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

static _Noreturn void be_child(lp_process_main *child_main, void *context, lp_channel channel)
{
    sigset_t abandon;
    sigemptyset(&abandon);
    sigaddset(&abandon, LP_SIGNAL_ABANDON);
    signal(LP_SIGNAL_ABANDON, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &abandon, NULL);
    if (prctl(PR_SET_PDEATHSIG, LP_SIGNAL_ABANDON) != 0 || getppid() != channel.parent) _exit(1);
    drop_parents_handlers();
    failure result = {0};
    result.status = child_main(context, &channel, &result.error);
    bool failed = result.status != LP_OK;
    lp_error unsent;
    lp_channel_send(&channel, failed ? LP_MESSAGE_ERROR : LP_MESSAGE_END, &result,
                    failed ? sizeof result : 0, &unsent);
    _exit(0);
}

/* A signal that is ignored, as under nohup, asks for nothing. A shell ignores Ctrl-C for each job
 * in the background, though, and SIGINT is still the way to end one with a report. */
static sigset_t stop_signals(void)
{
    static const int signals[] = LP_STOP_SIGNALS;
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LP_COUNT_OF(signals); i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        if (signals[i] == SIGINT || action.sa_handler != SIG_IGN) sigaddset(&set, signals[i]);
    }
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

    /* The child may be sent a request before it first runs. */
    sigset_t interrupt = stop_signals(), held = interrupt, before, after;
    sigaddset(&held, LP_SIGNAL_REQUEST);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    pid_t parent = getpid(), pid = lp_safe_fork();
    if (pid == 0) {
        close(ends[0]);
        be_child(child_main, context, (lp_channel){ends[1], ring, parent});
    }
    lp_status status = pid < 0 ? lp_fail_errno(err, "cannot start a process") : LP_OK;
    close(ends[1]);
    sigorset(&after, &before, &interrupt);
    pthread_sigmask(SIG_SETMASK, &after, NULL);

    lp_process *process = LP_NEW(lp_process);
    process->pid = LP_MAX(pid, 0);
    process->fd = ends[0];
    process->ring = ring;
    process->interrupt_fd = signalfd(-1, &interrupt, SFD_CLOEXEC | SFD_NONBLOCK);
    process->starter = pthread_self();
    process->newly_blocked = interrupt;
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&before, number) == 1) sigdelset(&process->newly_blocked, number);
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

static void signal_child(const lp_process *process, int signal_number, int value)
{
    sigqueue(process->pid, signal_number, (union sigval){.sival_int = value});
    siginfo_t stopped = {0};
    waitid(P_PID, (id_t)process->pid, &stopped, WSTOPPED | WNOHANG | WNOWAIT);
    if (stopped.si_pid) kill(process->pid, SIGCONT);
}

/* The first request goes to the program, and the second ends it. False on the third. timeout(1)
 * sends its signal twice at once, which is one request. */
static bool pass_on_interrupt(lp_process *process)
{
    struct signalfd_siginfo info;
    if (read(process->interrupt_fd, &info, sizeof info) <= 0) return true;
    if (process->interrupter && lp_wall_seconds() - process->interrupted_at < PATIENCE_SECONDS)
        return true;
    if (process->insisted) return false;
    process->insisted = process->interrupter;
    process->interrupted_at = lp_wall_seconds();
    if (!process->insisted) process->interrupter = (int)info.ssi_signo;
    signal_child(process, LP_SIGNAL_REQUEST, process->insisted ? SIGKILL : process->interrupter);
    return true;
}

static lp_status read_all(lp_process *process, void *bytes, size_t size, lp_error *err)
{
    for (char *next = bytes; size;) {
        struct pollfd watched[] = {{process->fd, POLLIN, 0}, {process->interrupt_fd, POLLIN, 0}};
        int limit_ms = process->insisted ? PATIENCE_SECONDS * 1000 : -1;
        bool is_stuck = poll(watched, LP_COUNT_OF(watched), limit_ms) == 0;
        if (is_stuck || (watched[1].revents && !pass_on_interrupt(process))) {
            kill(process->pid, SIGKILL);
            explain_death(process, err);
            return lp_fail(err, LP_INTERRUPTED, "interrupted");
        }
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
    return process->interrupter;
}

/* A program that must run on does so meanwhile, and Ctrl-C still reaches it. */
static void abandon(lp_process *process)
{
    signal_child(process, LP_SIGNAL_ABANDON, 0);
    lp_message unwanted;
    lp_error unused;
    while (!process->ended && lp_process_receive(process, &unwanted, &unused) == LP_OK) continue;
    if (process->pid && !process->ended) kill(process->pid, SIGKILL);
}

/* Ctrl-C has had its answer in the facts. The other requests go on to the caller. */
static void give_back_requests(const lp_process *process)
{
    int owed = process->interrupter == SIGINT ? 0 : process->interrupter;
    for (struct signalfd_siginfo late; read(process->interrupt_fd, &late, sizeof late) > 0;)
        if (late.ssi_signo != SIGINT) owed = (int)late.ssi_signo;
    close(process->interrupt_fd);
    if (owed) kill(getpid(), owed);
}

void lp_process_finish(lp_process *process)
{
    if (process->pid && !process->ended) abandon(process);
    while (process->pid && waitpid(process->pid, NULL, 0) < 0 && errno == EINTR) continue;
    process->pid = 0;
    if (process->interrupt_fd >= 0) give_back_requests(process);
    process->interrupt_fd = -1;
    if (!pthread_equal(process->starter, pthread_self())) return;
    pthread_sigmask(SIG_UNBLOCK, &process->newly_blocked, NULL);
    sigemptyset(&process->newly_blocked);
}

void lp_process_free(lp_process *process)
{
    if (!process) return;
    lp_process_finish(process);
    close(process->fd);
    lp_ring_free(process->ring);
    free(process->buffer.items);
    free(process);
}
