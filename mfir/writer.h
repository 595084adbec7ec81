/* mfir/writer.h: writing an MFIR file (docs/formats.md) from front to back, so a pipe will do.
 * Layers are added through mfir/flow_writer.h and mfir/table_writer.h, in any interleaving.
 *
 * One thread calls all of these. Chunks are encoded, compressed and written on a thread of the
 * writer's own, so a failure shows later: in lp_mfir_writer_status() and at the finish. */
#ifndef LP_MFIR_WRITER_H
#define LP_MFIR_WRITER_H
#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The text of the machine that made the recording, as INI, and its name. */
#define LP_PROPERTY_MACHINE "machine"
#define LP_PROPERTY_MACHINE_NAME "machine_name"
/* The edits that it was simulated with: a KEY=VALUE on each line. */
#define LP_PROPERTY_EDITS "edits"
/* The command line or the file that was recorded. */
#define LP_PROPERTY_ORIGIN "origin"
/* The length of a cycle, for a trace that names no machine. */
#define LP_PROPERTY_CYCLE_PS "cycle_ps"
/* A dictionary of "CHECKSUM PATH": XXH3's 128 bits of each source file, in hexadecimal. */
#define LP_DICTIONARY_SOURCES "source_files"

typedef struct lp_mfir_writer lp_mfir_writer;

/* `name` is for messages. The caller closes `stream`, after freeing the writer. Each chunk is
 * flushed whole, so a killed recording keeps all that it had finished. */
lp_mfir_writer *lp_mfir_writer_new(FILE *stream, const char *name);

/* A named text about the whole file. It may be set at any time, and the last value wins. */
void lp_mfir_set_property(lp_mfir_writer *writer, const char *key, const char *text);

/* The number of `text` in the named dictionary. New texts take 0, 1, 2 and so on. */
int64_t lp_mfir_intern(lp_mfir_writer *writer, const char *dictionary, const char *text);

bool lp_mfir_writer_has_tables(const lp_mfir_writer *writer);

/* Returns once the stream has every chunk that has been begun. */
void lp_mfir_writer_flush(lp_mfir_writer *writer);

/* The first failure so far. It is cheap: a long producer asks once a batch. */
lp_status lp_mfir_writer_status(lp_mfir_writer *writer, lp_error *err);
/* Writes what the tables still hold, then the index. Finish the flow writer first. */
lp_status lp_mfir_writer_finish(lp_mfir_writer *writer, lp_error *err);
/* Both are valid after the finish. The instructions are the measured ones of the flows layer. */
uint64_t lp_mfir_writer_bytes(const lp_mfir_writer *writer);
uint64_t lp_mfir_writer_instructions(const lp_mfir_writer *writer);
void lp_mfir_writer_free(lp_mfir_writer *writer); /* With its tables. Accepts NULL. */
#endif
