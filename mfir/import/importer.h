/* mfir/import/importer.h: what every importer of a foreign trace shares. An importer is one
 * lp_trace_format, listed in formats.c, whose state starts with an lp_importer. */
#ifndef LP_MFIR_IMPORT_IMPORTER_H
#define LP_MFIR_IMPORT_IMPORTER_H
#include "mfir/container/stream.h"
#include "mfir/flows/facts.h"
#include "mfir/writer.h"

enum { LP_IMPORT_BATCH_FLOWS = 1 << 14 };
/* A trace is judged by its start. That grows for a text whose records lie far apart, as they do
 * among gem5's other debug output. */
enum { LP_PREFIX_BYTES = 256 << 10, LP_PREFIX_GROWTH = 4, LP_LONGEST_PREFIX_BYTES = 16 << 20 };

typedef struct lp_importer lp_importer;

typedef struct lp_trace_format {
    const char *name;  /* For --from. */
    const char *title; /* "a ChampSim trace" */
    bool timed;
    size_t state_bytes;
    /* From at least LP_PREFIX_BYTES, or all there are. */
    bool (*recognize)(const uint8_t *prefix, size_t size);
    /* Sets the facts, and consumes nothing. */
    lp_status (*start)(lp_importer *importer, lp_error *err);
    /* Adds flows until the batch is full, or sets `finished`. */
    lp_status (*read)(lp_importer *importer, lp_error *err);
    void (*release)(lp_importer *importer); /* May be NULL. */
} lp_trace_format;

struct lp_importer {
    lp_source source;
    const lp_trace_format *format;
    lp_stream *stream;
    lp_mfir_writer *timed_file; /* Where timed events go; NULL when only flows are wanted. */
    lp_batch batch;
    lp_map ids; /* By a hash of all that makes one static instruction. */
    bool finished, gave_flows;
};

/* Owns the stream from then on, even on failure. */
lp_status lp_importer_open(const lp_trace_format *format, lp_stream *stream,
                           lp_mfir_writer *timed_file, lp_source **out, lp_error *err);

static inline bool lp_importer_wants_more(const lp_importer *importer)
{
    return !importer->finished && importer->batch.count < LP_IMPORT_BATCH_FLOWS;
}

static inline bool lp_importer_knows(const lp_importer *importer, uint64_t key, uint32_t *id)
{
    const uint64_t *found = lp_map_find(&importer->ids, key);
    if (found) *id = (uint32_t)*found;
    return found;
}

/* Fails when the code table is full. */
lp_status lp_importer_declare(lp_importer *importer, uint64_t key,
                              const lp_instruction *instruction, uint32_t *id, lp_error *err);

/* For binary formats, with the stream at the record in question. */
lp_status lp_importer_damaged(const lp_importer *importer, const char *problem, lp_error *err);
/* Finishes, with a warning if the start of a record is left over. */
void lp_importer_finish_records(lp_importer *importer);
#endif
