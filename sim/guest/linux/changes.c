/* Whether the guest has changed a file. To stop it then could leave that file half written, as
 * `sort -o FILE FILE` would be, so it runs on to its end. So does one whose output
 * goes to a file or a pipe, since most programs write theirs last. Any other is stopped. */
#include "base/text.h"
#include "sim/guest/linux/calls.h"
#include <ctype.h>
#include <fcntl.h>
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

enum { LAST_OF_SHELL = 9 }; /* A redirection names its descriptor with one digit. */

static bool is_same_file(int fd, int other)
{
    struct stat first, second;
    return fstat(fd, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* As by /dev/fd/63 or --status-fd=10. */
static bool is_named(char *const *argv, int fd)
{
    char number[16];
    const size_t length = (size_t)snprintf(number, sizeof number, "%d", fd);
    for (argv++; *argv; argv++)
        if (lp_ends_with(*argv, number) &&
            (strlen(*argv) == length ||
             !isdigit((unsigned char)(*argv)[strlen(*argv) - length - 1])))
            return true;
    return false;
}

static int access_of(int fd)
{
    return fcntl(fd, F_GETFL) & O_ACCMODE;
}

/* Such a pipe is a means of some ancestor's, as the one by which make hands out jobs is. */
static bool has_both_ends(int pipe_fd)
{
    for (int fd = STDERR_FILENO + 1; fd <= LAST_OF_SHELL; fd++)
        if (access_of(fd) == O_RDONLY && is_same_file(fd, pipe_fd)) return true;
    return false;
}

bool lp_is_awaited(const lp_program *program, int fd)
{
    struct stat status;
    if (fd == STDIN_FILENO || fd == STDERR_FILENO || access_of(fd) == O_RDONLY ||
        fstat(fd, &status) != 0 || (program->report_fd && is_same_file(fd, program->report_fd)) ||
        (program->output_to_stderr && is_same_file(fd, STDOUT_FILENO)))
        return false;
    if (fd != STDOUT_FILENO &&
        (is_same_file(fd, STDERR_FILENO) || (fd > LAST_OF_SHELL && !is_named(program->argv, fd))))
        return false;
    if (S_ISFIFO(status.st_mode)) return !has_both_ends(fd);
    return S_ISREG(status.st_mode) || S_ISBLK(status.st_mode) || S_ISSOCK(status.st_mode);
}

/* Nothing is lost if the program has closed its output, or the reader has gone. */
bool lp_has_awaited_output(const lp_linux *kernel)
{
    for (uint32_t fd = 0; fd < kernel->file_count; fd++) {
        const lp_file *file = lp_file_at(kernel, fd);
        if (file && file->is_awaited && poll(&(struct pollfd){file->host_fd, 0, 0}, 1, 0) <= 0)
            return true;
    }
    return false;
}

bool lp_linux_must_run_on(const lp_linux *kernel)
{
    if (lp_log_is_replaying(&kernel->log) || kernel->must_end) return false;
    if (kernel->interrupter && !lp_signal_is_ignored(kernel, kernel->interrupter)) return true;
    if (kernel->stops) return false;
    return kernel->changed || kernel->has_forked || (kernel->owes_output && !kernel->interrupter);
}
