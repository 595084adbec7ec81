/* sim/guest/snapshot.h: the file that holds a checkpoint: a signature, and then blocks, each a
 * 32-bit size and a Zstandard frame with its checksum. As with the log, one piece of code both
 * writes and reads: each call stores its argument or fills it. After a failure they do nothing. */
#ifndef LP_SIM_GUEST_SNAPSHOT_H
#define LP_SIM_GUEST_SNAPSHOT_H
#include "base/output.h"
#include "sim/guest/stand_ins.h"
#include <zstd.h>

typedef struct {
    const char *path;
    lp_output *output; /* While writing. */
    ZSTD_CCtx *compressor;
    FILE *input; /* While reading. */
    LP_ARRAY(char) frame;
    lp_status status;
    lp_error *err;
} lp_snapshot;

/* The path and `err` must last until lp_snapshot_finish(), which reports any failure. Version 1
 * belongs to a log of version 2. */
lp_snapshot lp_snapshot_create(const char *path, int version, lp_error *err);
lp_snapshot lp_snapshot_open(const char *path, int version, lp_error *err);
lp_status lp_snapshot_finish(lp_snapshot *snapshot);

void lp_snapshot_bytes(lp_snapshot *snapshot, void *bytes, size_t size);
#define LP_SNAPSHOT_VALUE(snapshot, value) lp_snapshot_bytes((snapshot), &(value), sizeof(value))
/* An LP_ARRAY of at most `limit` items that hold no pointer. */
#define LP_SNAPSHOT_ARRAY(snapshot, array, limit) \
    do { \
        uint64_t stored_count = (array).count; \
        LP_SNAPSHOT_VALUE((snapshot), stored_count); \
        if (!lp_snapshot_require((snapshot), stored_count <= (limit))) break; \
        LP_RESERVE(array, stored_count + 1); \
        (array).count = stored_count; \
        lp_snapshot_bytes((snapshot), (array).items, stored_count * sizeof *(array).items); \
    } while (0)
bool lp_snapshot_has_ended(lp_snapshot *snapshot); /* Never while writing. */
/* A file that was read is damaged unless this holds. True if all is well so far. */
bool lp_snapshot_require(lp_snapshot *snapshot, bool holds);
/* The area's path is kept in `paths`. */
void lp_snapshot_area(lp_snapshot *snapshot, lp_area *area, lp_names *paths);
/* Every area with its contents. Reading replaces all that was mapped. */
void lp_snapshot_memory(lp_snapshot *snapshot, lp_memory *memory, lp_stand_ins *stand_ins);
#endif
