/* The socket calls that can wait, or that say through a pointer how much they wrote. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static void wrote_with_length(lp_linux *kernel, uint64_t address, uint64_t length_address)
{
    socklen_t length = 0;
    if (!address || lp_syscall_get(kernel, length_address, &length, sizeof length) < 0) return;
    lp_syscall_wrote(kernel, address, length);
    lp_syscall_wrote(kernel, length_address, sizeof length);
}

/* A socket's own time limit runs on the guest's clock. */
static int64_t await_socket(lp_linux *kernel, lp_syscall *call, short events, uint64_t flags)
{
    const lp_file *file = lp_file_at(kernel, call->arguments[0]);
    if (!file) return -EBADF;
    int64_t result = flags & MSG_DONTWAIT ? 0 : lp_file_await(kernel, file, events);
    if (!lp_syscall_is_waiting(result)) return result;
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    if (call->deadline == LP_NEVER &&
        getsockopt(file->host_fd, SOL_SOCKET, events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &limit,
                   &size) == 0 &&
        (limit.tv_sec || limit.tv_usec))
        call->deadline = kernel->task.clock + lp_from_timeval(limit);
    return kernel->task.clock >= call->deadline ? -EAGAIN : result;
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

static bool passes_descriptors(const lp_linux *kernel, const struct msghdr *message)
{
    struct cmsghdr first;
    return message->msg_controllen >= sizeof first &&
           lp_syscall_get(kernel, (uintptr_t)message->msg_control, &first, sizeof first) == 0 &&
           first.cmsg_level == SOL_SOCKET && first.cmsg_type == SCM_RIGHTS;
}

static int64_t exchange_message(lp_linux *kernel, lp_syscall *call, long number,
                                struct msghdr *message)
{
    const uint64_t *arguments = call->arguments;
    bool sending = number == SYS_sendmsg;
    int64_t result = lp_syscall_get(kernel, arguments[1], message, sizeof *message);
    if (result == 0) result = await_socket(kernel, call, sending ? POLLOUT : POLLIN, arguments[2]);
    if (result < 0) return result;
    if (!sending || !passes_descriptors(kernel, message))
        result = lp_host_result(syscall(number, lp_host_fd(kernel, arguments[0]), message,
                                        arguments[2] | MSG_DONTWAIT));
    if (result >= 0 && passes_descriptors(kernel, message))
        return lp_syscall_unsupported(kernel, "passing a file descriptor through a socket");
    return result;
}

static int64_t call_sendmsg(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct msghdr message;
    return exchange_message(kernel, &thread->call, SYS_sendmsg, &message);
}

static int64_t call_recvmsg(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct msghdr message;
    int64_t result = exchange_message(kernel, &thread->call, SYS_recvmsg, &message);
    if (result < 0) return result;
    lp_syscall_put(kernel, arguments[1], &message, sizeof message);
    lp_syscall_wrote(kernel, (uintptr_t)message.msg_name, message.msg_namelen);
    lp_syscall_wrote(kernel, (uintptr_t)message.msg_control, message.msg_controllen);
    uint64_t left = (uint64_t)result;
    for (size_t i = 0; i < message.msg_iovlen && left; i++) {
        uint64_t used = LP_MIN(left, message.msg_iov[i].iov_len);
        lp_syscall_wrote(kernel, (uintptr_t)message.msg_iov[i].iov_base, used);
        left -= used;
    }
    return result;
}

const lp_syscall_rule lp_socket_calls[] = {
    LP_EXTERNAL(accept, call_accept),           LP_EXTERNAL(accept4, call_accept4),
    LP_EXTERNAL(getpeername, call_getpeername), LP_EXTERNAL(getsockname, call_getsockname),
    LP_EXTERNAL(getsockopt, call_getsockopt),   LP_EXTERNAL(recvfrom, call_recvfrom),
    LP_EXTERNAL(recvmsg, call_recvmsg),         LP_EXTERNAL(sendmsg, call_sendmsg),
    LP_EXTERNAL(sendto, call_sendto),           {0}};
