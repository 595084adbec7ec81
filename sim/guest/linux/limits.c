/* The guest's resource limits. They are its own, since the process that hosts it needs more. Those
 * of open files, file size, address space, data, stack and processor time take effect here, and a
 * native program that it starts gets them all. */
#include "sim/guest/linux/calls.h"
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { USUAL_OPEN_FILES = 1024 };

static struct rlimit fixed_limit(const lp_linux *kernel, int resource)
{
    if (resource == RLIMIT_NOFILE)
        return (struct rlimit){USUAL_OPEN_FILES,
                               kernel->log.is_version_2 ? USUAL_OPEN_FILES : LP_MAX_FILES};
    return (struct rlimit){resource == RLIMIT_CORE ? 0 : RLIM_INFINITY, RLIM_INFINITY};
}

void lp_limits_inherit(lp_linux *kernel)
{
    struct rlimit *limits = kernel->task.limits, files;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        limits[resource] = fixed_limit(kernel, resource);
        if (!lp_is_repeatable(kernel)) getrlimit(resource, &limits[resource]);
    }
    if (!lp_is_repeatable(kernel)) LP_LOG_VALUE(&kernel->log, kernel->task.limits);
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

void lp_limits_bequeath(const lp_linux *kernel)
{
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit wanted = kernel->task.limits[resource], most;
        /* A repeatable guest has only been told that it has no limit. */
        if (lp_is_repeatable(kernel) && wanted.rlim_cur == RLIM_INFINITY) continue;
        if (setrlimit(resource, &wanted) == 0 || getrlimit(resource, &most) != 0) continue;
        most.rlim_cur = LP_MIN(wanted.rlim_cur, most.rlim_max);
        setrlimit(resource, &most);
    }
}

bool lp_limits_allow_mapping(const lp_linux *kernel, uint64_t bytes)
{
    const lp_memory *memory = &kernel->memory;
    rlim_t all = kernel->task.limits[RLIMIT_AS].rlim_cur;
    rlim_t data = kernel->task.limits[RLIMIT_DATA].rlim_cur;
    /* Linux maps a stack as it grows. */
    bytes -= kernel->task.stack_bytes;
    return (all == RLIM_INFINITY || lp_memory_total(memory, PROT_NONE) + bytes <= all) &&
           (data == RLIM_INFINITY || lp_memory_total(memory, PROT_WRITE) + bytes <= data);
}

void lp_limits_check_time(lp_linux *kernel)
{
    struct rlimit *limit = &kernel->task.limits[RLIMIT_CPU];
    uint64_t seconds = (kernel->task.clock - kernel->task.slept) / LP_NANOSECONDS;
    if (seconds < limit->rlim_cur) return;
    int signal_number = seconds < limit->rlim_max ? SIGXCPU : SIGKILL;
    lp_signal_send(kernel, NULL, (siginfo_t){.si_signo = signal_number, .si_code = SI_KERNEL});
    limit->rlim_cur++; /* As in Linux, which sends it each second. */
}

static int64_t limit_other_process(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int64_t result = lp_host_result(syscall(SYS_prlimit64, lp_host_pid(kernel, (pid_t)arguments[0]),
                                            arguments[1], arguments[2], arguments[3]));
    if (result == 0) lp_syscall_wrote(kernel, arguments[3], sizeof(struct rlimit));
    return result;
}

static int64_t set_limit(lp_linux *kernel, unsigned resource, uint64_t address)
{
    struct rlimit wanted, *limit = &kernel->task.limits[resource];
    if (lp_syscall_get(kernel, address, &wanted, sizeof wanted) < 0) return -EFAULT;
    if (!kernel->log.is_version_2) {
        if (wanted.rlim_cur > wanted.rlim_max) return -EINVAL;
        bool may_raise = kernel->task.identity.user == 0 && resource != RLIMIT_NOFILE;
        if (wanted.rlim_max > limit->rlim_max && !may_raise) return -EPERM;
        *limit = wanted;
    }
    return resource == RLIMIT_STACK ? lp_grow_stack(kernel, wanted.rlim_cur) : 0;
}

static int64_t call_prlimit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    unsigned resource = (unsigned)arguments[1];
    bool is_old = kernel->log.is_version_2;
    if ((pid_t)arguments[0] && !lp_thread_with_id(kernel, arguments[0]) && !is_old)
        return lp_syscall_ask(kernel, thread, limit_other_process);
    if (resource >= RLIM_NLIMITS && !is_old) return -EINVAL;
    if (resource >= RLIM_NLIMITS) resource = RLIMIT_LOCKS;
    struct rlimit old = kernel->task.limits[resource];
    if (resource == RLIMIT_STACK && lp_is_repeatable(kernel) && old.rlim_cur == RLIM_INFINITY)
        old.rlim_cur = kernel->task.stack_bytes;
    int64_t result = arguments[2] ? set_limit(kernel, resource, arguments[2]) : 0;
    return result == 0 && arguments[3] ? lp_syscall_put(kernel, arguments[3], &old, sizeof old)
                                       : result;
}

static int64_t call_getrlimit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_prlimit(kernel, thread, (const uint64_t[]){0, arguments[0], 0, arguments[1]});
}

static int64_t call_setrlimit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_prlimit(kernel, thread, (const uint64_t[]){0, arguments[0], arguments[1], 0});
}

const lp_syscall_rule lp_limit_calls[] = {LP_INTERNAL(getrlimit, call_getrlimit),
                                          LP_INTERNAL(prlimit64, call_prlimit),
                                          LP_INTERNAL(setrlimit, call_setrlimit),
                                          {0}};
