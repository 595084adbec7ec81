/* sim/guest/log.h: everything that reaches a guest from outside, in the order that it came. The
 * code that records and the code that replays is the same: each call writes its argument to the
 * log, or fills it from the log, or, with no log, does nothing. A log is off when zeroed.
 *
 * The file is a body, which starts with a signature, then a checksum of each 64 KiB of the body,
 * then the body's size. A replay checks each part as it reaches it, since it may jump over most of
 * a long log. The body ends with a summary, which a replay reads first, and that summary's offset.
 * Version 2 has no summary. */
#ifndef LP_SIM_GUEST_LOG_H
#define LP_SIM_GUEST_LOG_H
#include "base/alloc.h"
#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A log that only might be needed is not worth a full disk. */
#define LP_LARGEST_SPARE_LOG_BYTES (UINT64_C(1) << 30)

typedef struct {
    const char *path;
    uint64_t id; /* Tells one recording from another. */
    uint64_t position;
    uint64_t summary_offset;
    uint64_t checks; /* Calls of lp_log_expect() so far. */

    /* While recording. */
    FILE *output;
    uint8_t *chunk; /* What has come since the last checksum. */
    LP_ARRAY(uint64_t) checksums;
    int write_error;
    bool may_be_lost;    /* A write error only empties the file. */
    uint64_t most_bytes; /* To outgrow them is the error EFBIG; 0 for no limit. */

    /* While replaying. */
    const uint8_t *input; /* The whole file, */
    int input_fd;         /* which is also mapped from. */
    uint64_t file_bytes, body_bytes;
    uint64_t checked_end; /* Of the last chunk that has been checked. */
    bool is_version_2;
    bool diverged; /* It has asked for something that was not recorded, */
    bool damaged;  /* or for a chunk that fails its check. */
} lp_log;

/* The path must outlive the log. Close it even if these fail. */
lp_status lp_log_record(lp_log *log, const char *path, lp_error *err);
lp_status lp_log_replay(lp_log *log, const char *path, lp_error *err);
/* Fails once a write has failed or the replay has diverged. */
lp_status lp_log_check(const lp_log *log, lp_error *err);
/* What passes between these two is the summary: at the end of a recording, and at the start of a
 * replay. The first returns what the second needs. */
uint64_t lp_log_begin_summary(lp_log *log);
void lp_log_end_summary(lp_log *log, uint64_t position);
/* False where a summary ends that lacks the later parts. */
bool lp_log_summary_goes_on(const lp_log *log);
/* Ends a recording, which cannot be replayed without this, and checks either kind of log. */
lp_status lp_log_finish(lp_log *log, lp_error *err);
void lp_log_lose(lp_log *log); /* Gives up recording, for the cause in errno. */
void lp_log_close(lp_log *log);

void lp_log_bytes(lp_log *log, void *bytes, uint64_t size);
#define LP_LOG_VALUE(log, value) lp_log_bytes((log), &(value), sizeof(value))
/* Returns a copy of the text, or the logged one. The caller frees it. */
char *lp_log_text(lp_log *log, const char *text);
/* The replay diverges unless it gives the value that the recording gave. */
void lp_log_expect(lp_log *log, uint64_t value);
/* Stores bytes on pages of their own, and returns their offset in the file. A replay reads nothing
 * and may pass NULL. */
uint64_t lp_log_pages(lp_log *log, const void *bytes, uint64_t size);

static inline bool lp_log_is_replaying(const lp_log *log)
{
    return log->input;
}

static inline bool lp_log_is_on(const lp_log *log)
{
    return log->input || log->output;
}
#endif
