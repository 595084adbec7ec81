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

enum { MAX_LINK_HOPS = 40, MAX_PARTIAL_NAMES = 1000, SHARED_MODE = 0666 };

struct lp_output {
    FILE *file;
    char *name;
    char *destination; /* With links followed. NULL when writing directly. */
    char *partial;     /* NULL while the temporary file has no name. */
    mode_t permissions;
    lp_claim *claim;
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
            fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, output->permissions);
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
static int open_unnamed(const lp_output *output)
{
    if (access("/proc/self/fd", X_OK) != 0) return -1;
    char *folder = lp_path_beside(output->destination, ".");
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, output->permissions);
    free(folder);
    return fd;
}

/* Were such a path treated as a link, the file that the shell has opened there, perhaps to append
 * to, would be replaced. */
int lp_descriptor_named(const char *path)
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
    return lp_descriptor_named(path) == STDOUT_FILENO;
}

char *lp_output_destination(const char *path)
{
    struct stat existing;
    if (lp_descriptor_named(path) >= 0 ||
        (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode)))
        return NULL;
    char *target = follow_links(path), *beside = lp_path_beside(target, ".");
    char *folder = realpath(beside, NULL);
    char *destination = folder ? lp_format("%s/%s", folder, lp_path_name(target)) : NULL;
    free(folder);
    free(beside);
    free(target);
    return destination;
}

static int open_destination(lp_output *output, const char *path, lp_output_mode mode)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (!exists && (errno != ENOENT || !*path)) return -1;
    if (exists && !S_ISREG(existing.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
    if (exists && access(path, W_OK) != 0) return -1;

    output->destination = follow_links(path);
    output->permissions = mode & LP_OUTPUT_PRIVATE ? LP_PRIVATE_FILE : SHARED_MODE;
    if (exists && !(mode & LP_OUTPUT_PRIVATE)) output->permissions = existing.st_mode & ACCESSPERMS;
    int fd = mode & LP_OUTPUT_PARTIAL ? -1 : open_unnamed(output);
    if (fd < 0) fd = claim_partial_name(output, -1);
    if (fd >= 0 && exists) fchmod(fd, output->permissions);
    return fd;
}

lp_status lp_output_open(const char *path, lp_output_mode mode, lp_output **out, lp_error *err)
{
    lp_output *output = LP_NEW(lp_output);
    int named = lp_descriptor_named(path);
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

void lp_output_guard(lp_output *output, lp_claim *claim)
{
    output->claim = claim;
}

void lp_output_make_private(lp_output *output)
{
    if (output->destination) fchmod(fileno(output->file), LP_PRIVATE_FILE);
}

bool lp_output_is_direct(const lp_output *output)
{
    return !output->destination;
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

static bool keep_earlier_output(const lp_output *output)
{
    char *usual = lp_format("%s.old", output->destination);
    char *backup = lp_unused_name(usual);
    free(usual);
    if (link(output->destination, backup) != 0) {
        free(backup);
        return false;
    }
    output->claim->backup = backup;
    return true;
}

static bool move_to(lp_output *output, const char *path)
{
    if (!output->partial && claim_partial_name(output, fileno(output->file)) < 0) return false;
    if (output->claim && !output->claim->is_source) lp_mark_own_output(fileno(output->file));
    FILE *file = output->file;
    output->file = NULL;
    if (fclose(file) != 0 || rename(output->partial, path) != 0) return false;
    free(output->partial);
    output->partial = NULL;
    return true;
}

static lp_status move_into_place(lp_output *output, lp_error *err)
{
    const lp_claim_state state = output->claim ? lp_claim_check(output->claim) : LP_CLAIM_HOLDS;
    if (state == LP_CLAIM_HOLDS || (state == LP_CLAIM_SHARED && keep_earlier_output(output)))
        return move_to(output, output->destination)
                   ? LP_OK
                   : lp_fail_errno(err, "cannot write %s", output->name);
    char *usual = lp_format("%s.new", output->destination), *aside = lp_unused_name(usual);
    lp_status status =
        move_to(output, aside)
            ? lp_fail(err, LP_BAD_USAGE,
                      "%s %s, so it is not overwritten; the result is in %s. Next time, choose "
                      "another name",
                      output->name,
                      state == LP_CLAIM_LOST
                          ? "was read or written during this command's work"
                          : "may be an input of the program, which was not watched to its end",
                      aside)
            : lp_fail_errno(err, "%s was in use, and cannot write %s", output->name, aside);
    free(aside);
    free(usual);
    return status;
}

lp_status lp_output_commit(lp_output *output, lp_error *err)
{
    lp_status status = lp_output_check(output, err);
    if (status == LP_OK && fflush(output->file) != 0)
        status = lp_fail_errno(err, "cannot write %s", output->name);
    if (status == LP_OK && output->destination) status = move_into_place(output, err);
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

static lp_status write_whole(const char *path, lp_output_mode mode, const void *bytes, size_t size,
                             lp_error *err)
{
    lp_output *output = NULL;
    lp_status status = lp_output_open(path, mode, &output, err);
    if (!output) return status;
    return lp_output_finish(output, lp_output_write(output, bytes, size, err), err);
}

lp_status lp_write_file(const char *path, const void *bytes, size_t size, lp_error *err)
{
    return write_whole(path, LP_OUTPUT_UNNAMED, bytes, size, err);
}

lp_status lp_write_private_file(const char *path, const void *bytes, size_t size, lp_error *err)
{
    return write_whole(path, LP_OUTPUT_PRIVATE, bytes, size, err);
}
