#include "mfir/compiler/raw_trace.h"
#include "mfir/container/unpack.h"
#include "mfir/schema/domain.h"
#include "mfir/schema/record.h"
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>
#include <zstd.h>

enum { MAX_FRAME_BYTES = 2 * LP_INI_MAX_BYTES };

typedef struct {
    lp_stream *stream;
    const mtrace_sink *sink;
    lp_raw_summary *summary;
    lp_raw_frame frame;
    const uint8_t *bytes; /* Of the frame. */
    ZSTD_DCtx *decompressor;
    uint64_t words[LP_RAW_BLOCK_WORDS];
} reader;

/* Moves past the next `size` bytes, which last until the next call. NULL when there are fewer. */
static lp_status take(lp_stream *stream, size_t size, const uint8_t **bytes, lp_error *err)
{
    lp_status status = lp_stream_fill(stream, size, err);
    *bytes = status == LP_OK && lp_stream_available(stream) >= size ? stream->at : NULL;
    if (*bytes) stream->at += size;
    return status;
}

static lp_status read_frame(reader *from, lp_error *err)
{
    lp_raw_frame *frame = &from->frame;
    lp_status status = take(from->stream, sizeof *frame, &from->bytes, err);
    if (from->bytes) {
        memcpy(frame, from->bytes, sizeof *frame);
        if (frame->size_bytes > MAX_FRAME_BYTES ||
            frame->head_checksum != lp_raw_head_checksum(frame))
            return lp_fail(err, LP_BAD_INPUT, "a frame's head is damaged");
        status = take(from->stream, frame->size_bytes, &from->bytes, err);
    }
    from->summary->cut_short = !from->bytes;
    if (from->bytes && XXH3_64bits(from->bytes, frame->size_bytes) != frame->checksum)
        return lp_fail(err, LP_BAD_INPUT, "a frame fails its checksum; the file is damaged");
    return status;
}

static char *text_of(const msgpack_object *object)
{
    if (object->type != MSGPACK_OBJECT_STR) return lp_strdup("");
    return lp_format("%.*s", (int)object->via.str.size, object->via.str.ptr);
}

static lp_status begin_with(reader *from, const msgpack_object *header, lp_error *err)
{
    const msgpack_object *fields = header->via.array.ptr;
    if (header->type != MSGPACK_OBJECT_ARRAY || header->via.array.size < 3 ||
        fields[0].type != MSGPACK_OBJECT_POSITIVE_INTEGER || fields[2].type != MSGPACK_OBJECT_MAP)
        return lp_fail(err, LP_BAD_INPUT, "the header is damaged");
    if (fields[0].via.u64 < 1 || fields[0].via.u64 > LP_RAW_VERSION)
        return lp_fail(err, LP_UNSUPPORTED,
                       "the trace has version %" PRIu64 "; this build reads 1 to %d",
                       fields[0].via.u64, LP_RAW_VERSION);
    size_t count = fields[2].via.map.size;
    mtrace_setting *settings = LP_NEW_ARRAY(mtrace_setting, count);
    for (size_t i = 0; i < count; i++)
        settings[i] = (mtrace_setting){text_of(&fields[2].via.map.ptr[i].key),
                                       fields[2].via.map.ptr[i].val.via.u64};
    char *domain = text_of(&fields[1]);
    lp_status status =
        from->sink->begin(from->sink->context, &(mtrace_header){domain, settings, count}, err);
    for (size_t i = 0; i < count; i++) free((char *)settings[i].key);
    free(settings);
    free(domain);
    return status;
}

static lp_status take_header(reader *from, lp_error *err)
{
    msgpack_unpacked header;
    msgpack_unpacked_init(&header);
    lp_status status = lp_unpack(from->bytes, from->frame.size_bytes, &header)
                           ? begin_with(from, &header.data, err)
                           : lp_fail(err, LP_BAD_INPUT, "the header is damaged");
    msgpack_unpacked_destroy(&header);
    return status;
}

static lp_status take_records(reader *from, lp_error *err)
{
    size_t size = ZSTD_decompressDCtx(from->decompressor, from->words, sizeof from->words,
                                      from->bytes, from->frame.size_bytes);
    if (ZSTD_isError(size) || size % sizeof(uint64_t))
        return lp_fail(err, LP_BAD_INPUT, "a frame of records is damaged");
    return from->sink->records(from->sink->context, from->words, size / sizeof(uint64_t), err);
}

static lp_status read_frames(reader *from, lp_error *err)
{
    lp_raw_summary *summary = from->summary;
    for (bool first = true;; first = false) {
        lp_status status = read_frame(from, err);
        if (status != LP_OK) return status;
        if (summary->cut_short)
            return first ? lp_fail(err, LP_BAD_INPUT, "the trace ends within its header") : LP_OK;
        lp_raw_frame frame = from->frame;
        if (!first && frame.kind == LP_FRAME_END && frame.size_bytes == sizeof(uint64_t)) {
            memcpy(&summary->dropped_events, from->bytes, frame.size_bytes);
            summary->bytes += sizeof frame + frame.size_bytes;
            status = take(from->stream, 1, &from->bytes, err);
            return from->bytes ? lp_fail(err, LP_BAD_INPUT, "bytes follow the end of the trace")
                               : status;
        }
        if (frame.kind != (first ? LP_FRAME_HEADER : LP_FRAME_RECORDS))
            return lp_fail(err, LP_BAD_INPUT, "a frame's kind is damaged");
        if ((status = (first ? take_header : take_records)(from, err)) != LP_OK) return status;
        summary->bytes += sizeof frame + frame.size_bytes;
    }
}

lp_status lp_raw_trace_read(lp_stream *stream, const mtrace_sink *sink, lp_raw_summary *summary,
                            lp_error *err)
{
    const uint8_t *magic;
    const char *name = stream->name;
    lp_status status = take(stream, LP_RAW_MAGIC_BYTES, &magic, err);
    if (status != LP_OK) return status;
    if (!magic || memcmp(magic, LP_RAW_MAGIC, LP_RAW_MAGIC_BYTES) != 0)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s is %s; give a file that Microtracer wrote. Other traces need no "
                       "compiling: `longpole record` converts them",
                       name, magic || lp_stream_available(stream) ? "not a raw trace" : "empty");
    *summary = (lp_raw_summary){.bytes = LP_RAW_MAGIC_BYTES};
    reader *from = LP_NEW(reader);
    from->stream = stream;
    from->sink = sink;
    from->summary = summary;
    if (!(from->decompressor = ZSTD_createDCtx())) lp_out_of_memory(0);
    status = read_frames(from, err);
    if (status == LP_BAD_INPUT || status == LP_UNSUPPORTED)
        lp_fail_at(err, status, "%s: offset %" PRIu64, name, summary->bytes);
    if (status == LP_OK) status = sink->end(sink->context, summary->dropped_events, err);
    ZSTD_freeDCtx(from->decompressor);
    free(from);
    return status;
}
