#include "mfir/input.h"
#include "base/file.h"
#include "mfir/container/chunk.h"
#include "mfir/flow_writer.h"
#include "mfir/flows/source.h"
#include "mfir/import/formats.h"
#include "mfir/region.h"
#include <unistd.h>

const char *lp_input_format_name(size_t index)
{
    if (index == 0) return "mfir";
    const lp_trace_format *format = lp_trace_format_at(index - 1);
    return format ? format->name : NULL;
}

/* Each function below owns the stream that it is given. `format` is NULL for MFIR. */
static lp_status open_stream(const lp_input *input, lp_stream **stream,
                             const lp_trace_format **format, lp_error *err)
{
    lp_status status = lp_stream_open(input->path, stream, err);
    if (status != LP_OK) return status;
    status = lp_trace_format_choose(*stream, input->format, format, err);
    if (status != LP_OK) lp_stream_close(*stream);
    return status;
}

lp_status lp_input_read_stream(lp_stream *stream, const char *format_name, const lp_region *region,
                               lp_source **out, lp_error *err)
{
    const lp_region whole = {0};
    const lp_trace_format *format = NULL;
    lp_source *source = NULL;
    uint64_t skipped = 0;
    lp_status status = lp_trace_format_choose(stream, format_name, &format, err);
    if (status != LP_OK) {
        lp_stream_close(stream);
        return status;
    }
    if (!region) region = &whole;
    status = format ? lp_importer_open(format, stream, NULL, &source, err)
                    : lp_mfir_source_open(stream, &source, err);
    if (status == LP_OK && !format && region->skip)
        status = lp_mfir_source_skip(source, region->skip, &skipped, err);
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
    lp_status status = lp_stream_open(input->path, &stream, err);
    return status == LP_OK ? lp_input_read_stream(stream, input->format, region, out, err) : status;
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
    status = format ? convert(stream, format, temporary, temporary_name, err)
                    : copy(stream, temporary, temporary_name, err);
    if (status == LP_OK) status = lp_mfir_open_descriptor(descriptor, name, out, err);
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
