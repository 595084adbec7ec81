#include "base/file.h"
#include "base/alloc.h"
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool lp_file_starts_with(const char *path, const char *start)
{
    struct stat facts;
    FILE *file = lstat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    while (*start && fgetc(file) == (unsigned char)*start) start++;
    fclose(file);
    return !*start;
}

lp_names lp_folder_entries(const char *folder)
{
    lp_names paths = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            lp_names_printf(&paths, "%s/%s", folder, entry->d_name);
    if (listing) closedir(listing);
    return paths;
}

void lp_make_folder_private(const char *path, bool (*is_ours)(const char *path))
{
    struct stat folder;
    if (stat(path, &folder) != 0 || folder.st_uid != geteuid() || folder.st_mode & S_ISVTX) return;
    lp_names entries = lp_folder_entries(path);
    size_t ours = 0;
    while (ours < entries.texts.count && is_ours(entries.texts.items[ours])) ours++;
    if (ours == entries.texts.count) chmod(path, LP_PRIVATE_FOLDER);
    lp_names_free(&entries);
}

char *lp_unused_name(const char *path)
{
    char *name = lp_strdup(path);
    struct stat taken;
    for (unsigned number = 2; lstat(name, &taken) == 0; number++) {
        free(name);
        name = lp_format("%s%u", path, number);
    }
    return name;
}

char *lp_path_in(const char *directory, const char *name)
{
    return *name == '/' ? lp_strdup(name) : lp_format("%s/%s", directory, name);
}

static char *keep_if_program(char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0) return path;
    free(path);
    return NULL;
}

char *lp_program_in(const char *directory, const char *name)
{
    if (strchr(name, '/')) return keep_if_program(lp_path_in(directory, name));
    const char *search = getenv("PATH");
    char *folders = lp_strdup(search ? search : "/usr/bin:/bin"), *found = NULL;
    for (char *rest = folders; rest && !found;) {
        char *folder = lp_path_in(directory, strsep(&rest, ":"));
        found = keep_if_program(lp_path_in(folder, name));
        free(folder);
    }
    free(folders);
    return found;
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
