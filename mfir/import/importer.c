#include "mfir/import/importer.h"
#include <inttypes.h>

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    lp_importer *self = (lp_importer *)source;
    lp_batch_clear(&self->batch);
    while (!self->finished && !self->batch.count) {
        lp_status status = self->format->read(self, err);
        if (status != LP_OK) return status;
    }
    if (self->finished && self->stream->cut_short)
        lp_facts_warn(&source->facts, "%s: the %s data is cut short; what came before was read",
                      self->stream->name, self->stream->compression);
    if (!self->batch.count && !self->gave_flows)
        return lp_fail(err, LP_BAD_INPUT, "%s: read as %s, it holds no committed instruction",
                       self->stream->name, self->format->title);
    self->gave_flows = true;
    *batch = self->batch.count ? &self->batch : NULL;
    return LP_OK;
}

static void close_importer(lp_source *source)
{
    lp_importer *self = (lp_importer *)source;
    if (self->format->release) self->format->release(self);
    lp_stream_close(self->stream);
    lp_batch_free(&self->batch);
    lp_map_free(&self->ids);
    lp_code_free(source->code);
    free(self);
}

lp_status lp_importer_open(const lp_trace_format *format, lp_stream *stream,
                           lp_mfir_writer *timed_file, lp_source **out, lp_error *err)
{
    lp_importer *self = lp_alloc(1, format->state_bytes);
    self->source = (lp_source){.next = next_batch, .close = close_importer, .code = lp_code_new()};
    snprintf(self->source.facts.format, sizeof self->source.facts.format, "%s", format->name);
    self->format = format;
    self->stream = stream;
    self->timed_file = timed_file;
    lp_status status = format->start(self, err);
    if (status == LP_OK)
        *out = &self->source;
    else
        lp_source_close(&self->source);
    return status;
}

lp_status lp_importer_declare(lp_importer *importer, uint64_t key,
                              const lp_instruction *instruction, uint32_t *id, lp_error *err)
{
    if (importer->source.code->count == LP_MAX_STATIC_INSTRUCTIONS)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: offset %" PRIu64 ": more than %d distinct instructions; use --count",
                       importer->stream->name, lp_stream_offset(importer->stream),
                       LP_MAX_STATIC_INSTRUCTIONS);
    *id = lp_code_add(importer->source.code, instruction);
    *lp_map_at(&importer->ids, key) = *id;
    return LP_OK;
}

lp_status lp_importer_damaged(const lp_importer *importer, const char *problem, lp_error *err)
{
    const lp_stream *stream = importer->stream;
    return lp_fail(err, LP_BAD_INPUT,
                   "%s: offset %" PRIu64 "%s: %s; the file is damaged, or is not %s (see --from)",
                   stream->name, lp_stream_offset(stream),
                   stream->compression ? " after decompression" : "", problem,
                   importer->format->title);
}

void lp_importer_finish_records(lp_importer *importer)
{
    const lp_stream *stream = importer->stream;
    importer->finished = true;
    if (lp_stream_available(stream))
        lp_facts_warn(&importer->source.facts,
                      "%s: offset %" PRIu64 ": the last record is cut short, and was left out",
                      stream->name, lp_stream_offset(stream));
}
