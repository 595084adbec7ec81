/* Clocks, sleeps and timers. Time is the count of instructions, plus skipped waits. */
#include "sim/guest/linux/calls.h"
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

#define LONGEST_WAIT_SECONDS (UINT64_C(1) << 32)
enum { PER_MICROSECOND = 1000, PER_TICK = 10000000, INTERVAL_TIMERS = 3 };

/* A negative id holds a PID or a thread's ID, inverted, above these bits. */
enum { OF_THREAD = 4, OWNER_SHIFT = 3 };

/* The thread whose processor time a clock counts, or NULL. */
static const lp_thread *thread_of_clock(const lp_linux *kernel, int clock_id)
{
    if (clock_id == CLOCK_THREAD_CPUTIME_ID) return lp_current_thread(kernel);
    if (clock_id >= 0 || !(clock_id & OF_THREAD) || kernel->log.is_version_2) return NULL;
    uint32_t id = ~(uint32_t)clock_id >> OWNER_SHIFT;
    return id ? lp_thread_with_id(kernel, id) : lp_current_thread(kernel);
}

static bool is_clock(const lp_linux *kernel, int clock_id)
{
    if (kernel->log.is_version_2) return true;
    if (clock_id < 0) return !(clock_id & OF_THREAD) || thread_of_clock(kernel, clock_id);
    return clock_id <= CLOCK_BOOTTIME_ALARM || clock_id == CLOCK_TAI;
}

static uint64_t read_clock(const lp_linux *kernel, int clock_id)
{
    const lp_task *task = &kernel->task;
    const lp_thread *thread = thread_of_clock(kernel, clock_id);
    if (thread) return thread->instructions;
    if (clock_id == CLOCK_PROCESS_CPUTIME_ID || clock_id < 0) return task->clock - task->slept;
    bool calendar =
        clock_id == CLOCK_REALTIME || clock_id == CLOCK_REALTIME_COARSE || clock_id == CLOCK_TAI;
    return task->clock + (calendar ? task->identity.calendar : task->identity.uptime);
}

struct timespec lp_as_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / LP_NANOSECONDS),
                             (long)(nanoseconds % LP_NANOSECONDS)};
}

struct timeval lp_as_timeval(uint64_t nanoseconds)
{
    return (struct timeval){(time_t)(nanoseconds / LP_NANOSECONDS),
                            (long)(nanoseconds % LP_NANOSECONDS / PER_MICROSECOND)};
}

static uint64_t from_timespec(struct timespec time)
{
    return LP_MIN((uint64_t)time.tv_sec, LONGEST_WAIT_SECONDS) * LP_NANOSECONDS +
           (uint64_t)time.tv_nsec;
}

uint64_t lp_from_timeval(struct timeval time)
{
    return from_timespec((struct timespec){time.tv_sec, time.tv_usec}) +
           (uint64_t)time.tv_usec * (PER_MICROSECOND - 1);
}

uint64_t lp_host_clock(int clock_id)
{
    struct timespec now = {0};
    clock_gettime(clock_id, &now);
    return from_timespec(now);
}

/* Measuring is slow, so the guest's calendar falls behind the one that dates its files. Rather than
 * see a file from the future, it steps forward, as a clock does that is set by the network. */
void lp_calendar_meet(lp_linux *kernel, struct timespec changed)
{
    uint64_t now = read_clock(kernel, CLOCK_REALTIME), then = from_timespec(changed);
    if (lp_is_repeatable(kernel) || then <= now || then > lp_host_clock(CLOCK_REALTIME)) return;
    kernel->task.identity.calendar += then - now;
    lp_syscall_effect(kernel, LP_EFFECT_DATED, 0, 0);
}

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

static uint64_t deadline_at(const lp_linux *kernel, uint64_t time, bool absolute, int clock_id)
{
    uint64_t origin = absolute ? read_clock(kernel, clock_id) : 0;
    return kernel->task.clock + (time > origin ? time - origin : 0);
}

int64_t lp_syscall_set_deadline(lp_linux *kernel, lp_syscall *call, uint64_t address, bool absolute,
                                int clock_id)
{
    struct timespec time;
    if (call->retried || !address) return 0;
    if (lp_syscall_get(kernel, address, &time, sizeof time) < 0) return -EFAULT;
    if (time.tv_sec < 0 || (uint64_t)time.tv_nsec >= LP_NANOSECONDS) return -EINVAL;
    if ((uint64_t)time.tv_sec < LONGEST_WAIT_SECONDS)
        call->deadline = deadline_at(kernel, from_timespec(time), absolute, clock_id);
    return 0;
}

static int64_t put_if_wanted(lp_linux *kernel, uint64_t address, const void *value, size_t size)
{
    return address ? lp_syscall_put(kernel, address, value, size) : 0;
}

static int64_t call_clock_gettime(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if (!is_clock(kernel, (int)arguments[0])) return -EINVAL;
    struct timespec now = lp_as_timespec(read_clock(kernel, (int)arguments[0]));
    return lp_syscall_put(kernel, arguments[1], &now, sizeof now);
}

static int64_t call_clock_getres(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if (!is_clock(kernel, (int)arguments[0])) return -EINVAL;
    struct timespec resolution = lp_as_timespec(1);
    return put_if_wanted(kernel, arguments[1], &resolution, sizeof resolution);
}

static int64_t call_gettimeofday(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct timeval now = lp_as_timeval(read_clock(kernel, CLOCK_REALTIME));
    put_if_wanted(kernel, arguments[1], &(struct timezone){0}, sizeof(struct timezone));
    return put_if_wanted(kernel, arguments[0], &now, sizeof now);
}

static int64_t call_time(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    time_t now = lp_as_timespec(read_clock(kernel, CLOCK_REALTIME)).tv_sec;
    return put_if_wanted(kernel, arguments[0], &now, sizeof now) < 0 ? -EFAULT : now;
}

/* The children's times are the host's, so a repeatable guest is told of none. */
static struct rusage usage_of_children(lp_linux *kernel)
{
    struct rusage usage = kernel->children_usage;
    if (!kernel->log.is_version_2) LP_LOG_VALUE(&kernel->log, usage);
    return usage;
}

static int64_t call_times(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct rusage children = usage_of_children(kernel);
    struct tms used = {.tms_utime =
                           (clock_t)(read_clock(kernel, CLOCK_PROCESS_CPUTIME_ID) / PER_TICK),
                       .tms_cutime = (clock_t)(lp_from_timeval(children.ru_utime) / PER_TICK),
                       .tms_cstime = (clock_t)(lp_from_timeval(children.ru_stime) / PER_TICK)};
    if (put_if_wanted(kernel, arguments[0], &used, sizeof used) < 0) return -EFAULT;
    return (int64_t)(read_clock(kernel, CLOCK_MONOTONIC) / PER_TICK);
}

static int64_t call_getrusage(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int who = (int)arguments[0];
    struct rusage usage = {0};
    if (who == RUSAGE_CHILDREN) {
        usage = usage_of_children(kernel);
    } else if (kernel->log.is_version_2) {
        usage.ru_utime = lp_as_timeval(read_clock(kernel, CLOCK_PROCESS_CPUTIME_ID));
    } else {
        if (who != RUSAGE_SELF && who != RUSAGE_THREAD) return -EINVAL;
        usage.ru_utime = lp_as_timeval(read_clock(
            kernel, who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID));
        usage.ru_maxrss = (long)(lp_memory_total(&kernel->memory, PROT_READ) / 1024);
    }
    return lp_syscall_put(kernel, arguments[1], &usage, sizeof usage);
}

static int64_t call_clock_nanosleep(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_syscall *call = &thread->call;
    bool absolute = arguments[1] & TIMER_ABSTIME;
    int64_t result =
        lp_syscall_set_deadline(kernel, call, arguments[2], absolute, (int)arguments[0]);
    if (result < 0 || kernel->task.clock >= call->deadline) return result;
    if (!absolute && lp_signal_next(kernel, thread)) {
        struct timespec left = lp_as_timespec(call->deadline - kernel->task.clock);
        put_if_wanted(kernel, arguments[3], &left, sizeof left);
    }
    return LP_SYSCALL_WAITS;
}

static int64_t call_nanosleep(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_clock_nanosleep(kernel, thread,
                                (const uint64_t[]){CLOCK_MONOTONIC, 0, arguments[0], arguments[1]});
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
    return put_if_wanted(kernel, arguments[1], &setting, sizeof setting);
}

static bool is_valid(struct timeval time)
{
    return time.tv_sec >= 0 && (uint64_t)time.tv_usec < LP_NANOSECONDS / PER_MICROSECOND;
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
    return put_if_wanted(kernel, arguments[1], &setting, sizeof setting);
}

static int64_t call_timer_settime(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct itimerspec setting;
    if (lp_syscall_get(kernel, arguments[2], &setting, sizeof setting) < 0) return -EFAULT;
    int64_t result =
        call_timer_gettime(kernel, thread, (const uint64_t[]){arguments[0], arguments[3]});
    if (result < 0) return result;
    lp_timer *timer = created_timer(kernel, arguments[0]);
    uint64_t time = from_timespec(setting.it_value);
    timer->deadline =
        time ? deadline_at(kernel, time, arguments[1] & TIMER_ABSTIME, timer->clock_id) : 0;
    timer->interval = from_timespec(setting.it_interval);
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

const lp_syscall_rule lp_time_calls[] = {LP_INTERNAL(alarm, call_alarm),
                                         LP_INTERNAL(clock_getres, call_clock_getres),
                                         LP_INTERNAL(clock_gettime, call_clock_gettime),
                                         LP_INTERNAL(clock_nanosleep, call_clock_nanosleep),
                                         LP_INTERNAL(getitimer, call_getitimer),
                                         LP_INTERNAL(getrusage, call_getrusage),
                                         LP_INTERNAL(gettimeofday, call_gettimeofday),
                                         LP_INTERNAL(nanosleep, call_nanosleep),
                                         LP_INTERNAL(setitimer, call_setitimer),
                                         LP_INTERNAL(time, call_time),
                                         LP_INTERNAL(timer_create, call_timer_create),
                                         LP_INTERNAL(timer_delete, call_timer_delete),
                                         LP_INTERNAL(timer_gettime, call_timer_gettime),
                                         LP_INTERNAL(timer_settime, call_timer_settime),
                                         LP_INTERNAL(timerfd_create, call_timerfd_create),
                                         LP_INTERNAL(timerfd_gettime, call_timerfd_gettime),
                                         LP_INTERNAL(timerfd_settime, call_timerfd_settime),
                                         LP_INTERNAL(times, call_times),
                                         LP_CONSTANT(timer_getoverrun, 0),
                                         {0}};
