/* The temporary files and folders of file.h. Removal allocates nothing and takes no lock, so that a
 * signal handler may do it. */
#include "base/alloc.h"
#include "base/file.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LISTED_FOLDERS = 8, LISTING_BYTES = 2048 };

/* A forked child has a copy of the list, and must leave its parent's folders alone. */
static struct {
    atomic_bool taken;
    _Atomic pid_t owner;
    bool for_output; /* It goes only if it is empty. */
    char path[PATH_MAX];
} listed[LISTED_FOLDERS];

static void list_folder(const char *path, bool for_output)
{
    for (size_t i = 0; i < LISTED_FOLDERS; i++) {
        if (atomic_exchange(&listed[i].taken, true)) continue;
        memcpy(listed[i].path, path, strlen(path) + 1);
        listed[i].for_output = for_output;
        listed[i].owner = getpid();
        return;
    }
}

/* False if it was not listed. */
static bool unlist_folder(const char *path)
{
    for (size_t i = 0; i < LISTED_FOLDERS; i++) {
        if (listed[i].owner != getpid() || strcmp(listed[i].path, path) != 0) continue;
        listed[i].owner = 0;
        listed[i].taken = false;
        return true;
    }
    return false;
}

static const char *temporary_root(void)
{
    const char *root = getenv("TMPDIR");
    return root && *root ? root : "/tmp";
}

/* For a $TMPDIR that is missing or not ours to write in. */
static const char *const spare_roots[] = {"/tmp", "/dev/shm"};

static int open_nameless(const char *root)
{
    char *name = lp_format("%s/longpole-XXXXXX", root);
    int fd = mkostemp(name, O_CLOEXEC);
    if (fd >= 0) unlink(name);
    free(name);
    return fd;
}

lp_status lp_temporary_file(int *fd, lp_error *err)
{
    int opened = open_nameless(temporary_root());
    if (opened < 0) lp_fail_errno(err, "cannot make a file in %s (set TMPDIR)", temporary_root());
    for (size_t i = 0; opened < 0 && i < LP_COUNT_OF(spare_roots); i++)
        opened = open_nameless(spare_roots[i]);
    if (opened < 0) return LP_SYSTEM;
    *fd = opened;
    return LP_OK;
}

lp_status lp_temporary_folder_at(const char *prefix, char **path, lp_error *err)
{
    char *name = lp_format("%sXXXXXX", prefix);
    if (!mkdtemp(name)) {
        lp_status status = lp_fail_errno(err, "cannot make the folder %s", name);
        free(name);
        return status;
    }
    list_folder(name, false);
    *path = name;
    return LP_OK;
}

static lp_status make_folder_in(const char *root, char **path, lp_error *err)
{
    char *prefix = lp_format("%s/longpole-", root);
    lp_status status = lp_temporary_folder_at(prefix, path, err);
    free(prefix);
    if (status == LP_OK) return LP_OK;
    return lp_fail_errno(err, "cannot make a folder in %s (set TMPDIR)", root);
}

lp_status lp_temporary_folder(char **path, lp_error *err)
{
    lp_status status = make_folder_in(temporary_root(), path, err);
    lp_error also;
    for (size_t i = 0; status != LP_OK && i < LP_COUNT_OF(spare_roots); i++)
        status = make_folder_in(spare_roots[i], path, &also);
    return status;
}

static void remove_at(int parent, const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || unlinkat(parent, name, 0) == 0) return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    _Alignas(struct dirent64) char listing[LISTING_BYTES];
    for (ssize_t size; (size = getdents64(folder, listing, sizeof listing)) > 0;)
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(listing + at);
            remove_at(folder, entry->d_name);
            at += entry->d_reclen;
        }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void lp_remove_tree(const char *path)
{
    if (!path) return;
    remove_at(AT_FDCWD, path);
    unlist_folder(path);
}

lp_status lp_output_folder_open(const char *path, bool is_private, lp_error *err)
{
    if (mkdir(path, is_private ? LP_PRIVATE_FOLDER : ACCESSPERMS) == 0)
        list_folder(path, true);
    else if (errno != EEXIST)
        return lp_fail_errno(err, "cannot make the folder %s", path);
    return LP_OK;
}

void lp_output_folder_close(const char *path)
{
    if (path && unlist_folder(path)) rmdir(path);
}

void lp_remove_temporary_folders(void)
{
    for (size_t i = 0; i < LISTED_FOLDERS; i++)
        if (listed[i].owner == getpid() && !listed[i].for_output)
            remove_at(AT_FDCWD, listed[i].path);
    /* An output folder may have held a temporary one. */
    for (size_t i = 0; i < LISTED_FOLDERS; i++)
        if (listed[i].owner == getpid()) rmdir(listed[i].path);
}
