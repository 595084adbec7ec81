#include "tracer/raw_file.h"
#include "base/alloc.h"
#include "base/output.h"
#include <msgpack.h>
#include <string.h>
#include <xxhash.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1 };

struct lp_raw_file {
    lp_output *output;
    ZSTD_CCtx *compressor;
    char packed[ZSTD_COMPRESSBOUND(LP_RAW_BLOCK_WORDS * sizeof(uint64_t))];
};

static lp_status write_frame(lp_raw_file *file, lp_raw_frame_kind kind, const void *bytes,
                             size_t size, lp_error *err)
{
    lp_raw_frame frame = {kind, (uint32_t)size, XXH3_64bits(bytes, size), 0};
    frame.head_checksum = lp_raw_head_checksum(&frame);
    FILE *stream = lp_output_file(file->output);
    fwrite(&frame, sizeof frame, 1, stream);
    fwrite(bytes, 1, size, stream);
    fflush(stream); /* So that a kill loses no finished frame. */
    return lp_output_check(file->output, err);
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str(packer, strlen(text));
    msgpack_pack_str_body(packer, text, strlen(text));
}

static lp_status write_header(void *context, const mtrace_header *header, lp_error *err)
{
    lp_raw_file *file = context;
    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    msgpack_pack_array(&packer, 3);
    msgpack_pack_int(&packer, LP_RAW_VERSION);
    pack_text(&packer, header->domain_text);
    msgpack_pack_map(&packer, header->setting_count);
    for (size_t i = 0; i < header->setting_count; i++) {
        pack_text(&packer, header->settings[i].key);
        msgpack_pack_uint64(&packer, header->settings[i].value);
    }
    fwrite(LP_RAW_MAGIC, 1, LP_RAW_MAGIC_BYTES, lp_output_file(file->output));
    lp_status status = write_frame(file, LP_FRAME_HEADER, buffer.data, buffer.size, err);
    msgpack_sbuffer_destroy(&buffer);
    return status;
}

static lp_status write_records(void *context, const uint64_t *words, size_t count, lp_error *err)
{
    lp_raw_file *file = context;
    size_t size = ZSTD_compressCCtx(file->compressor, file->packed, sizeof file->packed, words,
                                    count * sizeof *words, COMPRESSION_LEVEL);
    if (ZSTD_isError(size))
        return lp_fail(err, LP_SYSTEM, "%s: cannot compress: %s", lp_output_name(file->output),
                       ZSTD_getErrorName(size));
    return write_frame(file, LP_FRAME_RECORDS, file->packed, size, err);
}

static lp_status write_end(void *context, uint64_t dropped_events, lp_error *err)
{
    lp_raw_file *file = context;
    lp_status status = write_frame(file, LP_FRAME_END, &dropped_events, sizeof dropped_events, err);
    if (status != LP_OK) return status;
    lp_output *output = file->output;
    file->output = NULL;
    return lp_output_commit(output, err);
}

lp_status lp_raw_file_open(const char *path, lp_raw_file **out, lp_error *err)
{
    lp_output *output;
    lp_status status = lp_output_open(path, LP_OUTPUT_PARTIAL, &output, err);
    if (status != LP_OK) return status;
    lp_raw_file *file = LP_NEW(lp_raw_file);
    file->output = output;
    if (!(file->compressor = ZSTD_createCCtx())) lp_out_of_memory(0);
    *out = file;
    return LP_OK;
}

mtrace_sink lp_raw_file_sink(lp_raw_file *file)
{
    return (mtrace_sink){write_header, write_records, write_end, file};
}

const char *lp_raw_file_partial_path(const lp_raw_file *file)
{
    return file && file->output ? lp_output_partial_path(file->output) : NULL;
}

void lp_raw_file_free(lp_raw_file *file, bool keep_partial)
{
    if (!file) return;
    (keep_partial ? lp_output_keep : lp_output_discard)(file->output);
    ZSTD_freeCCtx(file->compressor);
    free(file);
}
