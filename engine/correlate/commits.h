/* engine/correlate/commits.h: the committed instructions of a timed trace, in order. */
#ifndef LP_ENGINE_CORRELATE_COMMITS_H
#define LP_ENGINE_CORRELATE_COMMITS_H
#include "mfir/timed/reader.h"

typedef struct {
    lp_mfir_file *file;
    lp_timed *timed; /* NULL when the trace has no times. */
    int64_t id;      /* Of the flow read last. */
} lp_commits;

typedef struct {
    int64_t cycle;
    int64_t instruction; /* Its id in the code table; may be absent. */
} lp_commit;

/* A trace without times is no failure. Close it after a failure too. */
lp_status lp_commits_open(const char *path, lp_commits *commits, lp_error *err);
/* Returns `status`, or else the first failure to read. */
lp_status lp_commits_close(lp_commits *commits, lp_status status, lp_error *err);

bool lp_commits_next(lp_commits *commits, lp_commit *out); /* False at the end. */
#endif
