#include "engine/temporary_recording.h"
#include "base/file.h"
#include <unistd.h>

lp_status lp_temporary_recording_begin(lp_temporary_recording *recording, lp_error *err)
{
    int descriptor;
    lp_status status = lp_temporary_file(&descriptor, err);
    if (status != LP_OK) return status;
    recording->stream = fdopen(descriptor, "wb");
    if (!recording->stream) {
        status = lp_fail_errno(err, "cannot open a temporary file");
        close(descriptor);
        return status;
    }
    recording->writer = lp_mfir_writer_new(recording->stream, "a temporary file in $TMPDIR");
    return LP_OK;
}

lp_status lp_temporary_recording_end(lp_temporary_recording *recording, lp_status status,
                                     const char *name, lp_mfir_file **out, lp_error *err)
{
    if (!recording->stream) return status;
    if (status == LP_OK) status = lp_mfir_writer_finish(recording->writer, err);
    lp_mfir_writer_free(recording->writer);
    if (status == LP_OK)
        status = lp_mfir_open_descriptor(fileno(recording->stream), name, out, err);
    fclose(recording->stream);
    *recording = (lp_temporary_recording){0};
    return status;
}
