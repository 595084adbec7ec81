/* Each thread's affinity, niceness and policy. A program reads back what it set, and sizes its
 * pools by that, but its threads still take equal turns. Other processes are the host's. */
#include "sim/guest/linux/calls.h"
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ALL_CPUS = (1 << LP_GUEST_CPUS) - 1, NICEST = 19, LEAST_NICE = -20, PRIORITY_ORIGIN = 20 };
enum { HIGHEST_PRIORITY = 99, DEADLINE_POLICY = 6 };

/* NULL for another process. */
static lp_thread *thread_named(const lp_linux *kernel, lp_thread *caller, uint64_t id)
{
    return !(pid_t)id || kernel->log.is_version_2 ? caller : lp_thread_with_id(kernel, id);
}

/* The call itself, with the host's PID for its first argument. */
#define ON_HOST(name, call, output_argument, output_bytes) \
    static int64_t name(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments) \
    { \
        int64_t result = lp_host_result(syscall( \
            SYS_##call, lp_host_pid(kernel, (pid_t)arguments[0]), arguments[1], arguments[2])); \
        if (result >= 0) lp_syscall_wrote(kernel, arguments[output_argument], (output_bytes)); \
        return result; \
    }
ON_HOST(others_affinity, sched_getaffinity, 2, (uint64_t)result)
ON_HOST(set_others_affinity, sched_setaffinity, 0, 0)
ON_HOST(others_parameters, sched_getparam, 1, sizeof(int))
ON_HOST(set_others_parameters, sched_setparam, 0, 0)
ON_HOST(others_policy, sched_getscheduler, 0, 0)
ON_HOST(set_others_policy, sched_setscheduler, 0, 0)

static int64_t call_getaffinity(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_thread *target = thread_named(kernel, thread, arguments[0]);
    if (!target) return lp_syscall_ask(kernel, thread, others_affinity);
    uint64_t cpus = ALL_CPUS & ~target->excluded_cpus;
    if (arguments[1] < sizeof cpus) return -EINVAL;
    int64_t result = lp_syscall_put(kernel, arguments[2], &cpus, sizeof cpus);
    return result < 0 ? result : (int64_t)sizeof cpus;
}

/* `taskset -c 8,9` names processors that the host has and the guest lacks, so each of those takes
 * the place of one that is not yet in the set. */
static int64_t call_setaffinity(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_thread *target = thread_named(kernel, thread, arguments[0]);
    if (!target) return lp_syscall_ask(kernel, thread, set_others_affinity);
    cpu_set_t wanted = {0};
    if (lp_syscall_get(kernel, arguments[2], &wanted,
                       LP_MIN((uint32_t)arguments[1], sizeof wanted)) < 0)
        return -EFAULT;
    uint32_t cpus = 0;
    for (unsigned cpu = 0; cpu < CPU_SETSIZE && cpus != ALL_CPUS; cpu++) {
        if (!CPU_ISSET(cpu, &wanted)) continue;
        unsigned place = cpu % LP_GUEST_CPUS;
        while (cpus >> place & 1) place = (place + 1) % LP_GUEST_CPUS;
        cpus |= 1U << place;
    }
    if (!cpus) return -EINVAL;
    target->excluded_cpus = ALL_CPUS & ~cpus;
    return 0;
}

static int64_t call_getcpu(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const unsigned node = 0;
    if (arguments[1]) lp_syscall_put(kernel, arguments[1], &node, sizeof node);
    return arguments[0]
               ? lp_syscall_put(kernel, arguments[0], &kernel->task.cpu, sizeof kernel->task.cpu)
               : 0;
}

static int64_t call_priority_min(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int policy = (int)arguments[0];
    if (policy == SCHED_FIFO || policy == SCHED_RR) return 1;
    bool is_known = policy == SCHED_OTHER || policy == SCHED_BATCH || policy == SCHED_IDLE ||
                    policy == DEADLINE_POLICY;
    return is_known ? 0 : -EINVAL;
}

static int64_t call_priority_max(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t least = call_priority_min(kernel, thread, arguments);
    return least > 0 ? HIGHEST_PRIORITY : least;
}

static int64_t set_policy(lp_linux *kernel, lp_thread *target, int policy, uint64_t address)
{
    int priority;
    if (lp_syscall_get(kernel, address, &priority, sizeof priority) < 0)
        return address ? -EFAULT : -EINVAL;
    const uint64_t plain = (uint32_t)policy & ~(uint32_t)SCHED_RESET_ON_FORK;
    if (priority < call_priority_min(kernel, target, &plain) ||
        priority > call_priority_max(kernel, target, &plain))
        return -EINVAL;
    target->policy = policy;
    target->priority = priority;
    return 0;
}

static int64_t call_setscheduler(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_thread *target = thread_named(kernel, thread, arguments[0]);
    return target ? set_policy(kernel, target, (int)arguments[1], arguments[2])
                  : lp_syscall_ask(kernel, thread, set_others_policy);
}

static int64_t call_setparam(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_thread *target = thread_named(kernel, thread, arguments[0]);
    return target ? set_policy(kernel, target, target->policy, arguments[1])
                  : lp_syscall_ask(kernel, thread, set_others_parameters);
}

static int64_t call_getscheduler(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_thread *target = thread_named(kernel, thread, arguments[0]);
    return target ? target->policy : lp_syscall_ask(kernel, thread, others_policy);
}

static int64_t call_getparam(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_thread *target = thread_named(kernel, thread, arguments[0]);
    return target ? lp_syscall_put(kernel, arguments[1], &target->priority, sizeof target->priority)
                  : lp_syscall_ask(kernel, thread, others_parameters);
}

static int64_t call_get_interval(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const struct timespec slice = {.tv_nsec = LP_SLICE_INSTRUCTIONS};
    return lp_syscall_put(kernel, arguments[1], &slice, sizeof slice);
}

static int64_t niceness_on_host(lp_linux *kernel, long number, const uint64_t *arguments)
{
    pid_t who = (pid_t)arguments[1];
    if ((int)arguments[0] == PRIO_PROCESS) who = lp_host_pid(kernel, who);
    if ((int)arguments[0] == PRIO_PGRP) who = lp_host_group(kernel, who);
    return lp_host_result(syscall(number, arguments[0], who, arguments[2]));
}

static int64_t others_niceness(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return niceness_on_host(kernel, SYS_getpriority, arguments);
}

static int64_t set_others_niceness(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return niceness_on_host(kernel, SYS_setpriority, arguments);
}

static lp_thread *nice_thread(const lp_linux *kernel, lp_thread *caller, const uint64_t *arguments)
{
    return (int)arguments[0] == PRIO_PROCESS ? thread_named(kernel, caller, arguments[1]) : NULL;
}

static int64_t call_getpriority(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_thread *target = nice_thread(kernel, thread, arguments);
    return target ? PRIORITY_ORIGIN - target->niceness
                  : lp_syscall_ask(kernel, thread, others_niceness);
}

static int64_t call_setpriority(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_thread *target = nice_thread(kernel, thread, arguments);
    if (!target) return lp_syscall_ask(kernel, thread, set_others_niceness);
    target->niceness = LP_MAX(LEAST_NICE, LP_MIN((int)arguments[2], NICEST));
    return 0;
}

void lp_priorities_bequeath(const lp_thread *thread)
{
    uint64_t cpus = ALL_CPUS & ~thread->excluded_cpus;
    if (thread->excluded_cpus) syscall(SYS_sched_setaffinity, 0, sizeof cpus, &cpus);
    if (thread->niceness) setpriority(PRIO_PROCESS, 0, thread->niceness);
    if (thread->policy) syscall(SYS_sched_setscheduler, 0, thread->policy, &thread->priority);
}

const lp_syscall_rule lp_priority_calls[] = {LP_INTERNAL(getcpu, call_getcpu),
                                             LP_INTERNAL(getpriority, call_getpriority),
                                             LP_INTERNAL(sched_get_priority_max, call_priority_max),
                                             LP_INTERNAL(sched_get_priority_min, call_priority_min),
                                             LP_INTERNAL(sched_getaffinity, call_getaffinity),
                                             LP_INTERNAL(sched_getparam, call_getparam),
                                             LP_INTERNAL(sched_getscheduler, call_getscheduler),
                                             LP_INTERNAL(sched_rr_get_interval, call_get_interval),
                                             LP_INTERNAL(sched_setaffinity, call_setaffinity),
                                             LP_INTERNAL(sched_setparam, call_setparam),
                                             LP_INTERNAL(sched_setscheduler, call_setscheduler),
                                             LP_INTERNAL(setpriority, call_setpriority),
                                             {0}};
