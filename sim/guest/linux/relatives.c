/* PIDs, process groups and sessions, and the signals that are sent by them. They are the host's,
 * but for a repeatable guest, which has fixed PIDs for itself and its children and seems to lead
 * its group and its session. */
#include "sim/guest/linux/calls.h"
#include <dirent.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

void lp_relatives_found(lp_linux *kernel)
{
    LP_PUSH(kernel->relatives, (lp_relative){.pid = lp_guest_pid(kernel), .host_pid = getpid()});
    kernel->first_group = getpgrp();
    kernel->first_session = getsid(0);
}

static const lp_relative *relative_with_pid(const lp_linux *kernel, pid_t pid)
{
    for (size_t i = 0; i < kernel->relatives.count; i++)
        if (kernel->relatives.items[i].pid == pid) return &kernel->relatives.items[i];
    return NULL;
}

bool lp_is_relative(const lp_linux *kernel, pid_t pid)
{
    return relative_with_pid(kernel, pid);
}

pid_t lp_host_pid(const lp_linux *kernel, pid_t pid)
{
    const lp_relative *relative = relative_with_pid(kernel, pid);
    return relative ? relative->host_pid : pid;
}

pid_t lp_pid_in_guest(const lp_linux *kernel, pid_t host_pid)
{
    for (size_t i = 0; i < kernel->relatives.count; i++)
        if (kernel->relatives.items[i].host_pid == host_pid) return kernel->relatives.items[i].pid;
    return host_pid;
}

/* A shell would have made the program the leader of its group, and it may count on that. */
pid_t lp_host_group(const lp_linux *kernel, pid_t group)
{
    const lp_relative *first = kernel->relatives.items;
    bool is_first = group == first->pid && getpgid(first->host_pid) != first->host_pid;
    return is_first ? kernel->first_group : lp_host_pid(kernel, group);
}

pid_t lp_parent_pid(const lp_linux *kernel)
{
    return kernel->is_child ? lp_pid_in_guest(kernel, getppid()) : kernel->task.identity.parent_pid;
}

pid_t lp_host_parent_of(pid_t host_pid)
{
    char path[32], line[512] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", host_pid);
    FILE *status = fopen(path, "re");
    if (!status) return 0;
    size_t length = fread(line, 1, sizeof line - 1, status);
    fclose(status);
    /* PID (NAME) STATE PARENT, where the name may hold anything. */
    const char *name_end = strrchr(line, ')');
    size_t to_parent = strlen(") S ");
    return name_end && name_end + to_parent < line + length
               ? (pid_t)strtol(name_end + to_parent, NULL, 10)
               : 0;
}

static bool is_of_family(const lp_linux *kernel, pid_t host_pid)
{
    for (; host_pid > 1; host_pid = lp_host_parent_of(host_pid))
        if (host_pid == kernel->relatives.items[0].host_pid) return true;
    return false;
}

/* The first group holds Longpole too, and perhaps other jobs of a campaign. */
static void signal_family_in_first_group(const lp_linux *kernel, int signal_number)
{
    LP_ARRAY(pid_t) members = {0};
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid && pid != getpid() && getpgid(pid) == kernel->first_group &&
            is_of_family(kernel, pid))
            LP_PUSH(members, pid);
    }
    if (processes) closedir(processes);
    /* Only now, since a process that has died no longer leads to its children. */
    for (size_t i = 0; i < members.count; i++) kill(members.items[i], signal_number);
    free(members.items);
}

/* Gives 1 if the guest is to have the signal too. */
static int64_t signal_others(lp_linux *kernel, pid_t pid, int signal_number)
{
    if (pid > 0) return lp_host_result(kill(lp_host_pid(kernel, pid), signal_number));
    if (pid == -1) return -EPERM; /* Everything that the user owns, and so Longpole. */
    pid_t group = pid ? lp_host_group(kernel, -pid) : getpgrp();
    if (group != kernel->first_group) return lp_host_result(killpg(group, signal_number));
    signal_family_in_first_group(kernel, signal_number);
    return group == getpgrp();
}

static int64_t call_kill(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    pid_t pid = (pid_t)arguments[0];
    lp_log *log = &kernel->log;
    if (pid == lp_guest_pid(kernel)) return lp_signal_raise(kernel, NULL, arguments[1]);
    int64_t result = 0;
    if (!lp_log_is_replaying(log)) {
        lp_catch_up_with_clock(kernel);
        result = signal_others(kernel, pid, (int)arguments[1]);
    }
    LP_LOG_VALUE(log, result);
    /* In a group of its own, the host brings the signal back. */
    if (pid <= 0 && !log->is_version_2) kernel->task.next_news = kernel->task.clock;
    bool reaches_guest = log->is_version_2 ? pid == 0 || pid == -lp_guest_pid(kernel) : result > 0;
    return reaches_guest ? lp_signal_raise(kernel, NULL, arguments[1]) : result;
}

static int64_t leader_in_guest(const lp_linux *kernel, pid_t leader, pid_t first_leader)
{
    if (leader < 0) return -errno;
    bool is_first = lp_is_repeatable(kernel) && leader == first_leader;
    return is_first ? kernel->relatives.items[0].pid : lp_pid_in_guest(kernel, leader);
}

static int64_t call_getpgid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return leader_in_guest(kernel, getpgid(lp_host_pid(kernel, (pid_t)arguments[0])),
                           kernel->first_group);
}

static int64_t call_getpgrp(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return leader_in_guest(kernel, getpgrp(), kernel->first_group);
}

static int64_t call_getsid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return leader_in_guest(kernel, getsid(lp_host_pid(kernel, (pid_t)arguments[0])),
                           kernel->first_session);
}

static int64_t call_setpgid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    pid_t pid = (pid_t)arguments[0] ? (pid_t)arguments[0] : lp_guest_pid(kernel);
    pid_t group = (pid_t)arguments[1];
    bool leads = !group || group == pid;
    return lp_host_result(
        setpgid(lp_host_pid(kernel, pid), leads ? 0 : lp_host_group(kernel, group)));
}

static int64_t call_setsid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return setsid() < 0 ? -errno : lp_guest_pid(kernel);
}

const lp_syscall_rule lp_relative_calls[] = {LP_QUIET(getpgid, call_getpgid),
                                             LP_QUIET(getpgrp, call_getpgrp),
                                             LP_QUIET(getsid, call_getsid),
                                             LP_INTERNAL(kill, call_kill),
                                             LP_EXTERNAL(setpgid, call_setpgid),
                                             LP_EXTERNAL(setsid, call_setsid),
                                             {0}};
