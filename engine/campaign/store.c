#include "engine/campaign/store.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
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
#define LOCK "lock"
#define SCRATCH ".executions-"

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
    char *path = lp_format("%s/" LOCK, store->folder);
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, LP_PRIVATE_FILE);
    free(path);
    if (store->lock < 0) return lp_fail_errno(err, "cannot write in %s", store->folder);
    /* Any other failure is that of a file system without locks, where we go on without one. */
    if (lockf(store->lock, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
        return lp_fail(err, LP_SYSTEM,
                       "another campaign is using %s; wait for it, or use --results",
                       store->folder);
    return LP_OK;
}

/* What follows the digest that the text starts with; NULL if it starts with none. */
static const char *after_digest(const char *text)
{
    const size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    return length == sizeof(lp_digest) - 1 ? text + length : NULL;
}

static bool is_ours(const char *path)
{
    const char *name = lp_path_name(path), *dash = strrchr(name, '-');
    const char *suffix = after_digest(dash ? dash + 1 : name);
    struct stat file;
    if (strcmp(name, LOCK) == 0) return stat(path, &file) == 0 && !file.st_size;
    return strcmp(name, DIGESTS) == 0 || lp_starts_with(name, SCRATCH) ||
           (suffix && *suffix == '.');
}

/* A folder from before results were private becomes so too. */
static void make_private(const char *folder)
{
    lp_names entries = lp_folder_entries(folder);
    for (size_t i = 0; i < entries.texts.count; i++) {
        const char *path = entries.texts.items[i];
        struct stat file;
        if (is_ours(path) && lstat(path, &file) == 0 && S_ISREG(file.st_mode) &&
            (file.st_mode & ACCESSPERMS) != LP_PRIVATE_FILE)
            chmod(path, LP_PRIVATE_FILE);
    }
    lp_names_free(&entries);
    lp_make_folder_private(folder, is_ours);
}

/* It is rewritten, so a file of the user's with its name must not be taken for it. A crash can
 * leave ours empty. */
static lp_status load_digests(lp_store *store, lp_error *err)
{
    char *path = lp_path_in(store->folder, DIGESTS);
    struct stat file;
    const bool exists = stat(path, &file) == 0 && file.st_size;
    store->digests = exists ? json_load_file(path, 0, NULL) : json_object();
    bool is_table = json_is_object(store->digests);
    const char *key;
    json_t *value;
    json_object_foreach(store->digests, key, value) is_table &=
        after_digest(key) && after_digest(json_string_value(value));
    lp_status status = is_table
                           ? LP_OK
                           : lp_fail(err, LP_BAD_INPUT,
                                     "%s is not a campaign's, and would be lost; remove it, or "
                                     "choose another folder with --results",
                                     path);
    free(path);
    return status;
}

lp_status lp_store_open(const char *folder, lp_store *store, lp_error *err)
{
    *store = (lp_store){.lock = -1};
    if (mkdir(folder, LP_PRIVATE_FOLDER) != 0 && errno != EEXIST)
        return lp_fail_errno(err, "cannot make %s", folder);
    if (!(store->folder = realpath(folder, NULL)))
        return lp_fail_errno(err, "cannot open %s", folder);
    lp_status status = load_digests(store, err);
    if (status == LP_OK) status = take_lock(store, err);
    if (status == LP_OK) make_private(store->folder);
    return status;
}

lp_status lp_store_scratch(const lp_store *store, char **path, lp_error *err)
{
    char *prefix = lp_path_in(store->folder, SCRATCH);
    lp_status status = lp_temporary_folder_at(prefix, path, err);
    free(prefix);
    return status;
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
    lp_status status = lp_write_private_file(path, text, strlen(text), err);
    free(text);
    free(path);
    return status;
}

lp_status lp_store_put(const lp_store *store, const char *text, const char *suffix, char **path,
                       lp_error *err)
{
    *path = lp_format("%s/%s.%s", store->folder, lp_digest_of(text).text, suffix);
    return lp_write_private_file(*path, text, strlen(text), err);
}
