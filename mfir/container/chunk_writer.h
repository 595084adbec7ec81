/* mfir/container/chunk_writer.h: the thread that compresses chunks and writes them in order,
 * with the preamble before them and the index after. */
#ifndef LP_MFIR_CONTAINER_CHUNK_WRITER_H
#define LP_MFIR_CONTAINER_CHUNK_WRITER_H
#include "mfir/container/chunk.h"
#include <stdio.h>

/* A chunk that is not yet compressed. */
typedef struct {
    lp_chunk_head head; /* Without its magic and checksum. */
    lp_bytes sections[LP_MAX_SECTIONS];
    const lp_bytes *borrowed; /* If not NULL, these stand in for them. They last until written. */
} lp_draft;

typedef struct lp_chunk_writer lp_chunk_writer;

lp_chunk_writer *lp_chunk_writer_new(FILE *stream, const char *name);
void lp_chunk_writer_free(lp_chunk_writer *writer);

/* A draft with empty sections, to be submitted before the next is begun. It waits while the
 * thread is far behind. The sections' memory is kept from draft to draft. */
lp_draft *lp_chunk_begin(lp_chunk_writer *writer, lp_chunk_type type, size_t section_count);
uint64_t lp_chunk_submit(lp_chunk_writer *writer); /* Returns a ticket, from 1. */
void lp_chunk_wait(lp_chunk_writer *writer, uint64_t ticket);

lp_status lp_chunk_writer_status(lp_chunk_writer *writer, lp_error *err);
lp_status lp_chunk_writer_finish(lp_chunk_writer *writer, lp_error *err);
/* After the finish. */
uint64_t lp_chunk_writer_bytes(const lp_chunk_writer *writer);
uint64_t lp_chunk_writer_instructions(const lp_chunk_writer *writer);

/* Where the layers of an lp_mfir_writer go. Whatever was interned so far is written first. */
struct lp_mfir_writer;
lp_chunk_writer *lp_mfir_writer_chunks(struct lp_mfir_writer *writer);
#endif
