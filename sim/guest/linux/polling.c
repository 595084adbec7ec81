/* poll, select and epoll. The host is only ever asked what is ready now; the waiting is ours. */
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

static void set_deadline_ms(const lp_linux *kernel, lp_syscall *call, int milliseconds)
{
    if (!call->retried && milliseconds >= 0)
        call->deadline = kernel->task.clock + (uint64_t)milliseconds * (LP_NANOSECONDS / 1000);
}

static int64_t ready_or_wait(const lp_linux *kernel, const lp_syscall *call, int64_t ready)
{
    return ready || kernel->task.clock >= call->deadline ? ready : LP_SYSCALL_WAITS;
}

static short events_now(lp_linux *kernel, int fd, short events)
{
    const lp_file *file = lp_file_at(kernel, (uint64_t)fd);
    if (!file) return POLLNVAL;
    if (file->kind == LP_FILE_OUTPUT) return (short)(events & (POLLOUT | POLLWRNORM));
    struct pollfd query = {file->host_fd, events, 0};
    if (poll(&query, 1, 0) <= 0) lp_file_watch(kernel, file, events);
    return query.revents;
}

static int64_t poll_now(lp_linux *kernel, const lp_syscall *call)
{
    uint64_t address = call->arguments[0], count = (uint32_t)call->arguments[1];
    if (count > LP_MIN(kernel->task.limits[RLIMIT_NOFILE].rlim_cur, LP_MAX_FILES)) return -EINVAL;
    struct pollfd *entries = LP_NEW_ARRAY(struct pollfd, count + 1);
    int64_t ready = lp_syscall_get(kernel, address, entries, count * sizeof *entries);
    for (struct pollfd *entry = entries; ready >= 0 && entry < entries + count; entry++) {
        entry->revents = 0;
        if (entry->fd >= 0) entry->revents = events_now(kernel, entry->fd, entry->events);
        ready += entry->revents != 0;
    }
    ready = ready_or_wait(kernel, call, ready);
    if (ready >= 0) lp_syscall_put(kernel, address, entries, count * sizeof *entries);
    free(entries);
    return ready;
}

static int64_t call_poll(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    set_deadline_ms(kernel, &thread->call, (int)arguments[2]);
    return poll_now(kernel, &thread->call);
}

static int64_t call_ppoll(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = lp_syscall_set_deadline(kernel, &thread->call, arguments[2], false, 0);
    return result < 0 ? result : poll_now(kernel, &thread->call);
}

static int64_t select_now(lp_linux *kernel, const lp_syscall *call)
{
    enum { SETS = 3, WORD_BITS = 64 };
    static const short asked[SETS] = {POLLIN, POLLOUT, POLLPRI};
    static const short accepted[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
    const uint64_t *addresses = call->arguments + 1;
    int count = LP_MIN((int)call->arguments[0], (int)LP_MAX(kernel->file_count, FD_SETSIZE));
    if (count < 0) return -EINVAL;
    uint64_t sets[SETS][LP_MAX_FILES / WORD_BITS];
    size_t bytes = (size_t)(count + WORD_BITS - 1) / WORD_BITS * sizeof(uint64_t);
    int64_t ready = 0;
    for (size_t set = 0; set < SETS; set++) {
        if (addresses[set] && lp_syscall_get(kernel, addresses[set], sets[set], bytes) < 0)
            return -EFAULT;
        for (int fd = 0; addresses[set] && fd < count; fd++) {
            uint64_t *word = &sets[set][fd / WORD_BITS], bit = UINT64_C(1) << fd % WORD_BITS;
            if (!(*word & bit)) continue;
            short events = events_now(kernel, fd, asked[set]);
            if (events & POLLNVAL) return -EBADF;
            if (events & accepted[set])
                ready++;
            else
                *word &= ~bit;
        }
    }
    ready = ready_or_wait(kernel, call, ready);
    for (size_t set = 0; set < SETS && ready >= 0; set++)
        if (addresses[set]) lp_syscall_put(kernel, addresses[set], sets[set], bytes);
    return ready;
}

static bool ends(const lp_linux *kernel, const lp_thread *thread, int64_t result)
{
    return !lp_syscall_is_waiting(result) || lp_signal_next(kernel, thread);
}

static uint64_t time_left(const lp_linux *kernel, const lp_syscall *call)
{
    return call->deadline - LP_MIN(call->deadline, kernel->task.clock);
}

static int64_t call_select(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct timeval limit;
    if (arguments[4] && !thread->call.retried) {
        if (lp_syscall_get(kernel, arguments[4], &limit, sizeof limit) < 0) return -EFAULT;
        thread->call.deadline = kernel->task.clock + lp_from_timeval(limit);
    }
    int64_t result = select_now(kernel, &thread->call);
    limit = lp_as_timeval(time_left(kernel, &thread->call));
    if (ends(kernel, thread, result)) lp_syscall_put(kernel, arguments[4], &limit, sizeof limit);
    return result;
}

static int64_t call_pselect6(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = lp_syscall_set_deadline(kernel, &thread->call, arguments[4], false, 0);
    if (result < 0) return result;
    result = select_now(kernel, &thread->call);
    struct timespec left = lp_as_timespec(time_left(kernel, &thread->call));
    if (ends(kernel, thread, result)) lp_syscall_put(kernel, arguments[4], &left, sizeof left);
    return result;
}

static int64_t call_epoll_create1(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_file_adopt(kernel, lp_host_result(epoll_create1(0)), LP_FILE_INTERNAL,
                         arguments[0] & EPOLL_CLOEXEC);
}

static int64_t call_epoll_create(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_epoll_create1(kernel, thread, (const uint64_t[]){0});
}

/* An event's data is at its end, with or without padding before it. */
static size_t event_bytes(const lp_linux *kernel)
{
    return sizeof(epoll_data_t) + (kernel->isa->pads_epoll_events ? 8 : 4);
}

static int64_t call_epoll_ctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_file *set = lp_file_at(kernel, arguments[0]);
    const lp_file *member = lp_file_at(kernel, arguments[2]);
    if (!set || !member) return -EBADF;
    uint32_t events = 0;
    epoll_data_t data = {0};
    uint64_t data_at = arguments[3] + event_bytes(kernel) - sizeof data;
    if (arguments[1] != EPOLL_CTL_DEL &&
        (lp_syscall_get(kernel, arguments[3], &events, sizeof events) < 0 ||
         lp_syscall_get(kernel, data_at, &data, sizeof data) < 0))
        return -EFAULT;
    int64_t result = lp_host_result(epoll_ctl(set->host_fd, (int)arguments[1], member->host_fd,
                                              &(struct epoll_event){events, data}));
    if (result == 0 && member->kind != LP_FILE_INTERNAL) set->kind = LP_FILE_EXTERNAL;
    return result;
}

static int64_t call_epoll_wait(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *set = lp_file_at(kernel, arguments[0]);
    if (!set) return -EBADF;
    set_deadline_ms(kernel, &thread->call, (int)arguments[3]);
    int room = LP_MIN((int)arguments[2], LP_MAX_FILES);
    if (room <= 0) return -EINVAL;
    struct epoll_event *found = lp_resize(NULL, (size_t)room, sizeof *found);
    int64_t ready = lp_host_result(epoll_wait(set->host_fd, found, room, 0));
    for (int64_t i = 0; i < ready; i++) {
        uint64_t at = arguments[1] + (uint64_t)i * event_bytes(kernel), data = found[i].data.u64;
        uint32_t events = found[i].events;
        if (lp_syscall_put(kernel, at, &events, sizeof events) < 0 ||
            lp_syscall_put(kernel, at + event_bytes(kernel) - sizeof data, &data, sizeof data) < 0)
            ready = -EFAULT;
    }
    free(found);
    if (ready == 0) lp_file_watch(kernel, set, POLLIN);
    return ready_or_wait(kernel, &thread->call, ready);
}

const lp_syscall_rule lp_polling_calls[] = {LP_QUIET(epoll_create, call_epoll_create),
                                            LP_QUIET(epoll_create1, call_epoll_create1),
                                            LP_QUIET(epoll_ctl, call_epoll_ctl),
                                            LP_QUIET(epoll_wait, call_epoll_wait),
                                            LP_QUIET(poll, call_poll),
                                            LP_QUIET(select, call_select),
                                            {.name = "epoll_pwait",
                                             .handler = call_epoll_wait,
                                             .external = true,
                                             .is_quiet = true,
                                             .mask_argument = 4},
                                            {.name = "ppoll",
                                             .handler = call_ppoll,
                                             .external = true,
                                             .is_quiet = true,
                                             .mask_argument = 3},
                                            {.name = "pselect6",
                                             .handler = call_pselect6,
                                             .external = true,
                                             .is_quiet = true,
                                             .mask_argument = 5},
                                            {0}};
