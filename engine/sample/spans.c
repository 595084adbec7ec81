#include "engine/sample/spans.h"
#include "mfir/flows/facts.h"

typedef struct {
    lp_source source;
    lp_source *whole;
    const lp_span *span, *end;
    uint64_t position;     /* Instructions passed. */
    const lp_batch *batch; /* Being cut up; NULL between two. */
    lp_cursor at;
    lp_batch piece;
} spans_source;

/* Moves to the first flow of instruction `limit`. Returns false if the batch ends first. */
static bool advance(spans_source *self, uint64_t limit)
{
    const lp_batch *batch = self->batch;
    while (self->at.flow < batch->count) {
        const lp_instruction *instruction =
            lp_code_at(self->source.code, batch->instructions[self->at.flow]);
        bool counts = !(batch->flags[self->at.flow] & LP_FLOW_WRONG_PATH) &&
                      !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
        if (counts && self->position == limit) return true;
        self->position += counts;
        lp_cursor_step(&self->at, instruction);
    }
    return false;
}

/* Fills the piece from the batch in hand, unless it lies between two spans. */
static void cut(spans_source *self)
{
    const lp_span *span = self->span;
    if (self->position <= span->start - span->warmup && !advance(self, span->start - span->warmup))
        return;
    bool warms = self->position < span->start;
    lp_cursor begin = self->at;
    bool reached = advance(self, warms ? span->start : span->start + span->count);
    lp_batch_append(&self->piece, self->batch, begin, self->at);
    self->piece.warmup = warms;
    self->span += reached && !warms;
}

static lp_status next_piece(lp_source *source, const lp_batch **batch, lp_error *err)
{
    spans_source *self = (spans_source *)source;
    lp_batch_clear(&self->piece);
    while (!self->piece.count && self->span < self->end) {
        if (!self->batch || self->batch->warmup || self->at.flow == self->batch->count) {
            lp_status status = lp_source_next(self->whole, &self->batch, err);
            if (status != LP_OK) return status;
            lp_facts_update(&source->facts, &self->whole->facts);
            self->at = (lp_cursor){0};
            if (!self->batch) self->span = self->end;
        } else {
            cut(self);
        }
    }
    *batch = self->piece.count ? &self->piece : NULL;
    return LP_OK;
}

static void close_spans(lp_source *source)
{
    spans_source *self = (spans_source *)source;
    lp_source_close(self->whole);
    lp_batch_free(&self->piece);
    free(self);
}

lp_source *lp_spans_source(lp_source *whole, const lp_span *spans, size_t count)
{
    spans_source *self = LP_NEW(spans_source);
    self->source = (lp_source){.next = next_piece, .close = close_spans, .code = whole->code};
    lp_facts_update(&self->source.facts, &whole->facts);
    self->whole = whole;
    self->span = spans;
    self->end = spans + count;
    return &self->source;
}
