#include "mfir/flows/source.h"
#include "mfir/flows/code_chunk.h"
#include "mfir/flows/decoder.h"
#include "mfir/flows/facts.h"

typedef struct {
    lp_source source;
    lp_chunk_reader reader; /* Rests on a chunk of flows, or on the index. */
    bool with_stacks, has_facts, loaded;
    lp_flow_decoder *decoder;
    lp_batch batch;
    /* A few bytes may hold millions of flows, so progress is in those where they can be counted. */
    const lp_input_watch *watch;
    lp_work_done progress;
} mfir_source;

static bool at_end(const mfir_source *self)
{
    return self->reader.chunk.head.type == LP_CHUNK_INDEX;
}

/* Moves to the next chunk of flows or to the end, and takes in the code and facts on the way. */
static lp_status advance(mfir_source *self, lp_error *err)
{
    lp_source_facts *facts = &self->source.facts;
    lp_status status;
    self->loaded = false;
    while ((status = lp_chunk_read_next(&self->reader, err)) == LP_OK) {
        switch (self->reader.chunk.head.type) {
        case LP_CHUNK_FLOWS: return LP_OK;
        case LP_CHUNK_INDEX: return lp_chunk_read_end(&self->reader, err);
        case LP_CHUNK_CODE: status = lp_code_read(&self->reader, self->source.code, err); break;
        case LP_CHUNK_FACTS:
            status = lp_facts_read(&self->reader, facts, err);
            strcpy(facts->format, "mfir");
            if (!self->with_stacks) facts->holds &= ~(unsigned)LP_COLUMN_STACKS;
            self->has_facts = true;
            break;
        default: break;
        }
        if (status != LP_OK) break;
    }
    return status;
}

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    mfir_source *self = (mfir_source *)source;
    lp_status status = LP_OK;
    *batch = NULL;
    if (self->loaded && !lp_flow_decoder_has_more(self->decoder)) status = advance(self, err);
    if (status != LP_OK || at_end(self)) return status;
    if (!self->loaded) {
        status = lp_flow_decoder_load(self->decoder, &self->reader, source->code,
                                      source->facts.holds, err);
        if (status != LP_OK) return status;
        self->loaded = true;
    }
    if (!lp_flow_decoder_next(self->decoder, &self->batch))
        return lp_chunk_damaged(&self->reader, "its flows do not fit the code", err);
    *batch = &self->batch;
    self->progress.done += self->batch.count;
    return lp_watch_report(self->watch, self->progress, err);
}

static void close_source(lp_source *source)
{
    mfir_source *self = (mfir_source *)source;
    lp_flow_decoder_free(self->decoder);
    lp_chunk_reader_close(&self->reader);
    lp_batch_free(&self->batch);
    lp_code_free(source->code);
    free(self);
}

/* Damage is left for the reading itself to tell of. */
static void count_flows(mfir_source *self)
{
    lp_chunk_reader *reader = &self->reader;
    const uint64_t first = reader->chunk.end_offset;
    self->watch = reader->stream->watch;
    reader->stream->watch = NULL;
    self->progress = (lp_work_done){LP_READING, "flows", 0, 0};
    for (lp_error unused; lp_chunk_read_next(reader, &unused) == LP_OK && !at_end(self);)
        if (reader->chunk.head.type == LP_CHUNK_FLOWS)
            self->progress.total += reader->chunk.head.count;
    reader->chunk.end_offset = first;
}

lp_status lp_mfir_source_open(lp_stream *stream, bool with_stacks, lp_source **out, lp_error *err)
{
    mfir_source *self = LP_NEW(mfir_source);
    self->source = (lp_source){.next = next_batch, .close = close_source, .code = lp_code_new()};
    self->reader.stream = stream;
    self->with_stacks = with_stacks;
    self->decoder = lp_flow_decoder_new();
    lp_status status = lp_chunk_reader_start(&self->reader, err);
    if (status == LP_OK && stream->watch && lp_stream_can_seek(stream)) count_flows(self);
    if (status == LP_OK) status = advance(self, err);
    if (status == LP_OK && !self->has_facts)
        status =
            lp_fail(err, LP_UNSUPPORTED,
                    "%s has no flows layer; make a recording with `longpole record`", stream->name);
    if (status == LP_OK)
        *out = &self->source;
    else
        lp_source_close(&self->source);
    return status;
}

lp_status lp_mfir_source_skip(lp_source *source, uint64_t limit, uint64_t *skipped, lp_error *err)
{
    mfir_source *self = (mfir_source *)source;
    const lp_chunk_head *head = &self->reader.chunk.head;
    lp_status status = LP_OK;
    *skipped = 0;
    while (status == LP_OK && !at_end(self)) {
        uint64_t measured = head->subject ? 0 : head->instructions;
        if (measured >= limit - *skipped) break;
        *skipped += measured;
        self->progress.done += head->count;
        status = advance(self, err);
    }
    return status;
}
