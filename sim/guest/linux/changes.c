/* Whether the guest has changed a file. To stop it then could leave that file half written, as
 * `sort -o FILE FILE` would be, so it runs on to its end. One that has only read its files so far
 * has left them whole, and is stopped. */
#include "sim/guest/linux/calls.h"
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

bool lp_name_of_fd(int host_fd, char *name)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", host_fd);
    ssize_t length = readlink(link, name, PATH_MAX - 1);
    name[LP_MAX(length, 0)] = '\0';
    return length > 0;
}

bool lp_is_stored(int host_fd)
{
    struct stat status;
    struct statfs system;
    return fstat(host_fd, &status) == 0 && status.st_nlink &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode)) &&
           fstatfs(host_fd, &system) == 0 && system.f_type != PROC_SUPER_MAGIC &&
           system.f_type != SYSFS_MAGIC;
}

void lp_change_begin(lp_linux *kernel)
{
    if (kernel->is_shielded || kernel->stops) return;
    kernel->is_shielded = true;
    lp_host_signals_follow(kernel);
}

void lp_change_note(lp_linux *kernel, const char *name)
{
    if (!kernel->changed) kernel->changed = lp_strdup(name);
}

void lp_change_note_file(lp_linux *kernel, const lp_file *file)
{
    char name[PATH_MAX];
    if (kernel->changed || !file || !file->is_stored) return;
    lp_change_note(kernel, lp_name_of_fd(file->host_fd, name) ? name : "a file");
}

bool lp_linux_must_run_on(const lp_linux *kernel)
{
    if (lp_log_is_replaying(&kernel->log) || kernel->must_end) return false;
    if (kernel->interrupter && !lp_signal_is_ignored(kernel, kernel->interrupter)) return true;
    return (kernel->changed || kernel->has_forked) && !kernel->stops;
}
