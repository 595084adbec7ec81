/* Opening and examining files, where the guest must see itself and not its host process. */
#include "base/text.h"
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *after(const char *text, const char *prefix)
{
    return lp_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* The rest of a path into the guest's own folder of /proc, or NULL. */
static const char *within_own_folder(const lp_linux *kernel, const char *path)
{
    char by_number[32];
    snprintf(by_number, sizeof by_number, "/proc/%d/", lp_guest_pid(kernel));
    const char *rest = after(path, "/proc/self/");
    return rest ? rest : after(path, by_number);
}

#define NO_DESCRIPTOR UINT32_MAX

/* The descriptor that a path such as /dev/stdin or /dev/fd/3 names, open or not. */
static uint64_t descriptor_named(const lp_linux *kernel, const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (size_t fd = 0; fd < LP_COUNT_OF(streams); fd++)
        if (strcmp(path, streams[fd]) == 0) return fd;
    const char *own = within_own_folder(kernel, path);
    const char *number = own ? after(own, "fd/") : after(path, "/dev/fd/");
    if (!number || !*number || number[strspn(number, "0123456789")]) return NO_DESCRIPTOR;
    return strtoul(number, NULL, 10);
}

/* A file in the sysroot hides the host's. A folder only stands in for one that the host lacks. */
const char *lp_sysroot_path(const lp_isa *isa, const char *path, char *buffer)
{
    if (!isa || !isa->sysroot || *path != '/') return path;
    const char *root = getenv(LP_SYSROOT_VARIABLE);
    struct stat status;
    if (snprintf(buffer, PATH_MAX, "%s%s", root ? root : isa->sysroot, path) >= PATH_MAX ||
        stat(buffer, &status) != 0)
        return path;
    return S_ISDIR(status.st_mode) && access(path, F_OK) == 0 ? path : buffer;
}

const char *lp_host_path(lp_linux *kernel, const char *path, char *buffer)
{
    uint64_t fd = descriptor_named(kernel, path);
    const char *own = within_own_folder(kernel, path);
    if (fd != NO_DESCRIPTOR)
        snprintf(buffer, PATH_MAX, "/proc/self/fd/%d", lp_host_fd(kernel, fd));
    else if (own && strcmp(own, "exe") == 0)
        snprintf(buffer, PATH_MAX, "/proc/self/fd/%d", kernel->executable_fd);
    else if (own)
        snprintf(buffer, PATH_MAX, "/proc/self/%s", own);
    return fd != NO_DESCRIPTOR || own ? buffer : lp_sysroot_path(kernel->isa, path, buffer);
}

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

/* The thread whose name is in this file, as pthread_setname_np() opens it for another; or NULL. */
static const lp_thread *thread_named_by(const lp_linux *kernel, const char *path)
{
    const char *id = after(path, "/proc/self/task/");
    if (!id) return NULL;
    char *rest;
    const lp_thread *thread = lp_thread_with_id(kernel, strtoul(id, &rest, 10));
    return strcmp(rest, "/comm") == 0 ? thread : NULL;
}

static int64_t open_thread_name(lp_linux *kernel, const lp_thread *thread, bool close_on_exec)
{
    int64_t fd =
        open_text(kernel, lp_format("%s\n", thread->name), strlen(thread->name) + 1, close_on_exec);
    if (fd >= 0) kernel->files[fd].thread = (uint32_t)(thread - kernel->threads.items) + 1;
    return fd;
}

static int64_t open_at(lp_linux *kernel, int folder, uint64_t address, int flags, mode_t mode)
{
    const char *path = lp_syscall_string(kernel, address);
    if (!path) return -EFAULT;
    if (kernel->isa->host_open_flags) flags = kernel->isa->host_open_flags(flags);
    bool close_on_exec = flags & O_CLOEXEC;
    const lp_file *named = lp_file_at(kernel, descriptor_named(kernel, path));
    if (named && (named->kind == LP_FILE_INPUT || named->kind == LP_FILE_OUTPUT))
        return lp_file_duplicate(kernel, named, 0, close_on_exec);

    char buffer[PATH_MAX];
    path = lp_host_path(kernel, path, buffer);
    const lp_thread *thread = thread_named_by(kernel, path);
    if (thread) return open_thread_name(kernel, thread, close_on_exec);
    size_t size;
    char *text = lp_made_up_file(kernel, path, &size);
    if (text) return open_text(kernel, text, size, close_on_exec);
    int fd = openat(folder, path, flags, mode);
    if (fd < 0) return -errno;
    bool random = strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0;
    return lp_file_adopt(kernel, fd, random ? LP_FILE_RANDOM : lp_file_kind_of(fd), close_on_exec);
}

static int64_t call_openat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return open_at(kernel, lp_host_folder_fd(kernel, arguments[0]), arguments[1], (int)arguments[2],
                   (mode_t)arguments[3]);
}

static int64_t call_open(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return open_at(kernel, AT_FDCWD, arguments[0], (int)arguments[1], (mode_t)arguments[2]);
}

static int64_t call_creat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return open_at(kernel, AT_FDCWD, arguments[0], O_CREAT | O_WRONLY | O_TRUNC,
                   (mode_t)arguments[1]);
}

/* Leaves out what differs from run to run while the input stays the same. */
static int64_t put_status(lp_linux *kernel, struct stat status, const lp_file *file,
                          uint64_t address)
{
    status.st_atim = status.st_mtim;
    bool stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    if (file && (file->kind == LP_FILE_OUTPUT || file->kind == LP_FILE_MADE_UP || stream)) {
        bool as_pipe = file->kind == LP_FILE_OUTPUT || file->kind == LP_FILE_INPUT;
        status = (struct stat){.st_mode = as_pipe ? S_IFIFO | S_IRUSR | S_IWUSR : status.st_mode,
                               .st_ino = (ino_t)(file - kernel->files) + 1,
                               .st_nlink = 1,
                               .st_blksize = LP_PAGE_BYTES};
    }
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
    const char *path = lp_syscall_string(kernel, arguments[1]);
    if (!path) return -EFAULT;
    char buffer[PATH_MAX];
    struct stat status;
    if (fstatat(lp_host_folder_fd(kernel, arguments[0]), lp_host_path(kernel, path, buffer),
                &status, (int)arguments[3]) != 0)
        return -errno;
    const lp_file *file = lp_file_at(kernel, *path ? descriptor_named(kernel, path) : arguments[0]);
    return put_status(kernel, status, file, arguments[2]);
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
