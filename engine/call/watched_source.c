/* A source that gives progress, and that a cancel ends early. */
#include "engine/call/call.h"

typedef struct {
    lp_source source;
    lp_source *inner;
    lp_call *call;
    uint64_t instructions;
    bool is_heedless; /* The source has met the cancel already, and holds what came before. */
} watched_source;

static lp_status end_early(watched_source *self, const lp_batch **batch, lp_error *err)
{
    lp_source_facts *facts = &self->source.facts;
    if (!self->instructions) return lp_fail(err, LP_INTERRUPTED, "interrupted");
    /* A program that has taken the signal has said how it ended. */
    if (!facts->interrupted) {
        facts->exited = facts->ran_on = false;
        lp_names_number(&facts->warnings, "interrupted: this covers only what had run until then");
    }
    *batch = NULL;
    return LP_OK;
}

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    watched_source *self = (watched_source *)source;
    lp_status status = LP_OK;
    if (self->is_heedless || !lp_call_is_cancelled(self->call)) {
        /* There is one set of facts, which the inner source holds only while it reads. */
        self->inner->facts = source->facts;
        status = lp_source_next(self->inner, batch, err);
        source->facts = self->inner->facts;
    }
    /* Ctrl-C reaches the program too, so a failure or an end at this point is its doing. */
    if (!self->is_heedless && lp_call_is_cancelled(self->call))
        status = end_early(self, batch, err);
    if (status != LP_OK || !*batch) return status;
    for (size_t i = 0; i < (*batch)->count; i++)
        self->instructions += !((*batch)->flags[i] & LP_FLOW_WRONG_PATH);
    lp_call_progress(self->call, self->instructions);
    return LP_OK;
}

static void close_source(lp_source *source)
{
    watched_source *self = (watched_source *)source;
    self->inner->facts = source->facts;
    lp_source_close(self->inner);
    free(self);
}

lp_source *lp_call_watch(void *context, lp_source *source, uint64_t expected)
{
    watched_source *self = LP_NEW(watched_source);
    self->source = (lp_source){next_batch, close_source, source->code, source->facts};
    self->inner = source;
    self->call = context;
    self->is_heedless = source->facts.interrupted;
    lp_call_begin_phase(self->call, "running", "instructions", expected);
    lp_call_interrupt(self->call);
    return &self->source;
}
