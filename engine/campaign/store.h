/* engine/campaign/store.h: the folder that holds a campaign's jobs and results. A file in it is
 * named by a digest of all that it depends on, so finished work is found again and stale work is
 * never mistaken for it. Jobs hold a program's environment and messages, so it is all private. One
 * campaign uses a folder at a time. */
#ifndef LP_ENGINE_CAMPAIGN_STORE_H
#define LP_ENGINE_CAMPAIGN_STORE_H
#include "base/error.h"
#include <jansson.h>

typedef struct {
    char text[33];
} lp_digest;

lp_digest lp_digest_of(const char *text);

typedef struct {
    char *folder; /* Absolute. */
    int lock;
    json_t *digests; /* By identity, so that a large trace is read only when it may have changed. */
} lp_store;

/* Makes the folder if need be, and locks it. Close *store even after a failure. */
lp_status lp_store_open(const char *folder, lp_store *store, lp_error *err);
void lp_store_close(lp_store *store);

/* A temporary folder that every job can reach. The caller removes it with lp_remove_tree(). */
lp_status lp_store_scratch(const lp_store *store, char **path, lp_error *err);

/* Of a file's contents. */
lp_status lp_store_digest(lp_store *store, const char *path, lp_digest *digest, lp_error *err);
lp_status lp_store_save_digests(const lp_store *store, lp_error *err);
/* Writes the text as DIGEST.SUFFIX. The caller frees *path, even after a failure. */
lp_status lp_store_put(const lp_store *store, const char *text, const char *suffix, char **path,
                       lp_error *err);
#endif
