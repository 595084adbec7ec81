/* mfir/flows/source.h: the flows layer of an MFIR file as a source, read from front to back. */
#ifndef LP_MFIR_FLOWS_SOURCE_H
#define LP_MFIR_FLOWS_SOURCE_H
#include "mfir/container/stream.h"
#include "mfir/schema/source.h"

/* Takes ownership of the stream, even on failure. It holds call stacks only if asked to. */
lp_status lp_mfir_source_open(lp_stream *stream, bool with_stacks, lp_source **out, lp_error *err);

/* Before the first batch: passes, without decoding them, over the warm-up and over whole chunks
 * of fewer than `limit` instructions in all. */
lp_status lp_mfir_source_skip(lp_source *source, uint64_t limit, uint64_t *skipped, lp_error *err);
#endif
