#include "sim/guest/channel.h"
#include "sim/guest/control.h"
#include "sim/guest/ring.h"
#include "sim/guest/wire.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

struct lp_channel {
    int socket;
    lp_ring *ring; /* May be NULL. */
    pid_t parent;
    pthread_mutex_t lock;
};

static void join(const struct iovec *parts, size_t count, void *bytes)
{
    for (size_t i = 0; i < count; i++)
        if (parts[i].iov_len) bytes = mempcpy(bytes, parts[i].iov_base, parts[i].iov_len);
}

static bool send_message(lp_channel *parent, lp_message_header header, const struct iovec *parts,
                         size_t count)
{
    if (parent->ring && header.size && header.size <= LP_RING_MAX_PIECE_BYTES) {
        header.ring_end = lp_ring_reserve(parent->ring, header.size, parent->parent);
        if (!header.ring_end) return false;
        join(parts, count, lp_ring_piece(parent->ring, header.ring_end, header.size));
    }
    bool sent = lp_send_all(parent->socket, &header, sizeof header);
    for (size_t i = 0; i < count && sent && !header.ring_end; i++)
        sent = lp_send_all(parent->socket, parts[i].iov_base, parts[i].iov_len);
    return sent;
}

lp_status lp_channel_send_parts(lp_channel *parent, uint32_t kind, const struct iovec *parts,
                                size_t count, lp_error *err)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].iov_len;
    if (size > LP_MAX_MESSAGE_BYTES)
        return lp_fail(err, LP_UNSUPPORTED, "a message of %zu bytes is too long to send", size);
    pthread_mutex_lock(&parent->lock);
    bool sent = send_message(parent, (lp_message_header){kind, (uint32_t)size, 0}, parts, count);
    pthread_mutex_unlock(&parent->lock);
    return sent ? LP_OK : lp_fail(err, LP_SYSTEM, "Longpole has gone");
}

lp_status lp_channel_send(lp_channel *parent, uint32_t kind, const void *bytes, size_t size,
                          lp_error *err)
{
    return lp_channel_send_parts(parent, kind, &(struct iovec){(void *)bytes, size}, 1, err);
}

lp_status lp_channel_send_parcel(lp_channel *parent, uint32_t kind, lp_parcel *parcel,
                                 lp_error *err)
{
    lp_status status =
        lp_channel_send(parent, kind, parcel->packed.bytes, parcel->packed.length, err);
    lp_parcel_free(parcel);
    return status;
}

static void tell_of_running_on(void *parent, const char *cause)
{
    lp_error unsent;
    lp_channel_send(parent, LP_MESSAGE_RUNNING_ON, cause, strlen(cause) + 1, &unsent);
}

static bool receive_all(int socket, void *bytes, size_t size)
{
    for (char *next = bytes; size;) {
        ssize_t got = recv(socket, next, size, 0);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) return false;
        next += got;
        size -= (size_t)got;
    }
    return true;
}

static bool follow_parent(pid_t parent)
{
    sigset_t abandon;
    sigemptyset(&abandon);
    sigaddset(&abandon, LP_SIGNAL_ABANDON);
    signal(LP_SIGNAL_ABANDON, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &abandon, NULL);
    return prctl(PR_SET_PDEATHSIG, LP_SIGNAL_ABANDON) == 0 && getppid() == parent;
}

static lp_status do_job(lp_channel *parent, lp_job_header header, lp_job_main *const *jobs,
                        lp_error *err)
{
    if (header.build != lp_build_signature())
        return lp_fail(err, LP_SYSTEM,
                       LP_GUEST_EXECUTABLE " is of another version of Longpole; install the two "
                                           "together");
    char *bytes = lp_alloc(header.size, 1);
    if (!follow_parent(header.parent) || !receive_all(parent->socket, bytes, header.size)) _exit(1);
    lp_parcel parcel = lp_parcel_to_unpack(bytes);
    lp_execution execution;
    lp_parcel_execution(&parcel, &execution);
    execution.guest.on_running_on = tell_of_running_on;
    execution.guest.context = parent;
    lp_status status = jobs[header.kind](&execution, &parcel, parent, err);
    lp_parcel_free(&parcel);
    free(bytes);
    return status;
}

int lp_serve_job(int argc, char **argv, lp_job_main *const *jobs)
{
    enum { WRONG_USAGE = 2 };
    lp_channel parent = {.socket = argc == 3 ? (int)strtol(argv[1], NULL, 10) : -1,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    lp_job_header header;
    /* The guest inherits every descriptor that stays open on exec. */
    if (fcntl(parent.socket, F_SETFD, FD_CLOEXEC) != 0 ||
        !receive_all(parent.socket, &header, sizeof header)) {
        dprintf(STDERR_FILENO, LP_GUEST_EXECUTABLE " is started by longpole, and not by hand\n");
        return WRONG_USAGE;
    }
    parent.parent = header.parent;
    parent.ring = lp_ring_attach((int)strtol(argv[2], NULL, 10));
    lp_job_failure result = {0};
    result.status = do_job(&parent, header, jobs, &result.error);
    bool failed = result.status != LP_OK;
    lp_error unsent;
    lp_channel_send(&parent, failed ? LP_MESSAGE_ERROR : LP_MESSAGE_END, &result,
                    failed ? sizeof result : 0, &unsent);
    _exit(0);
}
