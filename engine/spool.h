/* engine/spool.h: a source that copies another's flows to a temporary recording as they are read.
 * So a pipe can be read again, and a trace need not be decoded again. */
#ifndef LP_ENGINE_SPOOL_H
#define LP_ENGINE_SPOOL_H
#include "mfir/schema/source.h"

/* Replaces *source, which stays the caller's to close. Once it has been read to its end, and until
 * it is closed, the file *path holds its flows. */
lp_status lp_spool(lp_source **source, const char **path, lp_error *err);
#endif
