/* The guest's own folder of /proc. The host's would show the process that hosts it: another
 * program, other descriptors and one thread. */
#include "base/file.h"
#include "base/text.h"
#include "sim/guest/linux/calls.h"
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The rest of a path after its first names, or NULL if it does not start with them. */
static const char *within(const char *path, const char *names)
{
    if (!lp_starts_with(path, names)) return NULL;
    const char *rest = path + strlen(names);
    return *rest == '/' ? rest + 1 : *rest ? NULL : rest;
}

/* The same for a first name that is a number. */
static const char *within_number(const char *path, uint32_t *number)
{
    if (!path || *path < '0' || *path > '9') return NULL;
    char *rest;
    unsigned long value = strtoul(path, &rest, 10);
    *number = (uint32_t)LP_MIN(value, UINT32_MAX);
    return within(rest, "");
}

/* Without doubled slashes, single dots or a last slash. */
static void simplify(char *path)
{
    char *end = path;
    for (const char *name = path; *name;) {
        name += strspn(name, "/");
        size_t length = strcspn(name, "/");
        if (length > (*name == '.')) {
            *end++ = '/';
            end = (char *)memmove(end, name, length) + length;
        }
        name += length;
    }
    *end = '\0';
}

/* Gives the path as a place in /proc, following the links of /dev; or NULL. */
static const char *place_in_proc(const lp_file *folder, const char *path, char *buffer)
{
    static const char *const links[][2] = {{"/dev/fd", "/proc/self/fd"},
                                           {"/dev/stdin", "/proc/self/fd/0"},
                                           {"/dev/stdout", "/proc/self/fd/1"},
                                           {"/dev/stderr", "/proc/self/fd/2"},
                                           {"/proc", "/proc"}};
    const char *start = *path == '/' ? "" : folder && *path ? folder->proc_path : NULL;
    char whole[PATH_MAX];
    if (!start || snprintf(whole, sizeof whole, "%s/%s", start, path) >= PATH_MAX) return NULL;
    simplify(whole);
    for (size_t i = 0; i < LP_COUNT_OF(links); i++) {
        const char *rest = within(whole, links[i][0]);
        if (rest &&
            snprintf(buffer, PATH_MAX, "%s%s%s", links[i][1], *rest ? "/" : "", rest) < PATH_MAX)
            return buffer;
    }
    return NULL;
}

static void find_owner(const lp_linux *kernel, lp_path *path)
{
    uint32_t id;
    const char *rest;
    if ((path->own = within(path->proc, "/proc/thread-self"))) {
        path->thread = lp_current_thread(kernel);
        return;
    }
    if (!(path->own = within(path->proc, "/proc/self")) &&
        (rest = within_number(within(path->proc, "/proc"), &id))) {
        if ((pid_t)id != lp_guest_pid(kernel)) path->thread = lp_thread_with_id(kernel, id);
        if ((pid_t)id == lp_guest_pid(kernel) || path->thread)
            path->own = rest;
        else if (snprintf(path->host_buffer, PATH_MAX, "/proc/%d/%s",
                          lp_host_pid(kernel, (pid_t)id), rest) < PATH_MAX)
            path->host = path->host_buffer;
    }
    if (path->own && (rest = within_number(within(path->own, "task"), &id)) &&
        (path->thread = lp_thread_with_id(kernel, id)))
        path->own = rest;
}

static void name_on_host(const lp_linux *kernel, lp_path *path)
{
    uint32_t fd;
    const char *rest;
    char *name = path->host_buffer;
    if ((rest = within_number(within(path->own, "fd"), &fd))) {
        snprintf(name, PATH_MAX, "/proc/self/fd/%d%s%s", lp_host_fd(kernel, fd), *rest ? "/" : "",
                 rest);
        if (!*rest) path->file = lp_file_at(kernel, fd);
    } else if (within_number(within(path->own, "fdinfo"), &fd)) {
        snprintf(name, PATH_MAX, "/proc/self/fdinfo/%d", lp_host_fd(kernel, fd));
    } else if (strcmp(path->own, "exe") == 0) {
        snprintf(name, PATH_MAX, "/proc/self/fd/%d", kernel->executable_fd);
    } else {
        snprintf(name, PATH_MAX, "/proc/self/%s", path->own);
    }
    path->host = name;
}

static bool is_link_to_own(const char *path)
{
    return strcmp(path, "/proc/self") == 0 || strcmp(path, "/proc/thread-self") == 0 ||
           strcmp(path, "/dev/fd") == 0;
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

void lp_path_resolve(const lp_linux *kernel, uint64_t folder_fd, const char *path, lp_path *out)
{
    out->folder = (int)folder_fd == AT_FDCWD ? AT_FDCWD : lp_host_fd(kernel, folder_fd);
    out->host = path;
    out->own = NULL;
    out->thread = NULL;
    out->file = *path ? NULL : lp_file_at(kernel, folder_fd);
    out->proc = place_in_proc(lp_file_at(kernel, folder_fd), path, out->proc_buffer);
    if (out->proc)
        find_owner(kernel, out);
    else
        out->host = lp_sysroot_path(kernel->isa, path, out->host_buffer);
    if (out->own && !is_link_to_own(path)) name_on_host(kernel, out);
}

void lp_path_follow(const lp_linux *kernel, uint64_t folder_fd, const char *path, lp_path *out)
{
    enum { MOST_LINKS = 40 }; /* As in Linux. */
    lp_path_resolve(kernel, folder_fd, path, out);
    char *link = lp_strdup(out->host), target[PATH_MAX];
    for (int links = 0; !out->proc && links < MOST_LINKS; links++) {
        const ssize_t length = readlinkat(out->folder, link, target, sizeof target - 1);
        if (length < 0) break;
        target[length] = '\0';
        char *next = lp_path_beside(link, target);
        free(link);
        link = next;
        if (!place_in_proc(NULL, link, target)) continue;
        lp_path_resolve(kernel, folder_fd, link, out);
        if (out->host == link) out->host = strcpy(out->host_buffer, target);
    }
    free(link);
}

static int64_t call_readlinkat(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *name = lp_syscall_string(kernel, arguments[1]);
    if (!name) return -EFAULT;
    if ((int)arguments[3] <= 0) return -EINVAL;
    lp_path path;
    lp_path_resolve(kernel, arguments[0], name, &path);
    char target[PATH_MAX];
    int64_t length;
    if (path.proc && strcmp(path.proc, "/proc/self") == 0)
        length = sprintf(target, "%d", lp_guest_pid(kernel));
    else if (path.proc && strcmp(path.proc, "/proc/thread-self") == 0)
        length = sprintf(target, "%d/task/%d", lp_guest_pid(kernel), lp_thread_id(kernel, thread));
    else if ((length = readlinkat(path.folder, path.host, target, sizeof target)) < 0)
        return -errno;
    length = LP_MIN(length, (int)arguments[3]);
    return lp_syscall_put(kernel, arguments[2], target, (uint64_t)length) < 0 ? -EFAULT : length;
}

static int64_t call_readlink(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return call_readlinkat(
        kernel, thread,
        (const uint64_t[]){(uint64_t)AT_FDCWD, arguments[0], arguments[1], arguments[2]});
}

/* The two dots, and then a place for each descriptor or thread. False if this one is empty. */
static bool fill_entry(const lp_linux *kernel, bool of_threads, uint64_t place,
                       struct dirent64 *entry)
{
    enum { DOTS = 2, NAME_BYTES = 13 };
    *entry = (struct dirent64){.d_ino = place + 1,
                               .d_off = (off64_t)place + 1,
                               .d_reclen = offsetof(struct dirent64, d_name) + NAME_BYTES,
                               .d_type = of_threads || place < DOTS ? DT_DIR : DT_LNK};
    if (place < DOTS) return memset(entry->d_name, '.', place + 1);
    const lp_thread *thread = of_threads ? &kernel->threads.items[place - DOTS] : NULL;
    sprintf(entry->d_name, "%d", thread ? lp_thread_id(kernel, thread) : (int)(place - DOTS));
    return thread ? !thread->exited : lp_file_at(kernel, place - DOTS) != NULL;
}

static int64_t list(lp_linux *kernel, lp_file *folder, bool of_threads, uint64_t address,
                    uint32_t room)
{
    uint64_t places = 2 + (of_threads ? kernel->threads.count : kernel->file_count), done = 0;
    for (struct dirent64 entry; folder->listed < places; folder->listed++) {
        if (!fill_entry(kernel, of_threads, folder->listed, &entry)) continue;
        if (done + entry.d_reclen > room) return done ? (int64_t)done : -EINVAL;
        if (lp_syscall_put(kernel, address + done, &entry, entry.d_reclen) < 0) return -EFAULT;
        done += entry.d_reclen;
    }
    return (int64_t)done;
}

static int64_t call_getdents64(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_file *folder = lp_file_at(kernel, arguments[0]);
    if (!folder) return -EBADF;
    lp_path path;
    lp_path_resolve(kernel, arguments[0], folder->proc_path ? "." : "", &path);
    bool of_threads = path.own && strcmp(path.own, "task") == 0;
    if (of_threads || (path.own && (!strcmp(path.own, "fd") || !strcmp(path.own, "fdinfo"))))
        return list(kernel, folder, of_threads, arguments[1], (uint32_t)arguments[2]);
    int64_t size =
        lp_host_result(syscall(SYS_getdents64, folder->host_fd, arguments[1], arguments[2]));
    if (size > 0 && folder->is_stored) lp_reads_note(&kernel->reads, folder->host_fd, "", true);
    if (size > 0) lp_syscall_wrote(kernel, arguments[1], (uint64_t)size);
    return size;
}

const lp_syscall_rule lp_own_folder_calls[] = {LP_EXTERNAL(getdents64, call_getdents64),
                                               LP_EXTERNAL(readlink, call_readlink),
                                               LP_EXTERNAL(readlinkat, call_readlinkat),
                                               {0}};
