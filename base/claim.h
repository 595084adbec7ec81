/* base/claim.h: a watch on the file that an output is going to replace.
 * No list of a command's inputs is complete: a program and its children open what they like. So the
 * kernel is asked to tell of every open of that file, by any name. It does not say who opened it,
 * and someone may well look at the last report while the next is being made. An output is
 * therefore marked as Longpole's own, and such a file may be replaced even if it was opened; it is
 * then kept under another name. The kernel cannot tell what a program would have opened had it gone
 * on, so the owner of the claim adds what it knows of that. One thread uses a claim at a time. */
#ifndef LP_BASE_CLAIM_H
#define LP_BASE_CLAIM_H
#include "base/error.h"
#include <stdbool.h>
#include <sys/stat.h>

/* Whether a program might have read the file, had it run on this computer to its end. */
typedef enum { LP_CLAIM_WATCHED, LP_CLAIM_UNSEEN, LP_CLAIM_SUSPECTED } lp_claim_doubt;

/* The owner may set the first group. */
typedef struct {
    bool is_named;  /* The command was told of the file, so an open is taken to be its own. */
    bool is_source; /* The output is meant to be read as an input, and so is not marked. */
    bool was_read;  /* At another time or place. */
    lp_claim_doubt doubt;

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
    /* It is to be kept under another name: an earlier output that has been opened, or any other
     * file whose opening could have gone unseen. */
    LP_CLAIM_SHARED,
    LP_CLAIM_DOUBTFUL, /* A file that is no output, and is suspected of being an input. */
    LP_CLAIM_LOST      /* Any other file that has been opened, or one that has appeared. */
} lp_claim_state;

lp_claim_state lp_claim_check(lp_claim *claim);

/* Call it after the last write. The mark is an extended attribute and, since NFS and tmpfs often
 * have none, also the last digits of the file's time. */
void lp_mark_own_output(int fd);
/* Whether the file has the mark, and is as it was then. It is not opened. */
bool lp_is_own_output(const char *path);
#endif
