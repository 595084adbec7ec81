/* base/claim.h: a watch on the file that an output is going to replace.
 * No list of a command's inputs is complete: a program and its children open what they like. So the
 * kernel is asked to tell of every open of that file, by any name. It does not say who opened it,
 * and someone may well look at the last report while the next is being made. An output is
 * therefore marked as Longpole's own, and such a file may be replaced even if it was opened; it is
 * then kept under another name. One thread uses a claim at a time. */
#ifndef LP_BASE_CLAIM_H
#define LP_BASE_CLAIM_H
#include "base/error.h"
#include <stdbool.h>
#include <sys/stat.h>

/* The owner may set the first group. */
typedef struct {
    bool is_named;  /* The command was told of the file, so an open is taken to be its own. */
    bool is_source; /* The output is meant to be read as an input, and so is not marked. */

    char *path;
    bool existed;
    struct stat before;
    int events;   /* An inotify descriptor, or -1. */
    char *backup; /* Where the earlier output was kept, or NULL. */
} lp_claim;

/* Fails if a file is there and cannot be watched. Release the claim even then. */
lp_status lp_claim_open(const char *path, lp_claim *claim, lp_error *err);
void lp_claim_release(lp_claim *claim);

typedef enum {
    LP_CLAIM_HOLDS,
    LP_CLAIM_SHARED, /* An earlier output, which has been opened. */
    LP_CLAIM_LOST    /* Any other file that has been opened, or one that has appeared. */
} lp_claim_state;

lp_claim_state lp_claim_check(lp_claim *claim);

/* Call it after the last write. A file system without extended attributes keeps no mark. */
void lp_mark_own_output(int fd);
/* Whether the file has the mark, and is as it was then. It is not opened. */
bool lp_is_own_output(const char *path);
#endif
