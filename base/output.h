/* base/output.h: an output file that appears whole or not at all.
 * Bytes go to a temporary file beside the destination, which takes its place on commit. Until then
 * an earlier file of that name is untouched. A symbolic link is followed, not replaced. Devices,
 * FIFOs and the names of open descriptors (/dev/stderr, /dev/fd/3) are written directly. One thread
 * uses an output at a time. */
#ifndef LP_BASE_OUTPUT_H
#define LP_BASE_OUTPUT_H
#include "base/claim.h"
#include <stdbool.h>
#include <stdio.h>

typedef struct lp_output lp_output;

typedef enum {
    /* The temporary file has no name, so nothing is left even if the process is killed. */
    LP_OUTPUT_UNNAMED = 0,
    /* It is PATH.partial, for a library that needs a name, or to outlive a crash for recovery. */
    LP_OUTPUT_PARTIAL = 1 << 0,
    /* Added to either: only its owner may read it, whatever the umask and the earlier file say. */
    LP_OUTPUT_PRIVATE = 1 << 1
} lp_output_mode;

/* The descriptor that an output's path stands for, or -1. */
int lp_descriptor_named(const char *path);
/* NULL, "-", /dev/stdout and its other names. */
bool lp_is_standard_output(const char *path);
/* The absolute name of the file that an output to `path` would replace or make, which the caller
 * frees; NULL if it would be written directly, or cannot be. */
char *lp_output_destination(const char *path);

/* End with exactly one of commit, discard and keep. */
lp_status lp_output_open(const char *path, lp_output_mode mode, lp_output **out, lp_error *err);

/* The commit will respect the claim, which must last until then. If that is lost, the commit keeps
 * the output as PATH.new, and fails with LP_BAD_USAGE. */
void lp_output_guard(lp_output *output, lp_claim *claim);
void lp_output_make_private(lp_output *output);    /* For when that is known late. */
bool lp_output_is_direct(const lp_output *output); /* It has no temporary file. */

/* Print to it freely: the commit reports any write that failed. */
FILE *lp_output_file(const lp_output *output);
/* The destination, for messages. */
const char *lp_output_name(const lp_output *output);
/* The temporary file's name in LP_OUTPUT_PARTIAL mode; NULL when writing directly. */
const char *lp_output_partial_path(const lp_output *output);

/* For long outputs, which should stop as soon as the disk is full. */
lp_status lp_output_write(lp_output *output, const void *bytes, size_t size, lp_error *err);
lp_status lp_output_check(const lp_output *output, lp_error *err);

/* Each frees the output, whatever happens. */
lp_status lp_output_commit(lp_output *output, lp_error *err);
void lp_output_discard(lp_output *output); /* Accepts NULL. */
void lp_output_keep(lp_output *output);    /* Leaves PATH.partial behind. Accepts NULL. */
/* Commits if `status` is LP_OK; otherwise discards (accepting NULL) and returns `status`. */
lp_status lp_output_finish(lp_output *output, lp_status status, lp_error *err);

/* All of the above in one call. */
lp_status lp_write_file(const char *path, const void *bytes, size_t size, lp_error *err);
lp_status lp_write_private_file(const char *path, const void *bytes, size_t size, lp_error *err);
#endif
