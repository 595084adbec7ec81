#include "tests/fuzz/layouts.h"
#include "mfir/container/chunk_writer.h"
#include "mfir/schema/record.h"
#include <string.h>
#include <xxhash.h>
#include <zstd.h>

#define CHUNK_MARK "<CHUNK>"

lp_fuzz_bytes lp_fuzz_cut(lp_fuzz_bytes *rest, const char *mark)
{
    if (!rest->at) return (lp_fuzz_bytes){"", 0};
    const char *end = memmem(rest->at, rest->size, mark, strlen(mark));
    lp_fuzz_bytes piece = {rest->at, end ? (size_t)(end - rest->at) : rest->size};
    *rest = end ? (lp_fuzz_bytes){end + strlen(mark), rest->size - piece.size - strlen(mark)}
                : (lp_fuzz_bytes){NULL, 0};
    return piece;
}

FILE *lp_fuzz_create(const char *name)
{
    remove(name); /* Some file systems flush a file that is truncated and written again. */
    FILE *file = fopen(name, "we");
    if (!file) abort();
    return file;
}

void lp_fuzz_write(const char *name, lp_fuzz_bytes bytes)
{
    FILE *file = lp_fuzz_create(name);
    fwrite(bytes.at, 1, bytes.size, file);
    fclose(file);
}

void lp_lay_out_plain(lp_fuzz_bytes input)
{
    lp_fuzz_write(LP_FUZZ_INPUT, input);
}

static void write_chunk(lp_chunk_writer *writer, lp_fuzz_bytes chunk)
{
    lp_chunk_head head = {0};
    lp_fuzz_bytes given = lp_fuzz_cut(&chunk, LP_FUZZ_PIECE), sections[LP_MAX_SECTIONS];
    memcpy(&head, given.at, LP_MIN(given.size, sizeof head));
    for (head.section_count = 0; chunk.at && head.section_count < LP_MAX_SECTIONS;)
        sections[head.section_count++] = lp_fuzz_cut(&chunk, LP_FUZZ_PIECE);
    lp_draft *draft = lp_chunk_begin(writer, head.type, head.section_count);
    draft->head = head;
    for (size_t i = 0; i < head.section_count; i++)
        lp_bytes_add(&draft->sections[i], sections[i].at, sections[i].size);
    lp_chunk_submit(writer);
}

void lp_lay_out_mfir(lp_fuzz_bytes input)
{
    FILE *file = lp_fuzz_create(LP_FUZZ_INPUT);
    lp_chunk_writer *writer = lp_chunk_writer_new(file, LP_FUZZ_INPUT);
    while (input.at) write_chunk(writer, lp_fuzz_cut(&input, CHUNK_MARK));
    lp_error err;
    if (lp_chunk_writer_finish(writer, &err) != LP_OK) abort();
    lp_chunk_writer_free(writer);
    fclose(file);
}

static void write_frame(FILE *file, lp_raw_frame_kind kind, const void *bytes, size_t size)
{
    lp_raw_frame frame = {kind, (uint32_t)size, XXH3_64bits(bytes, size), 0};
    frame.head_checksum = lp_raw_head_checksum(&frame);
    fwrite(&frame, sizeof frame, 1, file);
    fwrite(bytes, 1, size, file);
}

void lp_lay_out_raw_trace(lp_fuzz_bytes input)
{
    FILE *file = lp_fuzz_create(LP_FUZZ_INPUT);
    fputs(LP_RAW_MAGIC, file);
    const size_t room = ZSTD_compressBound(input.size);
    char *packed = lp_alloc(room, 1);
    lp_fuzz_bytes header = lp_fuzz_cut(&input, LP_FUZZ_PIECE);
    write_frame(file, LP_FRAME_HEADER, header.at, header.size);
    while (input.at) {
        lp_fuzz_bytes records = lp_fuzz_cut(&input, LP_FUZZ_PIECE);
        write_frame(file, LP_FRAME_RECORDS, packed,
                    ZSTD_compress(packed, room, records.at, records.size & -sizeof(uint64_t), 1));
    }
    write_frame(file, LP_FRAME_END, &(uint64_t){0}, sizeof(uint64_t));
    free(packed);
    fclose(file);
}

void lp_lay_out_sample(lp_fuzz_bytes input)
{
    lp_fuzz_write("sample.json", lp_fuzz_cut(&input, LP_FUZZ_PIECE));
    lp_fuzz_write("sample.simpoints", lp_fuzz_cut(&input, LP_FUZZ_PIECE));
    lp_fuzz_write("sample.weights", lp_fuzz_cut(&input, LP_FUZZ_PIECE));
}
