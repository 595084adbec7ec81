/* Clocks and sleeps. Time is the count of instructions, plus skipped waits. */
#include "sim/guest/linux/calls.h"
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

#define LONGEST_WAIT_SECONDS (UINT64_C(1) << 32)
enum { PER_MICROSECOND = 1000, PER_TICK = 10000000 };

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

uint64_t lp_from_timespec(struct timespec time)
{
    return LP_MIN((uint64_t)time.tv_sec, LONGEST_WAIT_SECONDS) * LP_NANOSECONDS +
           (uint64_t)time.tv_nsec;
}

uint64_t lp_from_timeval(struct timeval time)
{
    return lp_from_timespec((struct timespec){time.tv_sec, time.tv_usec}) +
           (uint64_t)time.tv_usec * (PER_MICROSECOND - 1);
}

uint64_t lp_host_clock(int clock_id)
{
    struct timespec now = {0};
    clock_gettime(clock_id, &now);
    return lp_from_timespec(now);
}

/* Measuring is slow, so the guest's calendar falls behind the one that dates its files. Rather than
 * see a file from the future, it steps forward, as a clock does that is set by the network. */
void lp_calendar_meet(lp_linux *kernel, struct timespec changed)
{
    uint64_t now = read_clock(kernel, CLOCK_REALTIME), then = lp_from_timespec(changed);
    if (lp_is_repeatable(kernel) || then <= now || then > lp_host_clock(CLOCK_REALTIME)) return;
    kernel->task.identity.calendar += then - now;
    lp_syscall_effect(kernel, LP_EFFECT_DATED, 0, 0);
}

uint64_t lp_deadline_at(const lp_linux *kernel, uint64_t time, bool absolute, int clock_id)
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
        call->deadline = lp_deadline_at(kernel, lp_from_timespec(time), absolute, clock_id);
    return 0;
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
    return lp_syscall_put_if_wanted(kernel, arguments[1], &resolution, sizeof resolution);
}

static int64_t call_gettimeofday(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct timeval now = lp_as_timeval(read_clock(kernel, CLOCK_REALTIME));
    lp_syscall_put_if_wanted(kernel, arguments[1], &(struct timezone){0}, sizeof(struct timezone));
    return lp_syscall_put_if_wanted(kernel, arguments[0], &now, sizeof now);
}

static int64_t call_time(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    time_t now = lp_as_timespec(read_clock(kernel, CLOCK_REALTIME)).tv_sec;
    return lp_syscall_put_if_wanted(kernel, arguments[0], &now, sizeof now) < 0 ? -EFAULT : now;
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
    if (lp_syscall_put_if_wanted(kernel, arguments[0], &used, sizeof used) < 0) return -EFAULT;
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
        lp_syscall_put_if_wanted(kernel, arguments[3], &left, sizeof left);
    }
    return LP_SYSCALL_WAITS;
}

static int64_t call_nanosleep(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_clock_nanosleep(kernel, thread,
                                (const uint64_t[]){CLOCK_MONOTONIC, 0, arguments[0], arguments[1]});
}

const lp_syscall_rule lp_time_calls[] = {LP_INTERNAL(clock_getres, call_clock_getres),
                                         LP_INTERNAL(clock_gettime, call_clock_gettime),
                                         LP_INTERNAL(clock_nanosleep, call_clock_nanosleep),
                                         LP_INTERNAL(getrusage, call_getrusage),
                                         LP_INTERNAL(gettimeofday, call_gettimeofday),
                                         LP_INTERNAL(nanosleep, call_nanosleep),
                                         LP_INTERNAL(time, call_time),
                                         LP_INTERNAL(times, call_times),
                                         {0}};
