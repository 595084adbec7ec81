#include "mfir/container/decompress.h"
#include "base/alloc.h"
#include <bzlib.h>
#include <lzma.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MAX_WINDOW_LOG = 31 };

typedef struct {
    const char *name;
    bool (*recognize)(const uint8_t *start);
    bool (*begin)(lp_decompressor *self);
    const char *(*step)(lp_decompressor *self, lp_transfer *transfer, bool *ended);
    void (*end)(lp_decompressor *self);
} method;

struct lp_decompressor {
    const method *method;
    bool in_stream;
    union {
        z_stream gzip;
        lzma_stream xz;
        bz_stream bzip2;
        ZSTD_DCtx *zstd;
    };
};

static bool is_gzip(const uint8_t *start)
{
    return memcmp(start, "\x1f\x8b\x08", 3) == 0;
}

static bool begin_gzip(lp_decompressor *self)
{
    self->gzip = (z_stream){0};
    return inflateInit2(&self->gzip, GZIP_WINDOW_BITS) == Z_OK;
}

static const char *step_gzip(lp_decompressor *self, lp_transfer *transfer, bool *ended)
{
    z_stream *stream = &self->gzip;
    stream->next_in = (Bytef *)transfer->in;
    stream->avail_in = (uInt)(transfer->in_end - transfer->in);
    stream->next_out = transfer->out;
    stream->avail_out = (uInt)(transfer->out_end - transfer->out);
    int result = inflate(stream, Z_NO_FLUSH);
    transfer->in = stream->next_in;
    transfer->out = stream->next_out;
    *ended = result == Z_STREAM_END;
    if (*ended || result == Z_OK || result == Z_BUF_ERROR) return NULL;
    if (!stream->msg) return "it cannot be decoded";
    return strcmp(stream->msg, "incorrect data check") ? stream->msg : "its checksum is wrong";
}

static void end_gzip(lp_decompressor *self)
{
    inflateEnd(&self->gzip);
}

static bool is_xz(const uint8_t *start)
{
    return memcmp(start, "\3757zXZ", sizeof "\3757zXZ") == 0;
}

static bool begin_xz(lp_decompressor *self)
{
    self->xz = (lzma_stream)LZMA_STREAM_INIT;
    return lzma_stream_decoder(&self->xz, UINT64_C(1) << MAX_WINDOW_LOG, 0) == LZMA_OK;
}

static const char *step_xz(lp_decompressor *self, lp_transfer *transfer, bool *ended)
{
    lzma_stream *stream = &self->xz;
    stream->next_in = transfer->in;
    stream->avail_in = (size_t)(transfer->in_end - transfer->in);
    stream->next_out = transfer->out;
    stream->avail_out = (size_t)(transfer->out_end - transfer->out);
    lzma_ret result = lzma_code(stream, LZMA_RUN);
    transfer->in = stream->next_in;
    transfer->out = stream->next_out;
    *ended = result == LZMA_STREAM_END;
    if (*ended || result == LZMA_OK || result == LZMA_BUF_ERROR) return NULL;
    return result == LZMA_MEMLIMIT_ERROR ? "it needs more than 2 GiB of memory"
                                         : "it cannot be decoded, or its checksum is wrong";
}

static void end_xz(lp_decompressor *self)
{
    lzma_end(&self->xz);
}

/* "BZh", a level, and the mark of a block or of an empty stream. */
static bool is_bzip2(const uint8_t *start)
{
    return memcmp(start, "BZh", 3) == 0 &&
           (memcmp(start + 4, "1AY&SY", 6) == 0 || memcmp(start + 4, "\x17rE8P\x90", 6) == 0);
}

static bool begin_bzip2(lp_decompressor *self)
{
    self->bzip2 = (bz_stream){0};
    return BZ2_bzDecompressInit(&self->bzip2, 0, 0) == BZ_OK;
}

static const char *step_bzip2(lp_decompressor *self, lp_transfer *transfer, bool *ended)
{
    bz_stream *stream = &self->bzip2;
    stream->next_in = (char *)transfer->in;
    stream->avail_in = (unsigned)(transfer->in_end - transfer->in);
    stream->next_out = (char *)transfer->out;
    stream->avail_out = (unsigned)(transfer->out_end - transfer->out);
    int result = BZ2_bzDecompress(stream);
    transfer->in = (const uint8_t *)stream->next_in;
    transfer->out = (uint8_t *)stream->next_out;
    *ended = result == BZ_STREAM_END;
    return *ended || result == BZ_OK ? NULL : "it cannot be decoded, or its checksum is wrong";
}

static void end_bzip2(lp_decompressor *self)
{
    BZ2_bzDecompressEnd(&self->bzip2);
}

/* pzstd starts with a frame to be skipped, four bytes long. */
static bool is_zstd(const uint8_t *start)
{
    return memcmp(start, "\x28\xb5\x2f\xfd", 4) == 0 || memcmp(start, "P*M\x18\4\0\0", 8) == 0;
}

static bool begin_zstd(lp_decompressor *self)
{
    self->zstd = ZSTD_createDCtx();
    if (self->zstd) ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    return self->zstd;
}

static const char *step_zstd(lp_decompressor *self, lp_transfer *transfer, bool *ended)
{
    ZSTD_inBuffer in = {transfer->in, (size_t)(transfer->in_end - transfer->in), 0};
    ZSTD_outBuffer out = {transfer->out, (size_t)(transfer->out_end - transfer->out), 0};
    size_t result = ZSTD_decompressStream(self->zstd, &out, &in);
    transfer->in += in.pos;
    transfer->out += out.pos;
    *ended = result == 0;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static void end_zstd(lp_decompressor *self)
{
    ZSTD_freeDCtx(self->zstd);
}

static const method methods[] = {
    {"gzip", is_gzip, begin_gzip, step_gzip, end_gzip},
    {"xz", is_xz, begin_xz, step_xz, end_xz},
    {"bzip2", is_bzip2, begin_bzip2, step_bzip2, end_bzip2},
    {"zstd", is_zstd, begin_zstd, step_zstd, end_zstd},
};

lp_decompressor *lp_decompressor_for(const uint8_t *start, size_t size)
{
    if (size < LP_COMPRESSION_MAGIC_BYTES) return NULL;
    for (size_t i = 0; i < LP_COUNT_OF(methods); i++) {
        if (!methods[i].recognize(start)) continue;
        lp_decompressor *self = LP_NEW(lp_decompressor);
        self->method = &methods[i];
        return self;
    }
    return NULL;
}

void lp_decompressor_free(lp_decompressor *decompressor)
{
    if (decompressor && decompressor->in_stream) decompressor->method->end(decompressor);
    free(decompressor);
}

const char *lp_decompressor_name(const lp_decompressor *decompressor)
{
    return decompressor->method->name;
}

const char *lp_decompress(lp_decompressor *decompressor, lp_transfer *transfer)
{
    if (!decompressor->in_stream) {
        /* Zeros may pad a stream, as on a tape. */
        while (transfer->in < transfer->in_end && *transfer->in == 0) transfer->in++;
        if (transfer->in == transfer->in_end) return NULL;
        if (!decompressor->method->begin(decompressor)) lp_out_of_memory(sizeof *decompressor);
        decompressor->in_stream = true;
    }
    bool ended = false;
    const char *problem = decompressor->method->step(decompressor, transfer, &ended);
    if (ended) {
        decompressor->method->end(decompressor);
        decompressor->in_stream = false;
    }
    return problem;
}

bool lp_decompressor_at_boundary(const lp_decompressor *decompressor)
{
    return !decompressor->in_stream;
}
