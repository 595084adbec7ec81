#include "sim/guest/file_state.h"
#include "base/claim.h"
#include "base/file.h"
#include "base/text.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* A program may look at far more than it reads, as `du` does. */
enum { LARGEST_DIGESTED_BYTES = 256 << 20, ALL_DIGESTED_BYTES = 1 << 30 };

uint64_t lp_file_digest(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return 0;
    struct stat file;
    void *bytes = MAP_FAILED;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode))
        bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED) return 0;
    uint64_t digest = XXH3_64bits(bytes, (size_t)file.st_size);
    munmap(bytes, (size_t)file.st_size);
    return digest;
}

static bool is_listing(const char *path)
{
    return lp_ends_with(path, "/");
}

static lp_file_state state_of_listing(const char *folder)
{
    lp_file_state state = {0};
    lp_names entries = lp_folder_entries(folder);
    for (size_t i = 0; i < entries.texts.count; i++) {
        if (lp_is_own_output(entries.texts.items[i])) continue;
        const char *name = lp_path_name(entries.texts.items[i]);
        state.bytes++;
        state.digest += XXH3_64bits(name, strlen(name)); /* In any order. */
    }
    lp_names_free(&entries);
    return state;
}

/* Files that were written within one tick of the clock have the same times, so the inode counts. */
static lp_file_state quick_state(const char *path)
{
    enum { NANOSECOND_BITS = 30 };
    struct stat file;
    if (stat(path, &file) != 0) return (lp_file_state){.bytes = -1};
    if (is_listing(path)) return state_of_listing(path);
    if (!S_ISREG(file.st_mode)) return (lp_file_state){.bytes = -1};
    return (lp_file_state){
        .bytes = file.st_size,
        .stamp = {(uint64_t)file.st_ctim.tv_sec,
                  (uint64_t)file.st_ino << NANOSECOND_BITS | (uint64_t)file.st_ctim.tv_nsec}};
}

lp_file_state *lp_file_states(const char *folder, const lp_names *paths)
{
    lp_file_state *states = LP_NEW_ARRAY(lp_file_state, paths->texts.count);
    int64_t allowance = ALL_DIGESTED_BYTES;
    for (size_t i = 0; i < paths->texts.count; i++) {
        char *path = lp_path_in(folder, paths->texts.items[i]);
        states[i] = quick_state(path);
        if (!is_listing(path) && states[i].bytes > 0 &&
            states[i].bytes <= LP_MIN(allowance, LARGEST_DIGESTED_BYTES)) {
            states[i].digest = lp_file_digest(path);
            allowance -= states[i].bytes;
        }
        free(path);
    }
    return states;
}

bool lp_file_has_changed(const char *path, lp_file_state then)
{
    const lp_file_state now = quick_state(path);
    if (then.bytes <= 0 || now.bytes != then.bytes) return now.bytes != then.bytes;
    if (is_listing(path)) return now.digest != then.digest;
    return memcmp(now.stamp, then.stamp, sizeof now.stamp) != 0 &&
           (!then.digest || lp_file_digest(path) != then.digest);
}
