#include "mfir/container/chunk.h"
#include <inttypes.h>
#include <xxhash.h>
#include <zstd.h>

#define RECOVERY_ADVICE "`longpole check --recover OUT.mfir` keeps what comes before"

_Static_assert(offsetof(lp_chunk, sections) == 32 && sizeof(lp_section_entry) == 16, "padding");

uint64_t lp_chunk_checksum(const lp_chunk *chunk)
{
    uint64_t head =
        XXH3_64bits_withSeed(&chunk->head, offsetof(lp_chunk_head, checksum), chunk->offset);
    return XXH3_64bits_withSeed(chunk->sections,
                                chunk->head.section_count * sizeof(lp_section_entry), head);
}

static lp_status damaged_at(const lp_stream *stream, uint64_t offset, const char *problem,
                            lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT, "%s: corrupt at offset %" PRIu64 ": %s; " RECOVERY_ADVICE,
                   stream->name, offset, problem);
}

lp_status lp_chunk_damaged(const lp_chunk_reader *reader, const char *problem, lp_error *err)
{
    return damaged_at(reader->stream, reader->chunk.offset, problem, err);
}

/* Brings `size` bytes from `offset` into the window. */
static lp_status require(lp_stream *stream, uint64_t offset, size_t size, lp_error *err)
{
    lp_status status = lp_stream_move_to(stream, offset, err);
    if (status == LP_OK) status = lp_stream_fill(stream, size, err);
    if (status != LP_OK) return status;
    if (lp_stream_offset(stream) == offset && lp_stream_available(stream) >= size) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "%s: truncated at offset %" PRIu64
                   ": the recording was interrupted, or the copy is incomplete; " RECOVERY_ADVICE,
                   stream->name, lp_stream_offset(stream) + lp_stream_available(stream));
}

static lp_status copy_from(lp_stream *stream, uint64_t offset, void *into, size_t size,
                           lp_error *err)
{
    lp_status status = require(stream, offset, size, err);
    if (status == LP_OK) memcpy(into, stream->at, size);
    return status;
}

bool lp_is_mfir(const uint8_t *start, size_t size)
{
    return size && memcmp(start, LP_MFIR_MAGIC, LP_MIN(size, strlen(LP_MFIR_MAGIC))) == 0;
}

lp_status lp_chunk_reader_start(lp_chunk_reader *reader, lp_error *err)
{
    lp_stream *stream = reader->stream;
    lp_preamble preamble;
    lp_status status = lp_stream_fill(stream, sizeof preamble, err);
    if (status != LP_OK) return status;
    if (!lp_is_mfir(stream->at, lp_stream_available(stream)))
        return lp_fail(err, LP_BAD_INPUT, "%s: offset 0: this is not an MFIR file", stream->name);
    if ((status = copy_from(stream, 0, &preamble, sizeof preamble, err)) != LP_OK) return status;
    if (!preamble.version || preamble.version > LP_MFIR_VERSION)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: offset %zu: the file is MFIR version %" PRIu64
                       ", and this Longpole reads up to version %d; use a newer one",
                       stream->name, offsetof(lp_preamble, version), preamble.version,
                       LP_MFIR_VERSION);
    reader->chunk.end_offset = sizeof preamble;
    return LP_OK;
}

void lp_chunk_reader_close(lp_chunk_reader *reader)
{
    ZSTD_freeDCtx(reader->zstd);
    lp_stream_close(reader->stream);
}

static uint64_t section_offset(const lp_chunk *chunk, size_t section)
{
    uint64_t offset =
        chunk->offset + sizeof chunk->head + chunk->head.section_count * sizeof(lp_section_entry);
    for (size_t i = 0; i < section; i++) offset += chunk->sections[i].stored_bytes;
    return offset;
}

lp_status lp_chunk_read_at(lp_chunk_reader *reader, uint64_t offset, lp_error *err)
{
    lp_chunk *chunk = &reader->chunk;
    lp_chunk_head *head = &chunk->head;
    chunk->offset = offset;
    lp_status status = copy_from(reader->stream, offset, head, sizeof *head, err);
    if (status != LP_OK) return status;
    if (memcmp(head->magic, LP_CHUNK_MAGIC, sizeof head->magic) != 0 ||
        head->section_count > LP_MAX_SECTIONS)
        return lp_chunk_damaged(reader, "no chunk starts here", err);
    status = copy_from(reader->stream, offset + sizeof *head, chunk->sections,
                       head->section_count * sizeof(lp_section_entry), err);
    if (status != LP_OK) return status;
    if (head->checksum != lp_chunk_checksum(chunk))
        return lp_chunk_damaged(reader, "the head of a chunk fails its checksum", err);
    chunk->end_offset = section_offset(chunk, head->section_count);
    return LP_OK;
}

lp_status lp_chunk_read_next(lp_chunk_reader *reader, lp_error *err)
{
    return lp_chunk_read_at(reader, reader->chunk.end_offset, err);
}

lp_status lp_chunk_read_section(lp_chunk_reader *reader, size_t section, lp_bytes *into,
                                lp_error *err)
{
    lp_stream *stream = reader->stream;
    if (section >= reader->chunk.head.section_count)
        return lp_chunk_damaged(reader, "a chunk lacks a section", err);
    const lp_section_entry *entry = &reader->chunk.sections[section];
    if (entry->bytes > LP_MAX_SECTION_BYTES || entry->stored_bytes > entry->bytes)
        return lp_chunk_damaged(reader, "a section is larger than 256 MiB", err);
    uint64_t offset = section_offset(&reader->chunk, section);
    lp_status status = require(stream, offset, entry->stored_bytes, err);
    if (status != LP_OK) return status;
    if (XXH3_64bits(stream->at, entry->stored_bytes) != entry->checksum)
        return damaged_at(stream, offset, "the section that starts here fails its checksum", err);

    into->size = 0;
    uint8_t *room = lp_bytes_room(into, entry->bytes);
    if (entry->stored_bytes == entry->bytes) {
        memcpy(room, stream->at, entry->bytes);
    } else {
        if (!reader->zstd && !(reader->zstd = ZSTD_createDCtx())) lp_out_of_memory(entry->bytes);
        if (ZSTD_decompressDCtx(reader->zstd, room, entry->bytes, stream->at,
                                entry->stored_bytes) != entry->bytes)
            return damaged_at(stream, offset, "a section cannot be decompressed", err);
    }
    into->size = entry->bytes;
    return LP_OK;
}

lp_status lp_chunk_read_end(lp_chunk_reader *reader, lp_error *err)
{
    lp_stream *stream = reader->stream;
    const uint64_t offset = reader->chunk.end_offset;
    lp_trailer trailer;
    lp_status status = copy_from(stream, offset, &trailer, sizeof trailer, err);
    if (status == LP_OK) status = lp_stream_fill(stream, sizeof trailer + 1, err);
    if (status != LP_OK) return status;
    if (trailer.index_offset != reader->chunk.offset ||
        memcmp(trailer.magic, LP_MFIR_END_MAGIC, sizeof trailer.magic) != 0)
        return damaged_at(stream, offset, "the trailer is wrong", err);
    if (lp_stream_available(stream) > sizeof trailer)
        return damaged_at(stream, offset + sizeof trailer, "other bytes follow the end", err);
    return LP_OK;
}
