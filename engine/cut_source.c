#include "engine/cut_source.h"
#include "base/alloc.h"

typedef struct {
    lp_source source; /* Its facts are a shallow copy of the whole source's. */
    lp_source *whole;
    uint64_t given, limit;
} cut_source;

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    cut_source *self = (cut_source *)source;
    *batch = NULL;
    if (self->given >= self->limit) return LP_OK;
    lp_status status = lp_source_next(self->whole, batch, err);
    source->facts = self->whole->facts;
    if (status == LP_OK && *batch) self->given += (*batch)->count;
    return status;
}

static void close_cut(lp_source *source)
{
    cut_source *self = (cut_source *)source;
    self->whole->close(self->whole);
    free(self);
}

lp_source *lp_cut_source(lp_source *whole, uint64_t flows)
{
    cut_source *self = LP_NEW(cut_source);
    *self = (cut_source){{next_batch, close_cut, whole->code, whole->facts}, whole, 0, flows};
    return &self->source;
}

uint64_t lp_cut_here(lp_source *cut)
{
    cut_source *self = (cut_source *)cut;
    return self->limit = self->given;
}
