/* mfir/container/chunk.h: the framing of an MFIR file (docs/formats.md), and reading it.
 * A file is a preamble, chunks, and a trailer. A chunk is a head and some sections, each of them
 * compressed and checksummed by itself. */
#ifndef LP_MFIR_CONTAINER_CHUNK_H
#define LP_MFIR_CONTAINER_CHUNK_H
#include "mfir/container/bytes.h"
#include "mfir/container/stream.h"
#include "mfir/table.h"

#define LP_MFIR_MAGIC "\x89MFIR\r\n\x1a"
#define LP_MFIR_END_MAGIC "MFIR end"
#define LP_CHUNK_MAGIC "CHNK"

enum {
    LP_MFIR_VERSION = 2, /* Version 1 is the same, without what that added. */
    LP_MAX_SECTIONS = LP_MAX_TABLE_COLUMNS + 1,
    LP_MAX_SECTION_BYTES = 256 << 20
};

/* Stored by number. A reader passes over a type that it does not know. */
typedef enum {
    LP_CHUNK_INDEX,
    LP_CHUNK_PROPERTIES,
    LP_CHUNK_DICTIONARY,
    LP_CHUNK_TABLE,
    LP_CHUNK_ROWS,
    LP_CHUNK_FACTS,
    LP_CHUNK_CODE,
    LP_CHUNK_FLOWS
} lp_chunk_type;

/* These four are stored as they lie in memory. */
typedef struct {
    char magic[8];
    uint64_t version;
} lp_preamble;

typedef struct {
    char magic[4];
    uint16_t type, section_count;
    uint32_t subject; /* The table of rows; for flows, 1 if they are warm-up. */
    uint32_t count;   /* Rows, flows or static instructions. */
    uint64_t instructions;
    uint64_t checksum; /* See lp_chunk_checksum(). */
} lp_chunk_head;

typedef struct {
    uint32_t stored_bytes, bytes; /* Equal when the section is not compressed. */
    uint64_t checksum;            /* Of the stored bytes. */
} lp_section_entry;

typedef struct {
    uint64_t index_offset;
    char magic[8];
} lp_trailer;

typedef struct {
    lp_chunk_head head;
    lp_section_entry sections[LP_MAX_SECTIONS];
    uint64_t offset, end_offset;
} lp_chunk;

/* Covers the head and its section entries. The offset seeds it, so a chunk cannot be moved. */
uint64_t lp_chunk_checksum(const lp_chunk *chunk);

/* Zero all but `stream`, which it then owns. */
typedef struct {
    lp_stream *stream;
    lp_chunk chunk; /* The one in hand. */
    struct ZSTD_DCtx_s *zstd;
} lp_chunk_reader;

bool lp_is_mfir(const uint8_t *start, size_t size);
/* Reads the preamble. */
lp_status lp_chunk_reader_start(lp_chunk_reader *reader, lp_error *err);
void lp_chunk_reader_close(lp_chunk_reader *reader);

/* Each reads a head. In a stream that cannot seek, read chunks and sections in order. */
lp_status lp_chunk_read_at(lp_chunk_reader *reader, uint64_t offset, lp_error *err);
lp_status lp_chunk_read_next(lp_chunk_reader *reader, lp_error *err);
/* Replaces the content of *into. */
lp_status lp_chunk_read_section(lp_chunk_reader *reader, size_t section, lp_bytes *into,
                                lp_error *err);
/* With the index in hand: checks that the trailer, and nothing else, follows. */
lp_status lp_chunk_read_end(lp_chunk_reader *reader, lp_error *err);

/* Blames the chunk in hand. */
lp_status lp_chunk_damaged(const lp_chunk_reader *reader, const char *problem, lp_error *err);
#endif
