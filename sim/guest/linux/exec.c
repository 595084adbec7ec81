/* execve. A process that is measured loads the new program into the engine. Any other child becomes
 * a native process. */
#include "sim/guest/linux/calls.h"
#include "sim/guest/linux/loader.h"
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

/* One of the host's descriptors that must hold a file of the guest's for the exec. */
typedef struct {
    int fd;
    int wanted, displaced; /* Copies that lie above all of these; or -1. */
} placing;
typedef LP_ARRAY(placing) layout;

static int copy_above(const lp_linux *kernel, int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, LP_MAX((int)kernel->file_count, STDERR_FILENO + 1));
}

/* Gives each open file the number that the guest knows it by. All of ours close on exec. */
static layout lay_out_files(const lp_linux *kernel)
{
    layout placings = {0};
    for (int fd = 0; fd < (int)kernel->file_count; fd++) {
        const lp_file *file = lp_file_at(kernel, (uint64_t)fd);
        if (file && !file->close_on_exec)
            LP_PUSH(placings,
                    (placing){fd, copy_above(kernel, file->host_fd), copy_above(kernel, fd)});
    }
    for (size_t i = 0; i < placings.count; i++)
        dup2(placings.items[i].wanted, placings.items[i].fd);
    return placings;
}

static void restore_files(layout placings)
{
    for (const placing *each = placings.items; each < placings.items + placings.count; each++) {
        close(each->wanted);
        close(each->fd);
        if (each->displaced < 0) continue;
        dup3(each->displaced, each->fd, O_CLOEXEC);
        close(each->displaced);
    }
    free(placings.items);
}

/* Lowering a hard limit cannot be undone, but the guest could not raise it again either. */
static int64_t exec_natively(lp_linux *kernel, const lp_thread *thread, const char *name,
                             const char *host_name, const uint64_t *lists)
{
    if (access(host_name, X_OK) != 0) return -errno;
    struct rlimit ours[RLIM_NLIMITS];
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        getrlimit(resource, &ours[resource]);
    /* The name may be of a descriptor, which then has the guest's number, or must be kept. */
    int kept = name == host_name ? -1 : open(host_name, O_PATH | O_CLOEXEC);
    int program = copy_above(kernel, kept);
    close(kept);
    layout placings = lay_out_files(kernel);
    lp_priorities_bequeath(thread);
    lp_limits_bequeath(kernel);
    lp_host_signals_bequeath(kernel);
    if (program >= 0) syscall(SYS_execveat, program, "", lists[0], lists[1], AT_EMPTY_PATH);
    /* A script is left, which its interpreter must be able to open by name. */
    if (program < 0 || errno == ENOENT) syscall(SYS_execve, name, lists[0], lists[1]);
    int64_t failure = -errno;

    lp_host_signals_reclaim(kernel);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit now;
        getrlimit(resource, &now);
        setrlimit(resource,
                  &(struct rlimit){LP_MIN(ours[resource].rlim_cur, now.rlim_max), now.rlim_max});
    }
    restore_files(placings);
    close(program);
    return failure;
}

/* Only the host can give a program its privileges. */
static bool is_privileged(const char *host_name)
{
    struct stat status;
    return (stat(host_name, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID)) ||
           getxattr(host_name, "security.capability", NULL, 0) > 0;
}

/* `name` is what the guest would call the file, from its working folder. */
static int64_t exec_named(lp_linux *kernel, lp_thread *thread, const char *name,
                          const uint64_t *lists)
{
    lp_path path;
    lp_path_follow(kernel, (uint64_t)AT_FDCWD, name, &path);
    const char *host_name = path.own ? path.host : name;
    if (kernel->is_child) {
        const lp_follower *follower = kernel->follower;
        if (follower && !is_privileged(host_name)) {
            int64_t result = lp_exec(kernel, thread, name, host_name, lists[0], lists[1]);
            if (result != -ENOEXEC) return result;
        }
        if (follower) follower->on_native_exec(follower->context, name);
        lp_catch_up_with_clock(kernel);
        int64_t result = exec_natively(kernel, thread, name, host_name, lists);
        /* The host cannot run a program of an emulated instruction set, but the engine can. */
        if (result != -ENOEXEC || !kernel->isa->needs_backing) return result;
    }
    return lp_exec(kernel, thread, name, host_name, lists[0], lists[1]);
}

static int64_t call_execve(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *name = lp_syscall_string(kernel, arguments[0]);
    return name ? exec_named(kernel, thread, name, arguments + 1) : -EFAULT;
}

static int64_t call_execveat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *name = lp_syscall_string(kernel, arguments[1]);
    if (!name) return -EFAULT;
    if (!*name && !(arguments[4] & AT_EMPTY_PATH)) return -ENOENT;
    if (*name == '/' || (int)arguments[0] == AT_FDCWD)
        return exec_named(kernel, thread, name, arguments + 2);
    char by_descriptor[PATH_MAX];
    if (snprintf(by_descriptor, sizeof by_descriptor, "/dev/fd/%d%s%s", (int)arguments[0],
                 *name ? "/" : "", name) >= PATH_MAX)
        return -ENAMETOOLONG;
    return exec_named(kernel, thread, by_descriptor, arguments + 2);
}

const lp_syscall_rule lp_exec_calls[] = {
    LP_INTERNAL(execve, call_execve), LP_INTERNAL(execveat, call_execveat), {0}};
