#include "tracer/host/target.h"
#include "base/file.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, SIGNALLED = 128, MAX_LIST_BYTES = 16 << 20 };

static _Noreturn void wait_then_exec(char *const *argv, int output, int errors, int channel)
{
    char go;
    if (read(channel, &go, 1) != 1) _exit(CANNOT_RUN);
    if (output) dup2(output, STDOUT_FILENO);
    if (errors) dup2(errors, STDERR_FILENO);
    execvp(argv[0], argv);
    int cause = errno;
    send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(CANNOT_RUN);
}

lp_status lp_child_hold(char *const *argv, int output, int errors, lp_held_child *child,
                        lp_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return lp_fail_errno(err, "cannot start %s", argv[0]);
    *child = (lp_held_child){fork(), ends[0]};
    if (child->pid == 0) {
        close(ends[0]);
        wait_then_exec(argv, output, errors, ends[1]);
    }
    lp_status status = child->pid < 0 ? lp_fail_errno(err, "cannot start %s", argv[0]) : LP_OK;
    if (status != LP_OK) close(ends[0]);
    close(ends[1]);
    return status;
}

lp_status lp_child_release(lp_held_child *child, const char *name, lp_error *err)
{
    int cause = 0;
    send(child->channel, "", 1, MSG_NOSIGNAL);
    if (read(child->channel, &cause, sizeof cause) != sizeof cause) { /* A good exec closes it. */
        close(child->channel);
        return LP_OK;
    }
    lp_child_abandon(child);
    errno = cause;
    return lp_fail_errno(err, "cannot run %s", name);
}

void lp_child_abandon(lp_held_child *child)
{
    shutdown(child->channel, SHUT_RDWR);
    close(child->channel);
    waitpid(child->pid, NULL, 0);
}

bool lp_child_ended(pid_t pid, int *exit_status)
{
    int status = 0;
    if (waitpid(pid, &status, WNOHANG) == 0) return false;
    *exit_status = WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

/* A listed process may end before we reach it, which is no failure. */
static lp_status add_listed(const char *path, lp_pids *processes, lp_pids *threads, lp_error *err)
{
    char *list = NULL, *end;
    lp_status status = lp_read_file(path, MAX_LIST_BYTES, &list, NULL, err);
    for (const char *at = list; at; at = end) {
        long pid = strtol(at, &end, 10);
        if (end == at) break;
        lp_find_family((pid_t)pid, processes, threads, err);
    }
    free(list);
    return status;
}

lp_status lp_find_family(pid_t pid, lp_pids *processes, lp_pids *threads, lp_error *err)
{
    if (pid == getpid()) return LP_OK;
    for (size_t i = 0; i < processes->count; i++)
        if (processes->items[i] == pid) return LP_OK;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    if (!tasks) return lp_fail(err, LP_BAD_INPUT, "there is no process %d", pid);
    LP_PUSH(*processes, pid);
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (!thread) continue;
        LP_PUSH(*threads, thread);
        snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, thread);
        add_listed(path, processes, threads, err);
    }
    closedir(tasks);
    return LP_OK;
}

lp_status lp_find_cgroup(const char *cgroup, lp_pids *processes, lp_pids *threads, lp_error *err)
{
    char *path = lp_format("%s/cgroup.procs", cgroup);
    lp_status status = add_listed(path, processes, threads, err);
    free(path);
    if (status == LP_OK && !threads->count)
        return lp_fail(err, LP_BAD_INPUT, "no process runs in the cgroup %s", cgroup);
    return status;
}

static char *written_through(const char *link)
{
    struct stat access, file;
    /* The link's own mode tells how the file was opened. One without a name is nobody's loss. */
    if (lstat(link, &access) != 0 || !(access.st_mode & S_IWUSR) || stat(link, &file) != 0 ||
        !S_ISREG(file.st_mode) || !file.st_nlink || lp_inherited_descriptor(link) >= 0)
        return NULL;
    return realpath(link, NULL);
}

char *lp_file_being_written(pid_t pid)
{
    lp_pids processes = {0}, threads = {0};
    lp_error gone;
    lp_find_family(pid, &processes, &threads, &gone);
    char *found = NULL;
    for (size_t i = 0; !found && i < processes.count; i++) {
        char *pattern = lp_format("/proc/%d/fd/*", processes.items[i]);
        glob_t links = {0};
        glob(pattern, GLOB_NOSORT, NULL, &links);
        for (size_t n = 0; !found && n < links.gl_pathc; n++)
            found = written_through(links.gl_pathv[n]);
        globfree(&links);
        free(pattern);
    }
    free(processes.items);
    free(threads.items);
    return found;
}

lp_status lp_join_cgroup(const char *cgroup, pid_t pid, lp_error *err)
{
    char *path = lp_format("%s/cgroup.procs", cgroup);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    lp_status status = LP_OK;
    if (fd < 0 || dprintf(fd, "%d\n", pid) < 0)
        status =
            lp_fail_errno(err, "cannot join the cgroup %s, which must be delegated to you", cgroup);
    if (fd >= 0) close(fd);
    free(path);
    return status;
}
