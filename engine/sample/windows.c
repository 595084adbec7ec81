#include "engine/sample/windows.h"
#include "base/file.h"
#include "mfir/flows/facts.h"
#include <unistd.h>

typedef struct {
    lp_source source;
    lp_windows *windows;
    lp_segment_file file;
    uint64_t offset;
    lp_batch batch; /* Points into the file's buffer. */
} windows_source;

lp_status lp_windows_new(lp_source *trace, lp_windows **out, lp_error *err)
{
    int fd;
    lp_status status = lp_temporary_file(&fd, err);
    if (status != LP_OK) {
        lp_source_close(trace);
        return status;
    }
    *out = LP_NEW(lp_windows);
    (*out)->file.fd = fd;
    (*out)->trace = trace;
    (*out)->code = trace ? trace->code : lp_code_new();
    (*out)->references = 1;
    return LP_OK;
}

void lp_windows_release(lp_windows *windows)
{
    if (!windows || --windows->references) return;
    close(windows->file.fd);
    lp_segment_file_release(&windows->file);
    lp_source_facts_free(&windows->facts);
    if (!windows->trace) lp_code_free(windows->code);
    lp_source_close(windows->trace);
    free(windows);
}

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    windows_source *self = (windows_source *)source;
    *batch = NULL;
    for (lp_segment segment; !*batch && lp_segment_at(&self->file, self->offset, &segment);) {
        const void *bytes;
        lp_status status = lp_segment_read(&self->file, self->offset, &segment, &bytes, err);
        if (status != LP_OK) return status;
        self->offset = lp_segment_end(self->offset, &segment);
        if (segment.kind == LP_SEGMENT_HUGE_PAGES) {
            LP_PUSH(source->facts.huge_pages, *(const lp_address_range *)bytes);
        } else {
            self->batch = lp_unpack_batch(bytes);
            *batch = &self->batch;
        }
    }
    return LP_OK;
}

static void close_source(lp_source *source)
{
    windows_source *self = (windows_source *)source;
    lp_segment_file_release(&self->file);
    lp_windows_release(self->windows);
    free(self);
}

lp_source *lp_windows_open(lp_windows *windows)
{
    windows_source *self = LP_NEW(windows_source);
    self->source = (lp_source){.next = next_batch, .close = close_source, .code = windows->code};
    lp_facts_update(&self->source.facts, &windows->facts);
    self->windows = windows;
    self->file.fd = windows->file.fd;
    windows->references++;
    return &self->source;
}
