/* engine/temporary_recording.h: a recording in $TMPDIR that has no name, and vanishes when closed.
 */
#ifndef LP_ENGINE_TEMPORARY_RECORDING_H
#define LP_ENGINE_TEMPORARY_RECORDING_H
#include "mfir/file.h"
#include "mfir/writer.h"

/* Empty when zeroed. */
typedef struct {
    FILE *stream;
    lp_mfir_writer *writer;
} lp_temporary_recording;

lp_status lp_temporary_recording_begin(lp_temporary_recording *recording, lp_error *err);
/* Releases it. If `status` is LP_OK, what was written is first finished and opened as *out, which
 * the caller closes. Returns the first failure. */
lp_status lp_temporary_recording_end(lp_temporary_recording *recording, lp_status status,
                                     const char *name, lp_mfir_file **out, lp_error *err);
#endif
