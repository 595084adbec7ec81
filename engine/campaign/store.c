#include "engine/campaign/store.h"
#include "base/alloc.h"
#include "base/output.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#define DIGESTS "digests.json"

static lp_digest spell(XXH128_hash_t hash)
{
    lp_digest digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return digest;
}

lp_digest lp_digest_of(const char *text)
{
    return spell(XXH3_128bits(text, strlen(text)));
}

/* A process's own lock, which its jobs do not inherit, and which ends with it however it ends. */
static lp_status take_lock(lp_store *store, lp_error *err)
{
    char *path = lp_format("%s/lock", store->folder);
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    free(path);
    if (store->lock < 0) return lp_fail_errno(err, "cannot write in %s", store->folder);
    /* Any other failure is that of a file system without locks, where we go on without one. */
    if (lockf(store->lock, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
        return lp_fail(err, LP_SYSTEM,
                       "another campaign is using %s; wait for it, or use --results",
                       store->folder);
    return LP_OK;
}

lp_status lp_store_open(const char *folder, lp_store *store, lp_error *err)
{
    *store = (lp_store){.lock = -1};
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return lp_fail_errno(err, "cannot make %s", folder);
    if (!(store->folder = realpath(folder, NULL)))
        return lp_fail_errno(err, "cannot open %s", folder);
    char *path = lp_format("%s/" DIGESTS, store->folder);
    store->digests = json_load_file(path, 0, NULL);
    free(path);
    if (!json_is_object(store->digests)) {
        json_decref(store->digests);
        store->digests = json_object();
    }
    return take_lock(store, err);
}

void lp_store_close(lp_store *store)
{
    if (store->folder && store->lock >= 0) close(store->lock);
    json_decref(store->digests);
    free(store->folder);
    *store = (lp_store){0};
}

static lp_status read_digest(const char *path, lp_digest *digest, lp_error *err)
{
    FILE *file = fopen(path, "rbe");
    if (!file) return lp_fail_errno(err, "cannot open %s", path);
    XXH3_state_t *state = XXH3_createState();
    if (!state) lp_out_of_memory(0);
    XXH3_128bits_reset(state);
    char block[1 << 16];
    while (!feof(file) && !ferror(file))
        XXH3_128bits_update(state, block, fread(block, 1, sizeof block, file));
    lp_status status = ferror(file) ? lp_fail_errno(err, "cannot read %s", path) : LP_OK;
    *digest = spell(XXH3_128bits_digest(state));
    XXH3_freeState(state);
    fclose(file);
    return status;
}

lp_status lp_store_digest(lp_store *store, const char *path, lp_digest *digest, lp_error *err)
{
    enum { SETTLED_SECONDS = 2 };
    struct stat file;
    if (stat(path, &file) != 0) return lp_fail_errno(err, "cannot open %s", path);
    if (!S_ISREG(file.st_mode)) return lp_fail(err, LP_BAD_INPUT, "%s is not a regular file", path);
    char *identity =
        lp_format("%s %ju %jd %jd.%ld %jd.%ld", path, (uintmax_t)file.st_ino,
                  (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                  (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    lp_digest key = lp_digest_of(identity);
    free(identity);
    const char *known = json_string_value(json_object_get(store->digests, key.text));
    if (known) {
        snprintf(digest->text, sizeof digest->text, "%s", known);
        return LP_OK;
    }
    /* A file that has just changed may change again within the same tick of its clock. */
    bool settled = time(NULL) - file.st_ctim.tv_sec > SETTLED_SECONDS;
    lp_status status = read_digest(path, digest, err);
    if (status == LP_OK && settled)
        json_object_set_new(store->digests, key.text, json_string(digest->text));
    return status;
}

lp_status lp_store_save_digests(const lp_store *store, lp_error *err)
{
    char *path = lp_format("%s/" DIGESTS, store->folder);
    char *text = json_dumps(store->digests, JSON_INDENT(1));
    lp_status status = lp_write_file(path, text, strlen(text), err);
    free(text);
    free(path);
    return status;
}

lp_status lp_store_put(const lp_store *store, const char *text, const char *suffix, char **path,
                       lp_error *err)
{
    *path = lp_format("%s/%s.%s", store->folder, lp_digest_of(text).text, suffix);
    return lp_write_file(*path, text, strlen(text), err);
}
