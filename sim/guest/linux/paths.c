/* Opening and examining files, where the guest must see itself and not its host process. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int64_t open_text(lp_linux *kernel, char *text, size_t size, bool close_on_exec)
{
    int64_t fd = lp_host_result(memfd_create("longpole", MFD_CLOEXEC));
    if (fd >= 0 && pwrite((int)fd, text, size, 0) < 0) {
        close((int)fd);
        fd = -ENOMEM;
    }
    free(text);
    return lp_file_adopt(kernel, fd, LP_FILE_MADE_UP, close_on_exec);
}

/* A FIFO's reader has it open, but goes on only once there is a writer. Asking to copy from an
 * empty one tells whether there is, and takes nothing from it. */
static bool has_met_writer(int fd)
{
    int scratch[2];
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0 || pipe2(scratch, O_CLOEXEC) != 0)
        return true;
    bool has_writer = tee(fd, scratch[1], 1, SPLICE_F_NONBLOCK) != 0;
    close(scratch[0]);
    close(scratch[1]);
    return has_writer;
}

/* To wait on the host would stall the thread that is to open the other end. */
static int64_t open_fifo(lp_linux *kernel, lp_thread *thread, const lp_path *path, int flags)
{
    int fd = thread->held_fd ? thread->held_fd - 1
                             : openat(path->folder, path->host, flags | O_NONBLOCK | O_CLOEXEC, 0);
    if (fd < 0) return errno == ENXIO ? lp_syscall_poll(kernel, LP_SYSCALL_RESTARTS) : -errno;
    bool waits = (flags & O_ACCMODE) == O_RDONLY && !has_met_writer(fd);
    thread->held_fd = waits ? fd + 1 : 0;
    if (waits) return lp_syscall_poll(kernel, LP_SYSCALL_RESTARTS);
    fcntl(fd, F_SETFL, flags);
    return fd;
}

static int64_t open_on_host(lp_linux *kernel, lp_thread *thread, const lp_path *path, int flags,
                            mode_t mode)
{
    struct stat status;
    bool exists = fstatat(path->folder, path->host, &status, 0) == 0;
    /* A pipe that is opened by way of /proc does not wait. */
    if (thread->held_fd ||
        (exists && S_ISFIFO(status.st_mode) && !(flags & (O_NONBLOCK | O_PATH)) && !path->file))
        return open_fifo(kernel, thread, path, flags);
    int fd = openat(path->folder, path->host, flags | O_CLOEXEC, mode);
    if (fd < 0) return -errno;
    if (flags & O_TRUNC && fstat(fd, &status) == 0) lp_file_was_resized(kernel, &status);
    return fd;
}

static int64_t open_made_up(lp_linux *kernel, const lp_path *path, char *text, size_t size,
                            bool close_on_exec)
{
    int64_t fd = open_text(kernel, text, size, close_on_exec);
    /* pthread_setname_np() writes there for another thread. */
    if (fd >= 0 && path->own && strcmp(path->own, "comm") == 0)
        kernel->files[fd].thread = (path->thread ? (uint32_t)(path->thread - kernel->threads.items)
                                                 : kernel->task.leader) +
                                   1;
    return fd;
}

/* `status` is NULL if there is no such file. */
static void note_read(lp_linux *kernel, const lp_path *path, const struct stat *status,
                      bool is_opened)
{
    if (!path->proc && *path->host && (!status || S_ISREG(status->st_mode)))
        lp_reads_note(&kernel->reads, path->folder, path->host, is_opened);
}

static void note_opened(lp_linux *kernel, const lp_path *path, int flags, int64_t host_fd)
{
    struct stat status;
    if (!kernel->reads.is_noting || flags & O_WRONLY) return;
    if (host_fd == -ENOENT) note_read(kernel, path, NULL, false);
    if (host_fd < 0 || fstat((int)host_fd, &status) != 0) return;
    const bool is_output = flags & O_RDWR && !status.st_size;
    if (!is_output) note_read(kernel, path, &status, true);
}

static int64_t call_openat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *name = lp_syscall_string(kernel, arguments[1]);
    if (!name) return -EFAULT;
    int flags = (int)arguments[2];
    if (kernel->isa->host_open_flags) flags = kernel->isa->host_open_flags(flags);
    bool close_on_exec = flags & O_CLOEXEC;
    lp_path path;
    const bool follows =
        !(flags & O_NOFOLLOW) && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
    (follows ? lp_path_follow : lp_path_resolve)(kernel, arguments[0], name, &path);
    if (*name && path.file && (path.file->kind == LP_FILE_INPUT || path.file->is_output))
        return lp_file_duplicate(kernel, path.file, 0, close_on_exec);
    size_t size;
    char *text = lp_made_up_file(kernel, &path, &size);
    if (text) return open_made_up(kernel, &path, text, size, close_on_exec);

    bool may_change = flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC);
    if (may_change) lp_change_begin(kernel);
    int64_t fd = open_on_host(kernel, thread, &path, flags, (mode_t)arguments[3]);
    note_opened(kernel, &path, flags, fd);
    if (fd < 0) return fd;
    bool is_memory = path.own && strcmp(path.own, "mem") == 0;
    fd = lp_file_adopt(kernel, fd, is_memory ? LP_FILE_MEMORY : lp_file_kind_of(kernel, (int)fd),
                       close_on_exec);
    if (fd < 0) return fd;
    kernel->files[fd].proc_path =
        lp_names_intern(&kernel->proc_paths, path.file ? NULL : path.proc);
    kernel->files[fd].stream = path.file ? path.file->stream : 0;
    kernel->files[fd].is_awaited = path.file && path.file->is_awaited;
    if (may_change) lp_change_note_file(kernel, &kernel->files[fd]);
    return fd;
}

static int64_t call_open(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_openat(
        kernel, thread,
        (const uint64_t[]){(uint64_t)AT_FDCWD, arguments[0], arguments[1], arguments[2]});
}

static int64_t call_creat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_open(kernel, thread,
                     (const uint64_t[]){arguments[0], O_CREAT | O_WRONLY | O_TRUNC, arguments[1]});
}

/* Leaves out what differs from run to run while the input stays the same. */
static struct stat repeatable_status(const lp_linux *kernel, struct stat status,
                                     const lp_file *file)
{
    status.st_atim = status.st_mtim;
    bool stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    if (!file || (file->kind != LP_FILE_OUTPUT && file->kind != LP_FILE_MADE_UP && !stream))
        return status;
    bool as_pipe = file->kind == LP_FILE_OUTPUT || file->kind == LP_FILE_INPUT;
    return (struct stat){.st_mode = as_pipe ? S_IFIFO | S_IRUSR | S_IWUSR : status.st_mode,
                         .st_ino = (ino_t)(file - kernel->files) + 1,
                         .st_nlink = 1,
                         .st_blksize = LP_PAGE_BYTES};
}

static int64_t put_status(lp_linux *kernel, struct stat status, const lp_file *file,
                          uint64_t address)
{
    if (lp_is_repeatable(kernel)) status = repeatable_status(kernel, status, file);
    if (!file || (file->is_stored && !file->is_output)) lp_calendar_meet(kernel, status.st_ctim);
    if (!kernel->isa->convert_stat) return lp_syscall_put(kernel, address, &status, sizeof status);
    struct stat converted;
    return lp_syscall_put(kernel, address, &converted,
                          kernel->isa->convert_stat(&status, &converted));
}

static int64_t call_fstat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct stat status;
    if (fstat(lp_host_fd(kernel, arguments[0]), &status) != 0) return -errno;
    return put_status(kernel, status, lp_file_at(kernel, arguments[0]), arguments[1]);
}

static int64_t call_fstatat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *name = lp_syscall_string(kernel, arguments[1]);
    if (!name) return -EFAULT;
    lp_path path;
    const bool follows = *name && !(arguments[3] & AT_SYMLINK_NOFOLLOW);
    (follows ? lp_path_follow : lp_path_resolve)(kernel, arguments[0], name, &path);
    struct stat status;
    int64_t result = lp_host_result(fstatat(path.folder, path.host, &status, (int)arguments[3]));
    /* Python examines a module's source, and reads only its compiled copy. */
    if (!result || result == -ENOENT) note_read(kernel, &path, result ? NULL : &status, false);
    if (result < 0) return result;
    /* Some programs count their threads by this. */
    if (path.own && strcmp(path.own, "task") == 0) status.st_nlink = 2 + lp_live_threads(kernel);
    return put_status(kernel, status, path.file, arguments[2]);
}

static int64_t call_stat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_fstatat(kernel, thread,
                        (const uint64_t[]){(uint64_t)AT_FDCWD, arguments[0], arguments[1], 0});
}

static int64_t call_lstat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_fstatat(
        kernel, thread,
        (const uint64_t[]){(uint64_t)AT_FDCWD, arguments[0], arguments[1], AT_SYMLINK_NOFOLLOW});
}

const lp_syscall_rule lp_path_calls[] = {
    LP_EXTERNAL(creat, call_creat), LP_EXTERNAL(fstat, call_fstat),
    LP_EXTERNAL(lstat, call_lstat), LP_EXTERNAL(newfstatat, call_fstatat),
    LP_EXTERNAL(open, call_open),   LP_EXTERNAL(openat, call_openat),
    LP_EXTERNAL(stat, call_stat),   {0}};
