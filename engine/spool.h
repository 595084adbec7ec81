/* engine/spool.h: a source that copies another's flows to a temporary recording as they are read.
 * So a pipe can be read again, and a trace need not be decoded again. A copy that cannot be written
 * is dropped, and only whoever opens it finds out. */
#ifndef LP_ENGINE_SPOOL_H
#define LP_ENGINE_SPOOL_H
#include "mfir/schema/source.h"

typedef struct lp_spool lp_spool;

/* Replaces *source, which stays the caller's to close. The spool lasts until then. */
lp_spool *lp_spool_source(lp_source **source);
bool lp_spool_has_failed(const lp_spool *spool);
/* Once the source has been read to its end, any thread may open its flows. */
lp_status lp_spool_open(const lp_spool *spool, lp_source **out, lp_error *err);
/* Completes the copy with what has been read so far. */
void lp_spool_finish(lp_spool *spool);
/* As lp_spool_open(), with the facts of the original and not those of a recording. */
lp_status lp_spool_reopen(const lp_spool *spool, lp_source **out, lp_error *err);
#endif
