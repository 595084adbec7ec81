/* Timers, which send a signal or make a descriptor ready. They run on the guest's clock. */
#include "sim/guest/linux/calls.h"
#include <sys/eventfd.h>
#include <sys/time.h>
#include <time.h>

enum { MICROSECONDS = 1000000, INTERVAL_TIMERS = 3 };

static bool counts_processor_time(const lp_linux *kernel, size_t id)
{
    int clock_id = kernel->task.timers[id].clock_id;
    return !kernel->log.is_version_2 &&
           (id == ITIMER_VIRTUAL || id == ITIMER_PROF || clock_id < 0 ||
            clock_id == CLOCK_PROCESS_CPUTIME_ID || clock_id == CLOCK_THREAD_CPUTIME_ID);
}

void lp_clock_skip(lp_linux *kernel, uint64_t nanoseconds)
{
    lp_task *task = &kernel->task;
    task->clock += nanoseconds;
    task->next_news += nanoseconds;
    task->slept += nanoseconds;
    for (size_t i = 0; i < LP_MAX_TIMERS; i++)
        if (task->timers[i].deadline && counts_processor_time(kernel, i))
            task->timers[i].deadline += nanoseconds;
}

/* Whether a descriptor is open is part of the outside world. */
static bool timer_file_is_open(lp_linux *kernel, size_t id)
{
    const lp_file *file = lp_file_at(kernel, kernel->task.timers[id].file - 1);
    uint8_t is_open = file && file->timer == id + 1;
    LP_LOG_VALUE(&kernel->log, is_open);
    return is_open;
}

static void count_expiry(lp_linux *kernel, size_t id)
{
    lp_timer *timer = &kernel->task.timers[id];
    if (timer_file_is_open(kernel, id))
        eventfd_write(lp_host_fd(kernel, timer->file - 1), 1);
    else
        *timer = (lp_timer){0};
}

void lp_timers_fire(lp_linux *kernel)
{
    for (size_t i = 0; i < LP_MAX_TIMERS; i++) {
        lp_timer *timer = &kernel->task.timers[i];
        if (!timer->deadline || timer->deadline > kernel->task.clock) continue;
        timer->deadline = timer->interval ? kernel->task.clock + timer->interval : 0;
        siginfo_t info = {.si_signo = timer->signal, .si_code = timer->used ? SI_TIMER : SI_KERNEL};
        info.si_value.sival_ptr = lp_guest_pointer(timer->value);
        lp_thread *thread = timer->thread ? &kernel->threads.items[timer->thread - 1] : NULL;
        /* A profiler wants the thread that has used the time. */
        if (!thread && counts_processor_time(kernel, i) && timer->signal &&
            !lp_current_thread(kernel)->exited &&
            !(lp_current_thread(kernel)->blocked & lp_signal_bit(timer->signal)))
            thread = lp_current_thread(kernel);
        if (timer->signal) lp_signal_send(kernel, thread, info);
        if (timer->file) count_expiry(kernel, i);
    }
}

uint64_t lp_timers_next(const lp_linux *kernel, bool while_idle)
{
    uint64_t next = LP_NEVER;
    for (size_t i = 0; i < LP_MAX_TIMERS; i++)
        if (kernel->task.timers[i].deadline && !(while_idle && counts_processor_time(kernel, i)))
            next = LP_MIN(next, kernel->task.timers[i].deadline);
    return next;
}

static uint64_t time_left(const lp_linux *kernel, const lp_timer *timer)
{
    return timer->deadline > kernel->task.clock ? timer->deadline - kernel->task.clock : 0;
}

static void set_interval_timer(lp_linux *kernel, unsigned which, uint64_t delay, uint64_t interval)
{
    static const int signals[INTERVAL_TIMERS] = {SIGALRM, SIGVTALRM, SIGPROF};
    kernel->task.timers[which] = (lp_timer){.signal = signals[which],
                                            .deadline = delay ? kernel->task.clock + delay : 0,
                                            .interval = interval};
}

static int64_t call_alarm(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t left = time_left(kernel, &kernel->task.timers[ITIMER_REAL]);
    set_interval_timer(kernel, ITIMER_REAL, (uint32_t)arguments[0] * LP_NANOSECONDS, 0);
    return (int64_t)((left + LP_NANOSECONDS - 1) / LP_NANOSECONDS);
}

static int64_t call_getitimer(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if ((uint32_t)arguments[0] >= INTERVAL_TIMERS) return -EINVAL;
    const lp_timer *timer = &kernel->task.timers[(uint32_t)arguments[0]];
    struct itimerval setting = {lp_as_timeval(timer->interval),
                                lp_as_timeval(time_left(kernel, timer))};
    return lp_syscall_put_if_wanted(kernel, arguments[1], &setting, sizeof setting);
}

static bool is_valid(struct timeval time)
{
    return time.tv_sec >= 0 && (uint64_t)time.tv_usec < MICROSECONDS;
}

static int64_t call_setitimer(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct itimerval setting = {0};
    if (arguments[1] && lp_syscall_get(kernel, arguments[1], &setting, sizeof setting) < 0)
        return -EFAULT;
    if (!kernel->log.is_version_2 &&
        (!is_valid(setting.it_value) || !is_valid(setting.it_interval)))
        return -EINVAL;
    int64_t result = call_getitimer(kernel, thread, (const uint64_t[]){arguments[0], arguments[2]});
    if (result == 0)
        set_interval_timer(kernel, (uint32_t)arguments[0], lp_from_timeval(setting.it_value),
                           lp_from_timeval(setting.it_interval));
    return result;
}

static lp_timer *created_timer(lp_linux *kernel, uint64_t id)
{
    bool exists = (uint32_t)id < LP_MAX_TIMERS && kernel->task.timers[(uint32_t)id].used;
    return exists ? &kernel->task.timers[(uint32_t)id] : NULL;
}

static int free_timer(lp_linux *kernel)
{
    for (int id = INTERVAL_TIMERS; id < LP_MAX_TIMERS; id++) {
        const lp_timer *timer = &kernel->task.timers[id];
        if (!timer->used || (timer->file && !timer_file_is_open(kernel, (size_t)id))) return id;
    }
    return -1;
}

static int64_t call_timer_create(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct {
        uint64_t value;
        int signal, notify, thread_id;
    } event = {.signal = SIGALRM, .notify = SIGEV_SIGNAL}; /* The start of struct sigevent. */
    if (arguments[1] && lp_syscall_get(kernel, arguments[1], &event, sizeof event) < 0)
        return -EFAULT;
    lp_timer timer = {.used = true, .clock_id = (int)arguments[0], .value = event.value};
    if (event.notify != SIGEV_NONE) timer.signal = event.signal;
    if (event.notify & SIGEV_THREAD_ID) {
        const lp_thread *receiver = lp_thread_with_id(kernel, (uint32_t)event.thread_id);
        if (!receiver) return -EINVAL;
        timer.thread = (uint32_t)(receiver - kernel->threads.items) + 1;
    }
    if ((unsigned)timer.signal >= LP_SIGNAL_COUNT) return -EINVAL;
    int id = free_timer(kernel);
    if (id < 0) return -EAGAIN;
    kernel->task.timers[id] = timer;
    return lp_syscall_put(kernel, arguments[2], &id, sizeof id);
}

static int64_t call_timer_gettime(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_timer *timer = created_timer(kernel, arguments[0]);
    if (!timer) return -EINVAL;
    struct itimerspec setting = {lp_as_timespec(timer->interval),
                                 lp_as_timespec(time_left(kernel, timer))};
    return lp_syscall_put_if_wanted(kernel, arguments[1], &setting, sizeof setting);
}

static int64_t call_timer_settime(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct itimerspec setting;
    if (lp_syscall_get(kernel, arguments[2], &setting, sizeof setting) < 0) return -EFAULT;
    int64_t result =
        call_timer_gettime(kernel, thread, (const uint64_t[]){arguments[0], arguments[3]});
    if (result < 0) return result;
    lp_timer *timer = created_timer(kernel, arguments[0]);
    uint64_t time = lp_from_timespec(setting.it_value);
    timer->deadline =
        time ? lp_deadline_at(kernel, time, arguments[1] & TIMER_ABSTIME, timer->clock_id) : 0;
    timer->interval = lp_from_timespec(setting.it_interval);
    return 0;
}

static int64_t call_timer_delete(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_timer *timer = created_timer(kernel, arguments[0]);
    if (timer) *timer = (lp_timer){0};
    return timer ? 0 : -EINVAL;
}

static int64_t call_timerfd_create(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int id = free_timer(kernel), flags = (int)arguments[1];
    int64_t fd = -EMFILE;
    if (id >= 0 && !lp_log_is_replaying(&kernel->log)) {
        fd = lp_file_adopt(kernel, lp_host_result(eventfd(0, flags)), LP_FILE_INTERNAL,
                           flags & EFD_CLOEXEC);
        if (fd >= 0) kernel->files[fd].timer = (uint32_t)id + 1;
    }
    LP_LOG_VALUE(&kernel->log, fd);
    if (id >= 0 && fd >= 0)
        kernel->task.timers[id] =
            (lp_timer){.used = true, .clock_id = (int)arguments[0], .file = (uint32_t)fd + 1};
    return fd;
}

static uint64_t timer_of_file(lp_linux *kernel, uint64_t fd)
{
    const lp_file *file = lp_file_at(kernel, fd);
    uint64_t id = file && file->timer ? file->timer - 1 : LP_MAX_TIMERS;
    LP_LOG_VALUE(&kernel->log, id);
    return id;
}

static int64_t call_timerfd_gettime(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_timer_gettime(
        kernel, thread, (const uint64_t[]){timer_of_file(kernel, arguments[0]), arguments[1]});
}

static int64_t call_timerfd_settime(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result =
        call_timer_settime(kernel, thread,
                           (const uint64_t[]){timer_of_file(kernel, arguments[0]), arguments[1],
                                              arguments[2], arguments[3]});
    struct pollfd counter = {lp_host_fd(kernel, arguments[0]), POLLIN, 0};
    eventfd_t unread_expiries;
    if (result == 0 && poll(&counter, 1, 0) > 0) eventfd_read(counter.fd, &unread_expiries);
    return result;
}

const lp_syscall_rule lp_timer_calls[] = {LP_INTERNAL(alarm, call_alarm),
                                          LP_INTERNAL(getitimer, call_getitimer),
                                          LP_INTERNAL(setitimer, call_setitimer),
                                          LP_INTERNAL(timer_create, call_timer_create),
                                          LP_INTERNAL(timer_delete, call_timer_delete),
                                          LP_INTERNAL(timer_gettime, call_timer_gettime),
                                          LP_INTERNAL(timer_settime, call_timer_settime),
                                          LP_INTERNAL(timerfd_create, call_timerfd_create),
                                          LP_INTERNAL(timerfd_gettime, call_timerfd_gettime),
                                          LP_INTERNAL(timerfd_settime, call_timerfd_settime),
                                          LP_CONSTANT(timer_getoverrun, 0),
                                          {0}};
