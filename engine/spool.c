#include "engine/spool.h"
#include "base/file.h"
#include "mfir/flow_writer.h"
#include "mfir/flows/facts.h"
#include "mfir/input.h"

struct lp_spool {
    lp_source source; /* Its facts are a shallow copy of the inner source's. */
    lp_source *inner;
    char *folder, *path;
    FILE *file;
    lp_mfir_writer *writer;
    lp_flow_writer *flows; /* NULL once it is complete, or has failed. */
    lp_status status;
    lp_error failure;
};

static void drop_copy(lp_spool *self)
{
    lp_flow_writer_free(self->flows);
    lp_mfir_writer_free(self->writer);
    if (self->file) fclose(self->file);
    lp_remove_tree(self->folder);
    free(self->folder);
    free(self->path);
    *self = (lp_spool){self->source, self->inner, .status = self->status, .failure = self->failure};
}

static lp_status copy_batch(lp_spool *self, const lp_batch *batch, lp_error *err)
{
    if (batch) return lp_flow_writer_add(self->flows, batch, err);
    lp_flow_writer_finish(self->flows);
    lp_flow_writer_free(self->flows);
    self->flows = NULL;
    return lp_mfir_writer_finish(self->writer, err);
}

static void keep_batch(lp_spool *self, const lp_batch *batch)
{
    if (!self->flows) return;
    self->status = copy_batch(self, batch, &self->failure);
    if (self->status != LP_OK) drop_copy(self);
}

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    lp_spool *self = (lp_spool *)source;
    lp_status status = lp_source_next(self->inner, batch, err);
    source->facts = self->inner->facts;
    if (status == LP_OK) keep_batch(self, *batch);
    return status;
}

static void close_spool(lp_source *source)
{
    lp_spool *self = (lp_spool *)source;
    drop_copy(self);
    self->inner->close(self->inner);
    free(self);
}

static lp_status begin_copy(lp_spool *self, lp_error *err)
{
    lp_status status = lp_temporary_folder(&self->folder, err);
    if (status != LP_OK) return status;
    self->path = lp_path_in(self->folder, "flows.mfir");
    if (!(self->file = fopen(self->path, "wbe")))
        return lp_fail_errno(err, "cannot write %s", self->path);
    self->writer = lp_mfir_writer_new(self->file, self->path);
    self->flows = lp_flow_writer_new(self->writer, self->inner->code, &self->inner->facts);
    return LP_OK;
}

lp_spool *lp_spool_source(lp_source **source)
{
    lp_spool *self = LP_NEW(lp_spool);
    self->inner = *source;
    self->source = (lp_source){next_batch, close_spool, self->inner->code, self->inner->facts};
    *source = &self->source;
    self->status = begin_copy(self, &self->failure);
    return self;
}

bool lp_spool_has_failed(const lp_spool *spool)
{
    return spool->status != LP_OK;
}

lp_status lp_spool_open(const lp_spool *spool, lp_source **out, lp_error *err)
{
    if (lp_spool_has_failed(spool))
        return lp_fail(err, spool->status,
                       "the input can be read only once, and its copy failed: %.600s; give it as a "
                       "file, or set TMPDIR to a folder with room",
                       spool->failure.message);
    const lp_input copy = {.path = spool->path, .stacks = LP_STACKS_RECORDED};
    return lp_input_open_flows(&copy, NULL, out, err);
}

void lp_spool_finish(lp_spool *spool)
{
    keep_batch(spool, NULL);
}

typedef struct {
    lp_source source;
    lp_source *copy;
} spool_reader;

static lp_status read_copy(lp_source *source, const lp_batch **batch, lp_error *err)
{
    return lp_source_next(((spool_reader *)source)->copy, batch, err);
}

static void close_copy(lp_source *source)
{
    lp_source_close(((spool_reader *)source)->copy);
    free(source);
}

lp_status lp_spool_reopen(const lp_spool *spool, lp_source **out, lp_error *err)
{
    lp_source *copy;
    lp_status status = lp_spool_open(spool, &copy, err);
    if (status != LP_OK) return status;
    spool_reader *self = LP_NEW(spool_reader);
    *self = (spool_reader){{read_copy, close_copy, copy->code, {.holds = 0}}, copy};
    lp_facts_update(&self->source.facts, &spool->source.facts);
    *out = &self->source;
    return LP_OK;
}
