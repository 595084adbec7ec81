/* The process's lesser attributes: those of prctl(), its capabilities and its memory policy. Most
 * are really set, since a native child inherits them. */
#include "sim/guest/linux/calls.h"
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int64_t host_prctl(const uint64_t *arguments)
{
    return lp_host_result(
        syscall(SYS_prctl, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]));
}

static int64_t put_number(lp_linux *kernel, uint64_t address, int number)
{
    return lp_syscall_put(kernel, address, &number, sizeof number);
}

static int64_t prctl_on_host(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    /* Programs expect a kernel to lack the options that came with Linux 4.17 and later. */
    enum { FIRST_RECENT_OPTION = 52 };
    const int option = (int)arguments[0];
    switch (option) {
    case PR_SET_PDEATHSIG:
        if (arguments[1] >= LP_SIGNAL_COUNT) return -EINVAL;
        kernel->parent_death_signal = (int)arguments[1];
        /* The first process has this from Longpole, and needs it. */
        return kernel->is_child ? host_prctl(arguments) : 0;
    case PR_GET_PDEATHSIG: return put_number(kernel, arguments[1], kernel->parent_death_signal);
    case PR_SET_DUMPABLE: /* The host's would shut us out of our own folder of /proc. */
        if (arguments[1] > 1) return -EINVAL;
        kernel->is_undumpable = !arguments[1];
        return 0;
    case PR_GET_DUMPABLE: return !kernel->is_undumpable;
    case PR_GET_CHILD_SUBREAPER: return put_number(kernel, arguments[1], 0);
    case PR_CAP_AMBIENT:
    case PR_CAPBSET_DROP:
    case PR_CAPBSET_READ:
    case PR_GET_KEEPCAPS:
    case PR_GET_NO_NEW_PRIVS:
    case PR_GET_SECCOMP:
    case PR_GET_SECUREBITS:
    case PR_GET_THP_DISABLE:
    case PR_GET_TIMERSLACK:
    case PR_GET_TIMING:
    case PR_MCE_KILL:
    case PR_MCE_KILL_GET:
    case PR_SET_KEEPCAPS:
    case PR_SET_NO_NEW_PRIVS:
    case PR_SET_PTRACER:
    case PR_SET_SECUREBITS:
    case PR_SET_THP_DISABLE:
    case PR_SET_TIMERSLACK:
    case PR_TASK_PERF_EVENTS_DISABLE:
    case PR_TASK_PERF_EVENTS_ENABLE: return host_prctl(arguments);
    default:
        if (option > 0 && option < FIRST_RECENT_OPTION)
            lp_names_printf(&kernel->warnings,
                            "prctl option %d is not supported, and failed with EINVAL", option);
        return -EINVAL;
    }
}

static int64_t call_prctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const int option = (int)arguments[0];
    if (option == PR_GET_NAME)
        return lp_syscall_put(kernel, arguments[1], thread->name, sizeof thread->name);
    if (option == PR_SET_NAME) {
        const char *name = lp_syscall_string(kernel, arguments[1]);
        if (name) snprintf(thread->name, sizeof thread->name, "%s", name);
        return name ? 0 : -EFAULT;
    }
    if (!kernel->log.is_version_2) return lp_syscall_ask(kernel, thread, prctl_on_host);
    const bool was_accepted = option == PR_SET_PDEATHSIG || option == PR_SET_DUMPABLE ||
                              option == PR_SET_TIMERSLACK || option == PR_SET_NO_NEW_PRIVS;
    return was_accepted ? 0 : -EINVAL;
}

/* Linux answers a version that it does not know by writing its own into the header. */
static int64_t exchange_capabilities(lp_linux *kernel, long number, const uint64_t *arguments)
{
    struct __user_cap_header_struct header;
    if (lp_syscall_get(kernel, arguments[0], &header, sizeof header) < 0) return -EFAULT;
    const uint32_t version = header.version;
    const bool is_own = !header.pid || lp_thread_with_id(kernel, (uint64_t)header.pid);
    header.pid = is_own ? 0 : lp_host_pid(kernel, header.pid);
    const int64_t result = lp_host_result(syscall(number, &header, arguments[1]));
    if (header.version != version)
        lp_syscall_put(kernel, arguments[0], &header.version, sizeof header.version);
    else if (result == 0 && number == SYS_capget)
        lp_syscall_wrote(kernel, arguments[1],
                         (version == _LINUX_CAPABILITY_VERSION_1 ? 1 : 2) *
                             sizeof(struct __user_cap_data_struct));
    return result;
}

static int64_t call_capget(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return exchange_capabilities(kernel, SYS_capget, arguments);
}

static int64_t call_capset(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return exchange_capabilities(kernel, SYS_capset, arguments);
}

static int64_t call_get_mempolicy(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    enum { WORD_BITS = 64 };
    const int64_t result = lp_host_result(syscall(SYS_get_mempolicy, arguments[0], arguments[1],
                                                  arguments[2], arguments[3], arguments[4]));
    if (result < 0) return result;
    lp_syscall_wrote(kernel, arguments[0], sizeof(int));
    lp_syscall_wrote(kernel, arguments[1],
                     (arguments[2] + WORD_BITS - 1) / WORD_BITS * sizeof(uint64_t));
    return result;
}

const lp_syscall_rule lp_attribute_calls[] = {LP_QUIET(capget, call_capget),
                                              LP_QUIET(capset, call_capset),
                                              LP_QUIET(get_mempolicy, call_get_mempolicy),
                                              LP_INTERNAL(prctl, call_prctl),
                                              {0}};
