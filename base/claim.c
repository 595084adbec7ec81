#include "base/claim.h"
#include "base/alloc.h"
#include "base/hash.h"
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MARK "user.longpole.output"

/* It differs for a copy, and after any write. */
typedef struct {
    char text[96];
} stamp;

static stamp stamp_of(const struct stat *file)
{
    stamp made = {""};
    snprintf(made.text, sizeof made.text, "%ju %jd %jd.%09ld", (uintmax_t)file->st_ino,
             (intmax_t)file->st_size, (intmax_t)file->st_mtim.tv_sec, file->st_mtim.tv_nsec);
    return made;
}

/* Its time, with the part below a millisecond drawn from the rest of its stamp. */
static struct timespec marked_time(const struct stat *file)
{
    enum { MILLISECOND = 1000000 };
    struct timespec time = file->st_mtim;
    time.tv_nsec -= time.tv_nsec % MILLISECOND;
    uint64_t digest = lp_mix(lp_mix(file->st_ino) + (uint64_t)file->st_size);
    digest = lp_mix(lp_mix(digest + (uint64_t)time.tv_sec) + (uint64_t)time.tv_nsec);
    time.tv_nsec += 1 + (long)(digest % (MILLISECOND - 1));
    return time;
}

void lp_mark_own_output(int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0) return;
    futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, marked_time(&file)});
    if (fstat(fd, &file) != 0) return;
    const stamp mark = stamp_of(&file);
    fsetxattr(fd, MARK, mark.text, strlen(mark.text), 0);
}

bool lp_is_own_output(const char *path)
{
    struct stat file;
    stamp mark = {""};
    if (stat(path, &file) != 0) return false;
    if (file.st_mtim.tv_nsec == marked_time(&file).tv_nsec) return true;
    return getxattr(path, MARK, mark.text, sizeof mark.text - 1) > 0 &&
           strcmp(mark.text, stamp_of(&file).text) == 0;
}

lp_status lp_claim_open(const char *path, lp_claim *claim, lp_error *err)
{
    *claim = (lp_claim){.path = lp_strdup(path), .events = -1};
    claim->existed = stat(path, &claim->before) == 0 && S_ISREG(claim->before.st_mode);
    /* No one can lose what no one can read, and the kernel would refuse to watch it. */
    if (!claim->existed || access(path, R_OK) != 0) return LP_OK;
    claim->events = inotify_init1(IN_CLOEXEC);
    if (claim->events >= 0 && inotify_add_watch(claim->events, path, IN_OPEN) >= 0) return LP_OK;
    return lp_fail_errno(err,
                         "cannot make sure that %s is not an input, so remove it first or choose "
                         "another name; inotify says",
                         path);
}

void lp_claim_release(lp_claim *claim)
{
    if (claim->events >= 0) close(claim->events);
    free(claim->path);
    free(claim->backup);
}

lp_claim_state lp_claim_check(lp_claim *claim)
{
    struct stat now;
    if (stat(claim->path, &now) != 0 || !S_ISREG(now.st_mode)) return LP_CLAIM_HOLDS;
    const bool is_own = !claim->is_named && lp_is_own_output(claim->path);
    /* Another Longpole may have been given the same name, and have finished first. */
    if (!claim->existed || strcmp(stamp_of(&now).text, stamp_of(&claim->before).text) != 0)
        return is_own ? LP_CLAIM_SHARED : LP_CLAIM_LOST;
    /* While the file is the same one, any event is an open. */
    if (claim->was_read || poll(&(struct pollfd){.fd = claim->events, .events = POLLIN}, 1, 0) > 0)
        return is_own ? LP_CLAIM_SHARED : LP_CLAIM_LOST;
    if (claim->doubt == LP_CLAIM_WATCHED || !now.st_size || lp_is_own_output(claim->path))
        return LP_CLAIM_HOLDS;
    return claim->doubt == LP_CLAIM_SUSPECTED ? LP_CLAIM_DOUBTFUL : LP_CLAIM_SHARED;
}
