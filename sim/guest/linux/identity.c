/* Who the guest is and what machine it runs on. The answers never change. */
#include "base/hash.h"
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

void lp_fill_random(uint64_t *state, void *bytes, uint64_t size)
{
    for (uint64_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = lp_mix(++*state);
        memcpy((char *)bytes + done, &word, LP_MIN(size - done, sizeof word));
    }
}

static int64_t call_getrandom(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if (lp_memory_extent(&kernel->memory, arguments[0], arguments[1], PROT_WRITE) != arguments[1])
        return -EFAULT;
    lp_fill_random(&kernel->task.random_state, lp_guest_pointer(arguments[0]), arguments[1]);
    return (int64_t)arguments[1];
}

static int64_t call_getpid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_guest_pid(kernel);
}

static int64_t call_getppid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if (!kernel->forked_pid) return LP_GUEST_PID - 1;
    return kernel->forked_pid >= LP_FIRST_CHILD_PID ? LP_GUEST_PID : getppid();
}

static int64_t call_getgroups(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t count = lp_host_result(syscall(SYS_getgroups, arguments[0], arguments[1]));
    if (count > 0 && arguments[0])
        lp_syscall_wrote(kernel, arguments[1], (size_t)count * sizeof(gid_t));
    return count;
}

static int64_t call_uname(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct utsname names = {
        .sysname = "Linux", .nodename = "localhost", .release = "6.1.0", .version = "#1 SMP"};
    snprintf(names.machine, sizeof names.machine, "%s", kernel->isa->machine);
    return lp_syscall_put(kernel, arguments[0], &names, sizeof names);
}

static int64_t call_sysinfo(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct sysinfo facts;
    memset(&facts, 0, sizeof facts); /* Its padding too. */
    facts.uptime = (long)(kernel->task.clock / LP_NANOSECONDS);
    facts.totalram = facts.freeram = LP_GUEST_MEMORY_BYTES;
    facts.procs = 1;
    facts.mem_unit = 1;
    return lp_syscall_put(kernel, arguments[0], &facts, sizeof facts);
}

/* Of the limits that a guest sets, only a larger stack takes effect. */
static int64_t call_prlimit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int resource = (int)arguments[1];
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY}, wanted;
    if (resource == RLIMIT_STACK) limit.rlim_cur = kernel->task.stack_bytes;
    if (resource == RLIMIT_NOFILE) limit.rlim_cur = limit.rlim_max = LP_MAX_FILES;
    if (resource == RLIMIT_CORE) limit.rlim_cur = 0;
    if (arguments[2] && resource == RLIMIT_STACK) {
        int64_t result = lp_syscall_get(kernel, arguments[2], &wanted, sizeof wanted);
        if (result < 0 || (result = lp_grow_stack(kernel, wanted.rlim_cur)) < 0) return result;
    }
    return arguments[3] ? lp_syscall_put(kernel, arguments[3], &limit, sizeof limit) : 0;
}

static int64_t call_getrlimit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_prlimit(kernel, thread, (const uint64_t[]){0, arguments[0], 0, arguments[1]});
}

static int64_t call_setrlimit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_prlimit(kernel, thread, (const uint64_t[]){0, arguments[0], arguments[1], 0});
}

static int64_t call_getaffinity(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t cpus = (1 << LP_GUEST_CPUS) - 1;
    if (arguments[1] < sizeof cpus) return -EINVAL;
    int64_t result = lp_syscall_put(kernel, arguments[2], &cpus, sizeof cpus);
    return result < 0 ? result : (int64_t)sizeof cpus;
}

static int64_t call_getcpu(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const unsigned first = 0;
    if (arguments[1]) lp_syscall_put(kernel, arguments[1], &first, sizeof first);
    return arguments[0] ? lp_syscall_put(kernel, arguments[0], &first, sizeof first) : 0;
}

static int64_t call_getparam(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const int priority = 0;
    return lp_syscall_put(kernel, arguments[1], &priority, sizeof priority);
}

static int64_t call_get_interval(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const struct timespec slice = {.tv_nsec = LP_SLICE_INSTRUCTIONS};
    return lp_syscall_put(kernel, arguments[1], &slice, sizeof slice);
}

static int64_t call_prctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *name;
    switch ((int)arguments[0]) {
    case PR_SET_NAME:
        if (!(name = lp_syscall_string(kernel, arguments[1]))) return -EFAULT;
        snprintf(thread->name, sizeof thread->name, "%s", name);
        return 0;
    case PR_GET_NAME:
        return lp_syscall_put(kernel, arguments[1], thread->name, sizeof thread->name);
    case PR_SET_PDEATHSIG:
    case PR_SET_DUMPABLE:
    case PR_SET_TIMERSLACK:
    case PR_SET_NO_NEW_PRIVS: return 0;
    default: return -EINVAL;
    }
}

enum { NORMAL_PRIORITY = 20 }; /* A niceness of 0, as the kernel reports it. */

const lp_syscall_rule lp_identity_calls[] = {LP_INTERNAL(getcpu, call_getcpu),
                                             LP_EXTERNAL(getgroups, call_getgroups),
                                             LP_INTERNAL(getpid, call_getpid),
                                             LP_INTERNAL(getppid, call_getppid),
                                             LP_INTERNAL(getrandom, call_getrandom),
                                             LP_INTERNAL(getrlimit, call_getrlimit),
                                             LP_INTERNAL(prctl, call_prctl),
                                             LP_INTERNAL(prlimit64, call_prlimit),
                                             LP_INTERNAL(sched_getaffinity, call_getaffinity),
                                             LP_INTERNAL(sched_getparam, call_getparam),
                                             LP_INTERNAL(sched_rr_get_interval, call_get_interval),
                                             LP_INTERNAL(setrlimit, call_setrlimit),
                                             LP_INTERNAL(sysinfo, call_sysinfo),
                                             LP_INTERNAL(uname, call_uname),
                                             LP_CONSTANT(getpgid, LP_GUEST_PID),
                                             LP_CONSTANT(getpgrp, LP_GUEST_PID),
                                             LP_CONSTANT(getpriority, NORMAL_PRIORITY),
                                             LP_CONSTANT(getsid, LP_GUEST_PID),
                                             LP_CONSTANT(ioprio_get, 0),
                                             LP_CONSTANT(ioprio_set, 0),
                                             LP_CONSTANT(personality, 0),
                                             LP_CONSTANT(sched_get_priority_max, 0),
                                             LP_CONSTANT(sched_get_priority_min, 0),
                                             LP_CONSTANT(sched_getscheduler, 0),
                                             LP_CONSTANT(sched_setaffinity, 0),
                                             LP_CONSTANT(sched_setparam, 0),
                                             LP_CONSTANT(sched_setscheduler, 0),
                                             LP_CONSTANT(setpgid, 0),
                                             LP_CONSTANT(setpriority, 0),
                                             LP_CONSTANT(setsid, LP_GUEST_PID),
                                             {0}};
