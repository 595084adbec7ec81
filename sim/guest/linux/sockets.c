/* The socket calls that can wait, or that say through a pointer how much they wrote. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static void wrote_with_length(lp_linux *kernel, uint64_t address, uint64_t length_address)
{
    socklen_t length = 0;
    if (!address || lp_syscall_get(kernel, length_address, &length, sizeof length) < 0) return;
    lp_syscall_wrote(kernel, address, length);
    lp_syscall_wrote(kernel, length_address, sizeof length);
}

int lp_begin_nonblocking(int host_fd)
{
    int flags = fcntl(host_fd, F_GETFL);
    fcntl(host_fd, F_SETFL, flags | O_NONBLOCK);
    return flags;
}

/* A socket's own time limit runs on the guest's clock. */
int64_t lp_socket_wait(lp_linux *kernel, lp_syscall *call, const lp_file *file, short events,
                       int64_t result)
{
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    if (call->deadline == LP_NEVER &&
        getsockopt(file->host_fd, SOL_SOCKET, events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &limit,
                   &size) == 0 &&
        (limit.tv_sec || limit.tv_usec))
        call->deadline = kernel->task.clock + lp_from_timeval(limit);
    return kernel->task.clock >= call->deadline ? -EAGAIN : result;
}

static int64_t await_socket(lp_linux *kernel, lp_syscall *call, short events, uint64_t flags)
{
    const lp_file *file = lp_file_at(kernel, call->arguments[0]);
    if (!file) return -EBADF;
    if (flags & MSG_DONTWAIT || (events == POLLIN && flags & (MSG_OOB | MSG_ERRQUEUE))) return 0;
    int64_t result = lp_file_await(kernel, file, events);
    return lp_syscall_is_waiting(result) ? lp_socket_wait(kernel, call, file, events, result)
                                         : result;
}

static int64_t call_bind(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct sockaddr_un address = {0};
    lp_syscall_get(kernel, arguments[1], &address,
                   LP_MIN((uint32_t)arguments[2], sizeof address - 1));
    bool makes_file = address.sun_family == AF_UNIX && *address.sun_path;
    if (makes_file) lp_change_begin(kernel);
    if (syscall(SYS_bind, lp_host_fd(kernel, arguments[0]), arguments[1], arguments[2]) != 0)
        return -errno;
    if (makes_file) lp_change_note(kernel, address.sun_path);
    return 0;
}

/* Asking again tells how a connection that was under way has fared. */
static int64_t call_connect(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    int flags = lp_begin_nonblocking(file->host_fd);
    int64_t result =
        lp_host_result(syscall(SYS_connect, file->host_fd, arguments[1], arguments[2]));
    fcntl(file->host_fd, F_SETFL, flags);
    if (flags & O_NONBLOCK) return result;
    if (result == -EAGAIN) return lp_syscall_poll(kernel, LP_SYSCALL_RESTARTS);
    if (result != -EINPROGRESS && result != -EALREADY) return result;
    /* On this machine it is made at once, and then no other thread gets a turn. */
    if (poll(&(struct pollfd){file->host_fd, POLLOUT, 0}, 1, 0) > 0)
        return call_connect(kernel, thread, arguments);
    lp_file_watch(kernel, file, POLLOUT);
    result = lp_socket_wait(kernel, &thread->call, file, POLLOUT, LP_SYSCALL_RESTARTS);
    return result == -EAGAIN ? -EINPROGRESS : result;
}

static int64_t call_accept4(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = await_socket(kernel, &thread->call, POLLIN, 0);
    if (result < 0) return result;
    result = lp_host_result(syscall(SYS_accept4, lp_host_fd(kernel, arguments[0]), arguments[1],
                                    arguments[2], arguments[3]));
    if (result >= 0) wrote_with_length(kernel, arguments[1], arguments[2]);
    return lp_file_adopt(kernel, result, LP_FILE_EXTERNAL, arguments[3] & SOCK_CLOEXEC);
}

static int64_t call_accept(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_accept4(kernel, thread,
                        (const uint64_t[]){arguments[0], arguments[1], arguments[2], 0});
}

static int64_t get_name(lp_linux *kernel, long number, const uint64_t *arguments)
{
    int64_t result = lp_host_result(
        syscall(number, lp_host_fd(kernel, arguments[0]), arguments[1], arguments[2]));
    if (result >= 0) wrote_with_length(kernel, arguments[1], arguments[2]);
    return result;
}

static int64_t call_getsockname(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return get_name(kernel, SYS_getsockname, arguments);
}

static int64_t call_getpeername(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return get_name(kernel, SYS_getpeername, arguments);
}

static int64_t call_getsockopt(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result =
        lp_host_result(syscall(SYS_getsockopt, lp_host_fd(kernel, arguments[0]), arguments[1],
                               arguments[2], arguments[3], arguments[4]));
    if (result >= 0) wrote_with_length(kernel, arguments[3], arguments[4]);
    return result;
}

static bool must_not_wait(int host_fd, uint64_t flags)
{
    return flags & MSG_DONTWAIT || fcntl(host_fd, F_GETFL) & O_NONBLOCK;
}

static int64_t call_recvfrom(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_syscall *call = &thread->call;
    uint64_t flags = arguments[3];
    int fd = lp_host_fd(kernel, arguments[0]);
    for (;;) {
        int64_t result = await_socket(kernel, call, POLLIN, flags);
        if (lp_syscall_is_waiting(result)) return result;
        uint64_t buffer = arguments[1] + call->progress, room = arguments[2] - call->progress;
        if (result == 0)
            result = lp_host_result(syscall(SYS_recvfrom, fd, buffer, room, flags | MSG_DONTWAIT,
                                            arguments[4], arguments[5]));
        if (result < 0) return call->progress ? (int64_t)call->progress : result;
        lp_syscall_wrote(kernel, buffer, LP_MIN((uint64_t)result, room));
        wrote_with_length(kernel, arguments[4], arguments[5]);
        call->progress += (uint64_t)result;
        bool wants_more = (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
        if (!result || !wants_more || call->progress >= arguments[2])
            return (int64_t)call->progress;
    }
}

static int64_t call_sendto(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_syscall *call = &thread->call;
    int fd = lp_host_fd(kernel, arguments[0]);
    for (;;) {
        int64_t result = lp_host_result(
            syscall(SYS_sendto, fd, arguments[1] + call->progress, arguments[2] - call->progress,
                    arguments[3] | MSG_DONTWAIT, arguments[4], arguments[5]));
        if (result == -EAGAIN && !must_not_wait(fd, arguments[3])) {
            result = await_socket(kernel, call, POLLOUT, 0);
            if (lp_syscall_is_waiting(result)) return result;
        }
        if (result < 0) return call->progress ? (int64_t)call->progress : result;
        call->progress += (uint64_t)result;
        if (call->progress == arguments[2]) return (int64_t)call->progress;
    }
}

/* Replaces each descriptor that the message passes: ours for the guest's, or the reverse. */
static void translate_descriptors(lp_linux *kernel, struct msghdr *message, bool sending,
                                  bool close_on_exec)
{
    const char *end = (char *)message->msg_control + message->msg_controllen;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_len < CMSG_LEN(0) || part->cmsg_len > (size_t)(end - (char *)part)) return;
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
        kernel->has_passed_files = true;
        int *fds = (int *)(void *)CMSG_DATA(part);
        for (size_t i = 0; i < (part->cmsg_len - CMSG_LEN(0)) / sizeof *fds; i++)
            fds[i] = sending ? lp_host_fd(kernel, (uint64_t)fds[i])
                             : (int)lp_file_adopt(kernel, fds[i], lp_file_kind_of(kernel, fds[i]),
                                                  close_on_exec);
    }
}

/* *message becomes a copy of the guest's, which is at `address`. */
static int64_t exchange_message(lp_linux *kernel, lp_syscall *call, long number, uint64_t address,
                                uint64_t flags, struct msghdr *message)
{
    enum { MAX_CONTROL_BYTES = 64 << 10 };
    bool sending = number == SYS_sendmsg;
    int64_t result = lp_syscall_get(kernel, address, message, sizeof *message);
    if (result == 0) result = await_socket(kernel, call, sending ? POLLOUT : POLLIN, flags);
    if (result < 0) return result;
    _Alignas(struct cmsghdr) char control[MAX_CONTROL_BYTES];
    void *guests_control = message->msg_control;
    if (sending && message->msg_controllen > sizeof control) return -ENOBUFS;
    message->msg_controllen = guests_control ? LP_MIN(message->msg_controllen, sizeof control) : 0;
    if (lp_syscall_get(kernel, (uintptr_t)guests_control, control, message->msg_controllen) < 0)
        return -EFAULT;
    if (guests_control) message->msg_control = control;
    if (sending) translate_descriptors(kernel, message, true, false);
    result = lp_host_result(
        syscall(number, lp_host_fd(kernel, call->arguments[0]), message, flags | MSG_DONTWAIT));
    if (result >= 0 && !sending) {
        translate_descriptors(kernel, message, false, flags & MSG_CMSG_CLOEXEC);
        lp_syscall_put(kernel, (uintptr_t)guests_control, control, message->msg_controllen);
    }
    message->msg_control = guests_control;
    return result;
}

static int64_t call_sendmsg(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct msghdr message;
    return exchange_message(kernel, &thread->call, SYS_sendmsg, arguments[1], arguments[2],
                            &message);
}

static int64_t receive_message(lp_linux *kernel, lp_syscall *call, uint64_t address, uint64_t flags)
{
    struct msghdr message;
    int64_t result = exchange_message(kernel, call, SYS_recvmsg, address, flags, &message);
    if (result < 0) return result;
    lp_syscall_put(kernel, address, &message, sizeof message);
    lp_syscall_wrote(kernel, (uintptr_t)message.msg_name, message.msg_namelen);
    uint64_t left = (uint64_t)result;
    for (size_t i = 0; i < message.msg_iovlen && left; i++) {
        uint64_t used = LP_MIN(left, message.msg_iov[i].iov_len);
        lp_syscall_wrote(kernel, (uintptr_t)message.msg_iov[i].iov_base, used);
        left -= used;
    }
    return result;
}

static int64_t call_recvmsg(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return receive_message(kernel, &thread->call, arguments[1], arguments[2]);
}

/* The call's progress counts messages. An error after the first only ends it. */
static int64_t exchange_messages(lp_linux *kernel, lp_syscall *call, bool sending)
{
    const uint64_t *arguments = call->arguments;
    struct timespec limit;
    const bool has_limit = !sending && arguments[4];
    if (has_limit && lp_syscall_get(kernel, arguments[4], &limit, sizeof limit) < 0) return -EFAULT;
    while (call->progress < LP_MIN((uint32_t)arguments[2], IOV_MAX)) {
        const uint64_t address = arguments[1] + call->progress * sizeof(struct mmsghdr);
        uint64_t flags = arguments[3] & ~(uint64_t)MSG_WAITFORONE;
        if (call->progress && !sending && arguments[3] & MSG_WAITFORONE) flags |= MSG_DONTWAIT;
        const int64_t result = sending ? exchange_message(kernel, call, SYS_sendmsg, address, flags,
                                                          &(struct msghdr){0})
                                       : receive_message(kernel, call, address, flags);
        if (lp_syscall_is_waiting(result) || (result < 0 && !call->progress)) return result;
        if (result < 0) break;
        const unsigned length = (unsigned)result;
        lp_syscall_put(kernel, address + offsetof(struct mmsghdr, msg_len), &length, sizeof length);
        /* As in Linux, the time limit does not hold for the first message. */
        if (!call->progress++ && has_limit)
            call->deadline = kernel->task.clock + lp_from_timespec(limit);
        if (has_limit && kernel->task.clock >= call->deadline) break;
    }
    return (int64_t)call->progress;
}

static int64_t call_sendmmsg(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return exchange_messages(kernel, &thread->call, true);
}

static int64_t call_recvmmsg(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return exchange_messages(kernel, &thread->call, false);
}

const lp_syscall_rule lp_socket_calls[] = {LP_EXTERNAL(accept, call_accept),
                                           LP_EXTERNAL(accept4, call_accept4),
                                           LP_EXTERNAL(bind, call_bind),
                                           LP_EXTERNAL(connect, call_connect),
                                           LP_EXTERNAL(getpeername, call_getpeername),
                                           LP_EXTERNAL(getsockname, call_getsockname),
                                           LP_EXTERNAL(getsockopt, call_getsockopt),
                                           LP_EXTERNAL(recvfrom, call_recvfrom),
                                           LP_EXTERNAL(recvmmsg, call_recvmmsg),
                                           LP_EXTERNAL(recvmsg, call_recvmsg),
                                           LP_EXTERNAL(sendmmsg, call_sendmmsg),
                                           LP_EXTERNAL(sendmsg, call_sendmsg),
                                           LP_EXTERNAL(sendto, call_sendto),
                                           {0}};
