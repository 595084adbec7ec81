#include "base/file.h"
#include "base/alloc.h"
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_BYTES = 1 << 16 };

lp_status lp_read_file(const char *path, size_t limit_bytes, char **bytes, size_t *size,
                       lp_error *err)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file) return lp_fail_errno(err, "cannot read %s", path);

    struct stat facts;
    bool too_large = fstat(fileno(file), &facts) == 0 && (size_t)facts.st_size > limit_bytes &&
                     S_ISREG(facts.st_mode);
    LP_ARRAY(char) buffer = {0};
    LP_RESERVE(buffer, 1);
    while (!too_large && !feof(file) && !ferror(file)) {
        LP_RESERVE(buffer, buffer.count + READ_BYTES + 1);
        buffer.count += fread(buffer.items + buffer.count, 1, READ_BYTES, file);
        too_large = buffer.count > limit_bytes;
    }
    lp_status status = LP_OK;
    if (ferror(file))
        status = lp_fail_errno(err, "cannot read %s", path);
    else if (too_large)
        status = lp_fail(err, LP_BAD_INPUT, "%s is larger than the limit of %zu bytes", path,
                         limit_bytes);
    if (file != stdin) fclose(file);
    if (status != LP_OK) {
        free(buffer.items);
        return status;
    }
    *bytes = lp_resize(buffer.items, buffer.count + 1, 1);
    if (size) *size = buffer.count;
    return LP_OK;
}

const char *lp_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *lp_path_beside(const char *file, const char *name)
{
    int folder_length = name[0] == '/' ? 0 : (int)(lp_path_name(file) - file);
    return lp_format("%.*s%s", folder_length, file, name);
}

bool lp_same_file(const char *path, const char *other)
{
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

int lp_inherited_descriptor(const char *path)
{
    glob_t links = {0};
    glob("/proc/self/fd/*", 0, NULL, &links);
    int found = -1;
    for (size_t i = 0; found < 0 && i < links.gl_pathc; i++) {
        int fd = (int)strtol(lp_path_name(links.gl_pathv[i]), NULL, 10);
        if (!(fcntl(fd, F_GETFD) & FD_CLOEXEC) && lp_same_file(links.gl_pathv[i], path)) found = fd;
    }
    globfree(&links);
    return found;
}
