#include "sim/guest/process.h"
#include "base/alloc.h"
#include "sim/guest/companion.h"
#include "sim/guest/control.h"
#include "sim/guest/ring.h"
#include "sim/guest/wire.h"
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal handler may cancel, so there is nothing to wait on: it is looked for this often. */
enum { PATIENCE_SECONDS = 1, CANCEL_POLL_MILLISECONDS = 50 };
enum { ASKED = 1, INSISTED }; /* Counts of requests. */

struct lp_process {
    pid_t pid; /* 0 once it has been waited for. */
    int fd;
    lp_ring *ring;
    uint64_t ring_end;   /* Of the last message read from it. */
    lp_cancel *cancel;   /* May be NULL. */
    int interrupt_fd;    /* Ctrl-C goes to the child, which ends its region and reports. Or -1. */
    lp_cancel signalled; /* What has come from there. */
    unsigned passed_on;
    bool is_hung_up, ended;
    pthread_t starter;
    sigset_t newly_blocked; /* In that thread. */
    LP_ARRAY(char) buffer;
    void (*on_running_on)(const char *cause, bool is_long);
};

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

/* The child starts with `blocked` for its mask, since it may be sent a request at once. */
static lp_status spawn(int socket, int ring_fd, const sigset_t *blocked, pid_t *pid, lp_error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    /* Given its own number, a descriptor stays open in this child alone. */
    posix_spawn_file_actions_adddup2(&actions, socket, socket);
    if (ring_fd >= 0) posix_spawn_file_actions_adddup2(&actions, ring_fd, ring_fd);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, blocked);
    char *words[] = {lp_find_companion(LP_GUEST_EXECUTABLE), lp_format("%d", socket),
                     lp_format("%d", ring_fd), NULL};
    int error = posix_spawnp(pid, words[0], &actions, &attributes, words, environ);
    for (char **word = words; *word; word++) free(*word);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!error) return LP_OK;
    *pid = 0;
    errno = error;
    return lp_fail_errno(err, "cannot start " LP_GUEST_EXECUTABLE
                              ", which belongs beside longpole or on the PATH");
}

/* If the child has died, the first lp_process_receive() says how. */
static void send_job(int socket, lp_job_kind kind, lp_execution execution, const lp_parcel *details)
{
    lp_parcel job = {0};
    lp_parcel_execution(&job, &execution);
    lp_parcel_bytes(&job, details->packed.bytes, details->packed.length);
    lp_job_header header = {lp_build_signature(), job.packed.length, kind, getpid()};
    if (lp_send_all(socket, &header, sizeof header))
        lp_send_all(socket, job.packed.bytes, job.packed.length);
    lp_parcel_free(&job);
}

static void take_over_stop_signals(lp_process *process)
{
    sigset_t interrupt = stop_signals(), before;
    pthread_sigmask(SIG_BLOCK, &interrupt, &before);
    process->interrupt_fd = signalfd(-1, &interrupt, SFD_CLOEXEC | SFD_NONBLOCK);
    process->starter = pthread_self();
    process->newly_blocked = interrupt;
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&before, number) == 1) sigdelset(&process->newly_blocked, number);
}

static sigset_t mask_of_child(void)
{
    sigset_t interrupt = stop_signals(), own, held;
    pthread_sigmask(SIG_BLOCK, NULL, &own);
    sigorset(&held, &own, &interrupt);
    sigaddset(&held, LP_SIGNAL_REQUEST);
    return held;
}

lp_status lp_process_start(lp_job_kind kind, lp_execution execution, lp_parcel *details,
                           lp_process **out, lp_error *err)
{
    int ends[2], ring_fd;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        lp_parcel_free(details);
        return lp_fail_errno(err, "cannot make a channel to the program's process");
    }
    lp_process *process = LP_NEW(lp_process);
    process->fd = ends[0];
    process->ring = lp_ring_new(&ring_fd);
    process->on_running_on = execution.program->on_running_on;
    process->cancel = execution.program->cancel;
    process->interrupt_fd = -1;
    if (execution.program->takes_signals && !execution.guest.replay_log)
        take_over_stop_signals(process);
    sigset_t blocked = mask_of_child();
    lp_status status = spawn(ends[1], ring_fd, &blocked, &process->pid, err);
    close(ends[1]);
    if (ring_fd >= 0) close(ring_fd);
    if (status == LP_OK) {
        send_job(process->fd, kind, execution, details);
        *out = process;
    } else {
        lp_process_free(process);
    }
    lp_parcel_free(details);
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

static void take_signals(lp_process *process)
{
    for (struct signalfd_siginfo info; read(process->interrupt_fd, &info, sizeof info) > 0;) {
        lp_cancel_request(&process->signalled, (int)info.ssi_signo);
        process->is_hung_up |= info.ssi_signo == SIGHUP;
    }
}

/* The first request goes to the program, and the second ends it. False on the third. */
static bool pass_on_request(lp_process *process)
{
    const lp_cancel *asked = &process->signalled;
    if (process->cancel && process->cancel->requests > asked->requests) asked = process->cancel;
    if (asked->requests <= process->passed_on) return true;
    if (process->passed_on == INSISTED) return false;
    signal_child(process, LP_SIGNAL_REQUEST,
                 ++process->passed_on == ASKED ? asked->signal_number : SIGKILL);
    return true;
}

static lp_status read_all(lp_process *process, void *bytes, size_t size, lp_error *err)
{
    for (char *next = bytes; size;) {
        struct pollfd watched[] = {{process->fd, POLLIN, 0}, {process->interrupt_fd, POLLIN, 0}};
        bool has_insisted = process->passed_on == INSISTED;
        int limit_ms = has_insisted      ? PATIENCE_SECONDS * 1000
                       : process->cancel ? CANCEL_POLL_MILLISECONDS
                                         : -1;
        bool is_stuck = poll(watched, LP_COUNT_OF(watched), limit_ms) == 0 && has_insisted;
        if (watched[1].revents) take_signals(process);
        if (is_stuck || !pass_on_request(process)) {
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

static lp_status receive(lp_process *process, lp_message *message, lp_error *err)
{
    *message = (lp_message){.kind = LP_MESSAGE_END};
    if (process->ended) return LP_OK;
    if (!process->pid) return lp_fail(err, LP_SYSTEM, "the program's process has gone");
    if (process->ring) lp_ring_release(process->ring, process->ring_end);
    lp_message_header header;
    lp_status status = read_all(process, &header, sizeof header, err);
    if (status != LP_OK) return status;
    if (header.size > LP_MAX_MESSAGE_BYTES)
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
    const lp_job_failure *result = message->bytes;
    *err = result->error;
    return result->status;
}

static void tell_of_running_on(const lp_process *process, const char *cause)
{
    enum { LONG_MS = 10000 };
    struct pollfd watched[] = {{process->fd, POLLIN, 0}, {process->interrupt_fd, POLLIN, 0}};
    process->on_running_on(cause, false);
    if (poll(watched, LP_COUNT_OF(watched), LONG_MS) == 0) process->on_running_on(cause, true);
}

lp_status lp_process_receive(lp_process *process, lp_message *message, lp_error *err)
{
    lp_status status;
    while ((status = receive(process, message, err)) == LP_OK &&
           message->kind == LP_MESSAGE_RUNNING_ON)
        if (process->on_running_on) tell_of_running_on(process, message->bytes);
    return status;
}

bool lp_process_has_news(const lp_process *process, int milliseconds)
{
    struct pollfd watched[] = {{process->fd, POLLIN, 0}, {process->interrupt_fd, POLLIN, 0}};
    return poll(watched, LP_COUNT_OF(watched), milliseconds) > 0;
}

bool lp_process_interrupted(const lp_process *process)
{
    return process->passed_on;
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

/* The caller has had all that the child could give, and is now to stop too. */
static void give_back_signals(lp_process *process)
{
    take_signals(process);
    close(process->interrupt_fd);
    if (process->signalled.requests)
        lp_cancel_request(process->cancel, process->signalled.signal_number);
    if (process->is_hung_up) kill(getpid(), SIGHUP);
}

void lp_process_finish(lp_process *process)
{
    if (process->pid && !process->ended) abandon(process);
    while (process->pid && waitpid(process->pid, NULL, 0) < 0 && errno == EINTR) continue;
    process->pid = 0;
    if (process->interrupt_fd >= 0) give_back_signals(process);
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
