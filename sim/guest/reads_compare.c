/* What has changed since a logged execution. A replay is blind to all of it. */
#include "base/file.h"
#include "base/text.h"
#include "sim/guest/reads.h"
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MOST_NAMED = 3, PATIENCE_MS = 2000 };

#define ADVICE "these figures are for what it held then; sample again to use what it holds now"

static void compare_files(const lp_reads *reads, lp_names *warnings)
{
    char *here = getcwd(NULL, 0);
    size_t changed = 0;
    for (size_t i = 0; i < reads->paths.texts.count; i++) {
        char *path = lp_path_in(here ? here : ".", reads->paths.texts.items[i]);
        if (lp_file_has_changed(path, reads->states[i]) && changed++ < MOST_NAMED)
            lp_names_printf(warnings, "%s has changed since the program read it, and " ADVICE,
                            path);
        free(path);
    }
    if (changed > MOST_NAMED)
        lp_names_printf(warnings, "%zu more of the files that it read have changed",
                        changed - MOST_NAMED);
    free(here);
}

/* Negative if nothing comes. A file keeps its position. */
static ssize_t read_more(int fd, void *bytes, size_t size, uint64_t offset)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || fcntl(fd, F_GETFD) & FD_CLOEXEC || isatty(fd)) return -1;
    if (S_ISREG(file.st_mode)) return pread(fd, bytes, size, (off_t)offset);
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, PATIENCE_MS) > 0 ? read(fd, bytes, size) : -1;
}

/* NULL if it gives what it gave. */
static const char *difference_of(const lp_read_stream *stream)
{
    const int fd = stream->logged.fd;
    XXH3_state_t *hasher = XXH3_createState();
    if (!hasher) lp_out_of_memory(0);
    XXH3_64bits_reset(hasher);
    char block[1 << 16];
    uint64_t done = 0;
    ssize_t got = 1;
    while (done < stream->logged.bytes &&
           (got = read_more(fd, block, LP_MIN(stream->logged.bytes - done, sizeof block), done)) >
               0) {
        XXH3_64bits_update(hasher, block, (size_t)got);
        done += (uint64_t)got;
    }
    const bool starts_alike = got > 0 && XXH3_64bits_digest(hasher) == stream->logged.digest;
    XXH3_freeState(hasher);
    if (got < 0) return "may have changed";
    const bool is_longer = stream->logged.is_whole && read_more(fd, block, 1, done) > 0;
    return starts_alike && !is_longer ? NULL : "has changed";
}

static void compare_stream(const lp_read_stream *stream, lp_names *warnings)
{
    const bool was_read = stream->logged.bytes || stream->logged.is_whole;
    const char *difference = was_read ? difference_of(stream) : NULL;
    if (!difference) return;
    char name[32] = "standard input";
    if (stream->logged.fd) snprintf(name, sizeof name, "descriptor %d", stream->logged.fd);
    lp_names_printf(warnings, "%s %s since the program read it, and " ADVICE, name, difference);
}

/* These tell only where and when a command was typed. */
static bool is_of_session(const char *name)
{
    static const char patterns[] =
        "@(_|PWD|OLDPWD|SHLVL|LINES|COLUMNS|TERM|TERM_*|COLORTERM|DISPLAY|WINDOWID|XAUTHORITY|STY|"
        "TMUX*|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|@(SSH|XDG_SESSION|DBUS|GNOME|KONSOLE|VSCODE|"
        "SLURM|LONGPOLE)_*)";
    return fnmatch(patterns, name, FNM_EXTMATCH) == 0;
}

static void add_missing(const lp_names *variables, const lp_names *others, lp_names *names)
{
    for (size_t i = 0; i < variables->texts.count; i++) {
        const char *variable = variables->texts.items[i];
        char *name = lp_format("%.*s", (int)strcspn(variable, "="), variable);
        if (lp_names_find(others, variable) < 0 && !is_of_session(name))
            lp_names_number(names, name);
        free(name);
    }
}

/* A value may be a secret, so only names are given. */
static void compare_environment(const lp_names *then, lp_names *warnings)
{
    lp_names now = {0}, changed = {0};
    for (char **variable = environ; *variable; variable++) lp_names_number(&now, *variable);
    add_missing(&now, then, &changed);
    add_missing(then, &now, &changed);
    lp_text list = {0};
    for (size_t i = 0; i < LP_MIN(changed.texts.count, MOST_NAMED); i++)
        lp_text_printf(&list, "%s%s", i ? ", " : "", changed.texts.items[i]);
    if (changed.texts.count > MOST_NAMED)
        lp_text_printf(&list, " and %zu more", changed.texts.count - MOST_NAMED);
    if (list.length)
        lp_names_printf(warnings,
                        "the environment has changed since the program ran (%s), and " ADVICE,
                        list.bytes);
    lp_text_free(&list);
    lp_names_free(&changed);
    lp_names_free(&now);
}

void lp_reads_compare(const lp_reads *reads, lp_names *warnings)
{
    compare_files(reads, warnings);
    for (size_t i = 0; i < reads->streams.count; i++)
        compare_stream(&reads->streams.items[i], warnings);
    if (reads->folder) compare_environment(&reads->environment, warnings);
}
