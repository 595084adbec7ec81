#include "mfir/input.h"
#include "base/file.h"
#include "mfir/container/document.h"
#include "mfir/flow_writer.h"
#include "mfir/flows/source.h"
#include "mfir/import/formats.h"
#include "mfir/inferred_stacks.h"
#include "mfir/region.h"
#include <unistd.h>

const char *lp_input_format_name(size_t index)
{
    if (index == 0) return "mfir";
    const lp_trace_format *format = lp_trace_format_at(index - 1);
    return format ? format->name : NULL;
}

lp_status lp_input_open_stream(const lp_input *input, lp_stream **out, lp_error *err)
{
    if (input->peeked && *input->peeked) {
        *out = *input->peeked;
        *input->peeked = NULL;
    } else {
        lp_status status = lp_stream_open(input->path, out, err);
        if (status != LP_OK) return status;
    }
    (*out)->watch = input->watch;
    return LP_OK;
}

static void take_property(lp_document *document, const char *key, char **field)
{
    const msgpack_object *value = lp_document_field(document->root, key);
    if (!value) return;
    free(*field);
    *field = lp_strdup(lp_document_text(document, value));
}

static void visit_properties(lp_document *document, void *context)
{
    lp_recorded_machine *machine = context;
    take_property(document, LP_PROPERTY_MACHINE_NAME, &machine->name);
    take_property(document, LP_PROPERTY_MACHINE, &machine->text);
    take_property(document, LP_PROPERTY_EDITS, &machine->edits);
}

/* A machine is written before any code or flow. False if the window ends before those begin. */
static bool read_properties(const lp_stream *window, lp_recorded_machine *machine)
{
    lp_chunk_reader reader = {0};
    lp_error unused;
    lp_status status = lp_stream_from_bytes(window->at, lp_stream_available(window), window->name,
                                            &reader.stream, &unused);
    if (status == LP_OK) status = lp_chunk_reader_start(&reader, &unused);
    while (status == LP_OK && (status = lp_chunk_read_next(&reader, &unused)) == LP_OK) {
        const lp_chunk_type type = reader.chunk.head.type;
        if (type == LP_CHUNK_PROPERTIES)
            status = lp_read_document(&reader, visit_properties, machine, &unused);
        else if (type != LP_CHUNK_DICTIONARY && type != LP_CHUNK_TABLE && type != LP_CHUNK_FACTS)
            break;
    }
    lp_chunk_reader_close(&reader);
    return status == LP_OK;
}

/* Damage is left for the reader of the whole file to tell of. */
static lp_status peek(lp_stream *stream, lp_recorded_machine *machine, lp_error *err)
{
    enum { FIRST_BYTES = 16 << 10, MOST_BYTES = 16 << 20 };
    lp_status status = lp_stream_fill(stream, sizeof(lp_preamble), err);
    if (status != LP_OK || !lp_is_mfir(stream->at, lp_stream_available(stream))) return status;
    machine->origin = lp_strdup(stream->name);
    for (size_t wanted = FIRST_BYTES; status == LP_OK && wanted <= MOST_BYTES; wanted *= 4) {
        status = lp_stream_fill(stream, wanted, err);
        if (read_properties(stream, machine) || lp_stream_available(stream) < wanted) break;
    }
    return status;
}

lp_status lp_input_peek(const lp_input *input, lp_recorded_machine *out, lp_error *err)
{
    *out = (lp_recorded_machine){0};
    lp_stream *stream = NULL;
    lp_status status = lp_input_open_stream(input, &stream, err);
    if (status == LP_OK) status = peek(stream, out, err);
    if (input->peeked)
        *input->peeked = stream;
    else
        lp_stream_close(stream);
    return status;
}

void lp_recorded_machine_release(lp_recorded_machine *machine)
{
    free(machine->origin);
    free(machine->name);
    free(machine->text);
    free(machine->edits);
    *machine = (lp_recorded_machine){0};
}

/* Each function below owns the stream that it is given. `format` is NULL for MFIR. */
static lp_status open_stream(const lp_input *input, lp_stream **stream,
                             const lp_trace_format **format, lp_error *err)
{
    lp_status status = lp_input_open_stream(input, stream, err);
    if (status != LP_OK) return status;
    status = lp_trace_format_choose(*stream, input->format, format, err);
    if (status != LP_OK) lp_stream_close(*stream);
    return status;
}

lp_status lp_input_read_stream(lp_stream *stream, const lp_input *input, const lp_region *region,
                               lp_source **out, lp_error *err)
{
    const lp_region whole = {0};
    const lp_trace_format *format = NULL;
    lp_source *source = NULL;
    uint64_t skipped = 0;
    lp_status status = lp_trace_format_choose(stream, input->format, &format, err);
    if (status != LP_OK) {
        lp_stream_close(stream);
        return status;
    }
    if (!region) region = &whole;
    status = format ? lp_importer_open(format, stream, NULL, &source, err)
                    : lp_mfir_source_open(stream, input->stacks != LP_STACKS_OFF, &source, err);
    /* Inference needs the calls that are made before the region too. */
    if (status == LP_OK && input->stacks == LP_STACKS_ANY && lp_can_infer_stacks(&source->facts))
        source = lp_infer_stacks(source);
    else if (status == LP_OK && !format && lp_unread_skip(region))
        status = lp_mfir_source_skip(source, lp_unread_skip(region), &skipped, err);
    if (status == LP_OK)
        *out = lp_region_source(source, stream->name, region, skipped);
    else
        lp_source_close(source);
    return status;
}

lp_status lp_input_open_flows(const lp_input *input, const lp_region *region, lp_source **out,
                              lp_error *err)
{
    lp_stream *stream = NULL;
    lp_status status = lp_input_open_stream(input, &stream, err);
    return status == LP_OK ? lp_input_read_stream(stream, input, region, out, err) : status;
}

static lp_status convert(lp_stream *stream, const lp_trace_format *format, FILE *to,
                         const char *name, lp_error *err)
{
    lp_mfir_writer *writer = lp_mfir_writer_new(to, name);
    lp_source *source = NULL;
    lp_mfir_set_property(writer, LP_PROPERTY_ORIGIN, stream->name);
    lp_status status = lp_importer_open(format, stream, writer, &source, err);
    if (status == LP_OK) status = lp_write_flows(writer, source, err);
    if (status == LP_OK) status = lp_mfir_writer_finish(writer, err);
    lp_source_close(source);
    lp_mfir_writer_free(writer);
    return status;
}

static lp_status copy(lp_stream *stream, FILE *to, const char *name, lp_error *err)
{
    lp_status status = lp_stream_copy(stream, to, name, err);
    lp_stream_close(stream);
    return status;
}

lp_status lp_input_convert(lp_stream *stream, const lp_trace_format *format, lp_mfir_file **out,
                           lp_error *err)
{
    if (!format && lp_stream_can_seek(stream)) return lp_mfir_open_stream(stream, out, err);
    int descriptor = -1;
    lp_status status = lp_temporary_file(&descriptor, err);
    FILE *temporary = status == LP_OK ? fdopen(descriptor, "wb") : NULL;
    if (!temporary) {
        if (status == LP_OK) status = lp_fail_errno(err, "cannot open a temporary file");
        if (descriptor >= 0) close(descriptor);
        lp_stream_close(stream);
        return status;
    }
    const char *const temporary_name = "a temporary file in $TMPDIR";
    char *name = lp_strdup(stream->name);
    const lp_input_watch *watch = stream->watch;
    status = format ? convert(stream, format, temporary, temporary_name, err)
                    : copy(stream, temporary, temporary_name, err);
    if (status == LP_OK) status = lp_mfir_open_descriptor(descriptor, name, out, err);
    if (status == LP_OK) lp_mfir_set_watch(*out, watch);
    fclose(temporary);
    free(name);
    return status;
}

lp_status lp_input_open_file(const lp_input *input, lp_mfir_file **out, lp_error *err)
{
    lp_stream *stream = NULL;
    const lp_trace_format *format = NULL;
    lp_status status = open_stream(input, &stream, &format, err);
    return status == LP_OK ? lp_input_convert(stream, format, out, err) : status;
}

static lp_status lacks_events(const char *name, const char *what, lp_error *err)
{
    return lp_fail(err, LP_UNSUPPORTED,
                   "%s has no events layer: %s holds flows, and no times. Simulate it with "
                   "`longpole record -o timed.mfir %s` (without --functional), and use timed.mfir",
                   name, what, name);
}

lp_status lp_input_open_timed(const lp_input *input, lp_mfir_file **out, lp_error *err)
{
    lp_stream *stream = NULL;
    const lp_trace_format *format = NULL;
    lp_mfir_file *file = NULL;
    lp_status status = open_stream(input, &stream, &format, err);
    if (status != LP_OK) return status;
    if (format && !format->timed) {
        lp_stream_close(stream);
        return lacks_events(input->path, format->title, err);
    }
    if ((status = lp_input_convert(stream, format, &file, err)) != LP_OK) return status;
    if (!lp_mfir_find_table(file, "events")) {
        lp_mfir_close(file);
        return lacks_events(input->path, "a functional recording", err);
    }
    *out = file;
    return LP_OK;
}
