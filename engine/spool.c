#include "engine/spool.h"
#include "base/file.h"
#include "mfir/flow_writer.h"

typedef struct {
    lp_source source; /* Its facts are a shallow copy of the inner source's. */
    lp_source *inner;
    char *folder, *path;
    FILE *file;
    lp_mfir_writer *writer;
    lp_flow_writer *flows; /* NULL once it is complete. */
} spool;

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    spool *self = (spool *)source;
    lp_status status = lp_source_next(self->inner, batch, err);
    source->facts = self->inner->facts;
    if (status != LP_OK || !self->flows) return status;
    if (*batch) return lp_flow_writer_add(self->flows, *batch, err);
    lp_flow_writer_finish(self->flows);
    lp_flow_writer_free(self->flows);
    self->flows = NULL;
    return lp_mfir_writer_finish(self->writer, err);
}

static void close_spool(lp_source *source)
{
    spool *self = (spool *)source;
    lp_flow_writer_free(self->flows);
    lp_mfir_writer_free(self->writer);
    if (self->file) fclose(self->file);
    lp_remove_tree(self->folder);
    free(self->folder);
    free(self->path);
    self->inner->close(self->inner);
    free(self);
}

lp_status lp_spool(lp_source **source, const char **path, lp_error *err)
{
    spool *self = LP_NEW(spool);
    self->inner = *source;
    self->source = (lp_source){next_batch, close_spool, self->inner->code, self->inner->facts};
    *source = &self->source;
    lp_status status = lp_temporary_folder(&self->folder, err);
    if (status != LP_OK) return status;
    *path = self->path = lp_path_in(self->folder, "flows.mfir");
    if (!(self->file = fopen(self->path, "wbe")))
        return lp_fail_errno(err, "cannot write %s", self->path);
    self->writer = lp_mfir_writer_new(self->file, self->path);
    self->flows = lp_flow_writer_new(self->writer, self->inner->code, &self->inner->facts);
    return LP_OK;
}
