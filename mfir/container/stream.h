/* mfir/container/stream.h: the bytes of a file, a pipe or a buffer, decompressed if need be, seen
 * through a window. Offsets count decompressed bytes. */
#ifndef LP_MFIR_CONTAINER_STREAM_H
#define LP_MFIR_CONTAINER_STREAM_H
#include "mfir/container/watch.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A reader consumes bytes by moving `at`, and may change those in the window. One more byte, at
 * `end`, is always there to be written. */
typedef struct {
    uint8_t *at, *end;
    const char *name;        /* For messages. */
    const char *compression; /* NULL for none. */
    bool cut_short;          /* The compressed data stopped before its own end. */
    char *stated_stages; /* What the user says that a trace's stages mean, or NULL. It is owned. */
    const lp_input_watch *watch; /* Told of each read, in stored bytes; or NULL. */
} lp_stream;

/* "-" is standard input. */
lp_status lp_stream_open(const char *path, lp_stream **out, lp_error *err);
/* Duplicates the descriptor. A regular file is read from its start, and its position stays. */
lp_status lp_stream_from_descriptor(int descriptor, const char *name, lp_stream **out,
                                    lp_error *err);
/* `bytes` must outlive the stream. */
lp_status lp_stream_from_bytes(const void *bytes, size_t size, const char *name, lp_stream **out,
                               lp_error *err);
/* Another stream over the same bytes, from their start. Only for one that can seek. */
lp_status lp_stream_reopen(const lp_stream *stream, lp_stream **out, lp_error *err);
void lp_stream_close(lp_stream *stream); /* Accepts NULL. */

static inline size_t lp_stream_available(const lp_stream *stream)
{
    return (size_t)(stream->end - stream->at);
}

/* Widens the window to at least `wanted` bytes, or to all that are left. It may move. */
lp_status lp_stream_fill(lp_stream *stream, size_t wanted, lp_error *err);
uint64_t lp_stream_offset(const lp_stream *stream); /* Of `at`. */
/* Goes back only in a stream that can seek. Stops at the end. */
lp_status lp_stream_move_to(lp_stream *stream, uint64_t offset, lp_error *err);

/* Writes all that is left. `name` is that of `to`, for messages. */
lp_status lp_stream_copy(lp_stream *stream, FILE *to, const char *name, lp_error *err);

bool lp_stream_can_seek(const lp_stream *stream);
uint64_t lp_stream_size(const lp_stream *stream); /* Only of one that can seek. */
#endif
