#include "mfir/container/stream.h"
#include "base/alloc.h"
#include "mfir/container/decompress.h"
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads start small after a seek, and double while reading goes on in order. */
enum { LEAST_READ_BYTES = 4 << 10, MOST_READ_BYTES = 256 << 10 };

typedef struct {
    lp_stream stream;
    uint8_t *window;
    size_t capacity, read_bytes;
    uint64_t end_offset; /* Of stream.end. */
    bool drained;

    int descriptor;        /* -1 when the bytes are in `memory`. */
    const uint8_t *memory; /* Borrowed. */
    bool random_access;    /* Then `stored_size` is known. */
    uint64_t stored_offset, stored_size;

    lp_decompressor *decompressor;
    uint8_t *packed;
    lp_transfer transfer;
} byte_stream;

static lp_status read_stored(byte_stream *self, uint8_t *into, size_t most, size_t *got,
                             lp_error *err)
{
    ssize_t count;
    if (self->descriptor < 0) {
        count = (ssize_t)LP_MIN(most, self->stored_size - self->stored_offset);
        if (count) memcpy(into, self->memory + self->stored_offset, (size_t)count);
    } else {
        do
            count = self->random_access
                        ? pread(self->descriptor, into, most, (off_t)self->stored_offset)
                        : read(self->descriptor, into, most);
        while (count < 0 && errno == EINTR);
        if (count < 0) return lp_fail_errno(err, "%s: cannot read", self->stream.name);
    }
    self->stored_offset += (uint64_t)count;
    *got = (size_t)count;
    const uint64_t size = self->random_access ? self->stored_size : 0;
    return lp_watch_report(self->stream.watch,
                           (lp_work_done){LP_READING, "bytes", self->stored_offset, size}, err);
}

static lp_status read_compressed(byte_stream *self, uint8_t *into, size_t most, size_t *got,
                                 lp_error *err)
{
    lp_transfer *transfer = &self->transfer;
    transfer->out = into;
    transfer->out_end = into + LP_MIN(most, MOST_READ_BYTES);
    for (;;) {
        const char *problem = lp_decompress(self->decompressor, transfer);
        size_t unread = (size_t)(transfer->in_end - transfer->in);
        if (problem)
            return lp_fail(err, LP_BAD_INPUT,
                           "%s: offset %" PRIu64 ": the %s data is damaged: %s; get another copy",
                           self->stream.name, self->stored_offset - unread,
                           self->stream.compression, problem);
        *got = (size_t)(transfer->out - into);
        if (*got) return LP_OK;
        if (unread) continue;
        lp_status status = read_stored(self, self->packed, MOST_READ_BYTES, &unread, err);
        if (status != LP_OK) return status;
        transfer->in = self->packed;
        transfer->in_end = self->packed + unread;
        if (unread) continue;
        self->stream.cut_short = !lp_decompressor_at_boundary(self->decompressor);
        return LP_OK;
    }
}

static void make_room(byte_stream *self, size_t size)
{
    size_t held = lp_stream_available(&self->stream);
    memmove(self->window, self->stream.at, held);
    if (size > self->capacity) {
        self->capacity = size;
        self->window = lp_resize(self->window, size + 1, 1);
    }
    self->stream.at = self->window;
    self->stream.end = self->window + held;
}

lp_status lp_stream_fill(lp_stream *stream, size_t wanted, lp_error *err)
{
    byte_stream *self = (byte_stream *)stream;
    if (lp_stream_available(stream) >= wanted || self->drained) return LP_OK;
    size_t size = LP_MAX(wanted, lp_stream_available(stream) + self->read_bytes);
    self->read_bytes = LP_MIN(2 * self->read_bytes, MOST_READ_BYTES);
    make_room(self, size);
    while (lp_stream_available(stream) < wanted && !self->drained) {
        size_t got = 0, most = size - lp_stream_available(stream);
        lp_status status = self->decompressor ? read_compressed(self, stream->end, most, &got, err)
                                              : read_stored(self, stream->end, most, &got, err);
        if (status != LP_OK) return status;
        stream->end += got;
        self->end_offset += got;
        self->drained = got == 0;
    }
    return LP_OK;
}

/* Takes ownership of `self`. What was read to find the compression is given to its decoder. */
static lp_status start(byte_stream *self, const char *name, lp_stream **out, lp_error *err)
{
    lp_stream *stream = &self->stream;
    stream->name = lp_strdup(name);
    stream->at = stream->end = self->window = lp_alloc(1, 1);
    self->read_bytes = LEAST_READ_BYTES;
    lp_status status = lp_stream_fill(stream, LP_COMPRESSION_MAGIC_BYTES, err);
    if (status != LP_OK) {
        lp_stream_close(stream);
        return status;
    }
    size_t held = lp_stream_available(stream);
    self->decompressor = lp_decompressor_for(stream->at, held);
    if (self->decompressor) {
        stream->compression = lp_decompressor_name(self->decompressor);
        self->packed = memcpy(lp_alloc(MOST_READ_BYTES, 1), stream->at, held);
        self->transfer = (lp_transfer){.in = self->packed, .in_end = self->packed + held};
        stream->end = stream->at;
        self->end_offset = 0;
    }
    *out = stream;
    return LP_OK;
}

lp_status lp_stream_from_descriptor(int descriptor, const char *name, lp_stream **out,
                                    lp_error *err)
{
    struct stat file;
    int copy = fstat(descriptor, &file) == 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0) return lp_fail_errno(err, "%s: cannot read", name);
    byte_stream *self = LP_NEW(byte_stream);
    self->descriptor = copy;
    self->random_access = S_ISREG(file.st_mode);
    self->stored_size = (uint64_t)file.st_size;
    return start(self, name, out, err);
}

lp_status lp_stream_from_bytes(const void *bytes, size_t size, const char *name, lp_stream **out,
                               lp_error *err)
{
    byte_stream *self = LP_NEW(byte_stream);
    self->descriptor = -1;
    self->memory = bytes;
    self->random_access = true;
    self->stored_size = size;
    return start(self, name, out, err);
}

lp_status lp_stream_open(const char *path, lp_stream **out, lp_error *err)
{
    if (strcmp(path, "-") == 0)
        return lp_stream_from_descriptor(STDIN_FILENO, "standard input", out, err);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return lp_fail_errno(err, "%s: cannot open", path);
    lp_status status = lp_stream_from_descriptor(descriptor, path, out, err);
    close(descriptor);
    return status;
}

lp_status lp_stream_reopen(const lp_stream *stream, lp_stream **out, lp_error *err)
{
    const byte_stream *self = (const byte_stream *)stream;
    assert(lp_stream_can_seek(stream));
    if (self->descriptor < 0)
        return lp_stream_from_bytes(self->memory, self->stored_size, stream->name, out, err);
    return lp_stream_from_descriptor(self->descriptor, stream->name, out, err);
}

void lp_stream_close(lp_stream *stream)
{
    byte_stream *self = (byte_stream *)stream;
    if (!self) return;
    if (self->descriptor >= 0) close(self->descriptor);
    lp_decompressor_free(self->decompressor);
    free((void *)stream->name);
    free(stream->stated_stages);
    free(self->packed);
    free(self->window);
    free(self);
}

uint64_t lp_stream_offset(const lp_stream *stream)
{
    return ((const byte_stream *)stream)->end_offset - lp_stream_available(stream);
}

static void seek(byte_stream *self, uint64_t offset)
{
    self->end_offset = self->stored_offset = LP_MIN(offset, self->stored_size);
    self->stream.at = self->stream.end = self->window;
    self->read_bytes = LEAST_READ_BYTES;
    self->drained = false;
}

lp_status lp_stream_move_to(lp_stream *stream, uint64_t offset, lp_error *err)
{
    byte_stream *self = (byte_stream *)stream;
    if (lp_stream_can_seek(stream) &&
        (offset < lp_stream_offset(stream) || offset > self->end_offset)) {
        seek(self, offset);
        return LP_OK;
    }
    assert(offset >= lp_stream_offset(stream));
    while (offset > self->end_offset && !self->drained) {
        stream->at = stream->end;
        lp_status status = lp_stream_fill(stream, 1, err);
        if (status != LP_OK) return status;
    }
    stream->at = stream->end - (self->end_offset - LP_MIN(offset, self->end_offset));
    return LP_OK;
}

lp_status lp_stream_copy(lp_stream *stream, FILE *to, const char *name, lp_error *err)
{
    lp_status status;
    while ((status = lp_stream_fill(stream, 1, err)) == LP_OK && lp_stream_available(stream)) {
        if (fwrite(stream->at, lp_stream_available(stream), 1, to) != 1) break;
        stream->at = stream->end;
    }
    if (status == LP_OK && (ferror(to) || fflush(to) != 0))
        status = lp_fail_errno(err, "cannot write %s", name);
    return status;
}

bool lp_stream_can_seek(const lp_stream *stream)
{
    return ((const byte_stream *)stream)->random_access && !stream->compression;
}

uint64_t lp_stream_size(const lp_stream *stream)
{
    return ((const byte_stream *)stream)->stored_size;
}
