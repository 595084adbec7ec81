/* mfir/container/bytes.h: byte buffers, and the little-endian and variable-length numbers that
 * MFIR stores in them. */
#ifndef LP_MFIR_CONTAINER_BYTES_H
#define LP_MFIR_CONTAINER_BYTES_H
#include "base/alloc.h"
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

enum { LP_MAX_VARINT_BYTES = 10 };

/* Empty when zeroed. Release with free(bytes.data). */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} lp_bytes;

/* Makes room for `more` bytes, and returns where they go. The caller adds to `size`. */
static inline uint8_t *lp_bytes_room(lp_bytes *bytes, size_t more)
{
    if (bytes->capacity - bytes->size <= more) {
        bytes->capacity = LP_MAX(bytes->size + more + 1, 2 * bytes->capacity);
        bytes->data = lp_resize(bytes->data, bytes->capacity, 1);
    }
    return bytes->data + bytes->size;
}

static inline void lp_bytes_add(lp_bytes *bytes, const void *data, size_t size)
{
    if (size) memcpy(lp_bytes_room(bytes, size), data, size);
    bytes->size += size;
}

static inline void lp_bytes_add_byte(lp_bytes *bytes, uint8_t byte)
{
    *lp_bytes_room(bytes, 1) = byte;
    bytes->size++;
}

/* Seven bits to a byte, lowest first; the top bit says that more follow. Returns the end. */
static inline uint8_t *lp_put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

static inline void lp_bytes_add_varint(lp_bytes *bytes, uint64_t value)
{
    uint8_t *end = lp_put_varint(lp_bytes_room(bytes, LP_MAX_VARINT_BYTES), value);
    bytes->size = (size_t)(end - bytes->data);
}

/* With its NUL. */
static inline void lp_bytes_add_string(lp_bytes *bytes, const char *text)
{
    lp_bytes_add(bytes, text, strlen(text) + 1);
}

/* Maps the differences 0, -1, 1, -2 ... to 0, 1, 2, 3 ... */
static inline uint64_t lp_zigzag(uint64_t difference)
{
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t lp_unzigzag(uint64_t code)
{
    return (code >> 1) ^ (0 - (code & 1));
}

static inline uint64_t lp_load_u64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* Reading past the end gives zeros and sets `failed`, so one check can follow many reads. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} lp_byte_reader;

static inline lp_byte_reader lp_read_bytes(const lp_bytes *bytes)
{
    return (lp_byte_reader){bytes->data, bytes->size ? bytes->data + bytes->size : bytes->data, 0};
}

static inline bool lp_reader_finished(const lp_byte_reader *reader)
{
    return !reader->failed && reader->at == reader->end;
}

static inline uint8_t lp_take_byte(lp_byte_reader *reader)
{
    if (reader->at != reader->end) return *reader->at++;
    reader->failed = true;
    return 0;
}

static inline uint64_t lp_take_varint(lp_byte_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = lp_take_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    reader->failed = true;
    return 0;
}

/* A number above `most` is a failure too. */
static inline uint64_t lp_take_at_most(lp_byte_reader *reader, uint64_t most)
{
    uint64_t value = lp_take_varint(reader);
    if (value <= most) return value;
    reader->failed = true;
    return 0;
}

/* A little-endian number of 1 to 8 bytes. */
static inline uint64_t lp_take_fixed(lp_byte_reader *reader, unsigned size)
{
    uint64_t value = 0;
    if (reader->end - reader->at >= 8) {
        value = lp_load_u64(reader->at) & (UINT64_MAX >> (64 - 8 * size));
        reader->at += size;
        return value;
    }
    for (unsigned i = 0; i < size; i++) value |= (uint64_t)lp_take_byte(reader) << 8 * i;
    return value;
}

static inline const char *lp_take_string(lp_byte_reader *reader)
{
    const uint8_t *start = reader->at;
    const uint8_t *nul = start == reader->end ? NULL : memchr(start, 0, reader->end - start);
    reader->failed |= !nul;
    if (!nul) return "";
    reader->at = nul + 1;
    return (const char *)start;
}
#endif
