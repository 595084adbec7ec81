#include "base/output.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINK_HOPS = 40, MAX_PARTIAL_NAMES = 1000, NEW_FILE_MODE = 0666 };

struct lp_output {
    FILE *file;
    char *name;
    char *destination; /* With links followed. NULL when writing directly. */
    char *partial;     /* NULL while the temporary file has no name. */
};

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *current = lp_strdup(path);
    for (int hop = 0; hop < MAX_LINK_HOPS; hop++) {
        char target[PATH_MAX] = "";
        if (readlink(current, target, sizeof target - 1) < 0) break;
        char *next = lp_path_beside(current, target);
        free(current);
        current = next;
    }
    return current;
}

/* Gives the first free name of PATH.partial, PATH.partial2, ... to the unnamed file `unnamed`, or
 * to a new file if that is -1. Returns the file, or -1. */
static int claim_partial_name(lp_output *output, int unnamed)
{
    char handle[32];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", unnamed);
    for (int attempt = 1; attempt <= MAX_PARTIAL_NAMES; attempt++) {
        char *name = attempt == 1 ? lp_format("%s.partial", output->destination)
                                  : lp_format("%s.partial%d", output->destination, attempt);
        int fd = unnamed;
        if (unnamed < 0)
            fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
        else if (linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
            fd = -1;
        if (fd >= 0) {
            output->partial = name;
            return fd;
        }
        free(name);
        if (errno != EEXIST) break;
    }
    return -1;
}

/* Fails on file systems without O_TMPFILE, and without the /proc that naming it later needs. */
static int open_unnamed(const char *destination)
{
    if (access("/proc/self/fd", X_OK) != 0) return -1;
    char *folder = lp_path_beside(destination, ".");
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
    free(folder);
    return fd;
}

/* The descriptor that the path stands for, or -1. Were it treated as a link, the file that the
 * shell has opened there, perhaps to append to, would be replaced. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0) return STDERR_FILENO;
    for (size_t i = 0; i < LP_COUNT_OF(folders); i++) {
        if (!lp_starts_with(path, folders[i])) continue;
        char *end;
        long number = strtol(path + strlen(folders[i]), &end, 10);
        if (isdigit((unsigned char)end[-1]) && !*end && number <= INT_MAX) return (int)number;
    }
    return -1;
}

bool lp_is_standard_output(const char *path)
{
    return descriptor_named(path) == STDOUT_FILENO;
}

static int open_destination(lp_output *output, const char *path, lp_output_mode mode)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (!exists && (errno != ENOENT || !*path)) return -1;
    if (exists && !S_ISREG(existing.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
    if (exists && access(path, W_OK) != 0) return -1;

    output->destination = follow_links(path);
    int fd = mode == LP_OUTPUT_UNNAMED ? open_unnamed(output->destination) : -1;
    if (fd < 0) fd = claim_partial_name(output, -1);
    if (fd >= 0 && exists) fchmod(fd, existing.st_mode & ACCESSPERMS);
    return fd;
}

lp_status lp_output_open(const char *path, lp_output_mode mode, lp_output **out, lp_error *err)
{
    lp_output *output = LP_NEW(lp_output);
    int named = descriptor_named(path);
    output->name = lp_strdup(named == STDOUT_FILENO ? "standard output" : path);
    if (named == STDOUT_FILENO || named == STDERR_FILENO) {
        output->file = named == STDOUT_FILENO ? stdout : stderr;
    } else {
        int fd =
            named >= 0 ? fcntl(named, F_DUPFD_CLOEXEC, 0) : open_destination(output, path, mode);
        if (fd >= 0) output->file = fdopen(fd, "w");
    }
    if (!output->file)
        return lp_output_finish(output, lp_fail_errno(err, "cannot write %s", output->name), err);
    *out = output;
    return LP_OK;
}

FILE *lp_output_file(const lp_output *output)
{
    return output->file;
}

const char *lp_output_name(const lp_output *output)
{
    return output->name;
}

const char *lp_output_partial_path(const lp_output *output)
{
    return output->partial;
}

lp_status lp_output_write(lp_output *output, const void *bytes, size_t size, lp_error *err)
{
    if (size == 0 || fwrite(bytes, 1, size, output->file) == size) return LP_OK;
    return lp_fail_errno(err, "cannot write %s", output->name);
}

lp_status lp_output_check(const lp_output *output, lp_error *err)
{
    if (!ferror(output->file)) return LP_OK;
    /* The cause of the first failure is gone, so write once more to learn it. */
    if (fputc('\n', output->file) != EOF && fflush(output->file) == 0) errno = EIO;
    return lp_fail_errno(err, "cannot write %s", output->name);
}

static bool move_into_place(lp_output *output)
{
    if (!output->partial && claim_partial_name(output, fileno(output->file)) < 0) return false;
    FILE *file = output->file;
    output->file = NULL;
    if (fclose(file) != 0 || rename(output->partial, output->destination) != 0) return false;
    free(output->partial);
    output->partial = NULL;
    return true;
}

lp_status lp_output_commit(lp_output *output, lp_error *err)
{
    lp_status status = lp_output_check(output, err);
    if (status == LP_OK &&
        (fflush(output->file) != 0 || (output->destination && !move_into_place(output))))
        status = lp_fail_errno(err, "cannot write %s", output->name);
    lp_output_discard(output);
    return status;
}

void lp_output_discard(lp_output *output)
{
    if (output && output->partial) unlink(output->partial);
    lp_output_keep(output);
}

void lp_output_keep(lp_output *output)
{
    if (!output) return;
    if (output->file && output->file != stdout && output->file != stderr) fclose(output->file);
    free(output->name);
    free(output->destination);
    free(output->partial);
    free(output);
}

lp_status lp_output_finish(lp_output *output, lp_status status, lp_error *err)
{
    if (status == LP_OK) return lp_output_commit(output, err);
    lp_output_discard(output);
    return status;
}

lp_status lp_write_file(const char *path, const void *bytes, size_t size, lp_error *err)
{
    lp_output *output = NULL;
    lp_status status = lp_output_open(path, LP_OUTPUT_UNNAMED, &output, err);
    if (!output) return status;
    return lp_output_finish(output, lp_output_write(output, bytes, size, err), err);
}
