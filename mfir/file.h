/* mfir/file.h: an MFIR file opened for seeking: its properties, dictionaries, tables and code.
 * Every pointer that it gives lasts until the close. One thread uses a file at a time.
 * Commands open theirs through mfir/input.h. */
#ifndef LP_MFIR_FILE_H
#define LP_MFIR_FILE_H
#include "mfir/container/stream.h"
#include "mfir/schema/source.h"
#include "mfir/table.h"

typedef struct lp_mfir_file lp_mfir_file;

typedef struct {
    uint64_t offset; /* In the file. */
    uint64_t first_row;
    uint32_t row_count; /* 1 to LP_TABLE_CHUNK_ROWS. */
    lp_range *ranges;   /* By column. */
} lp_table_chunk;

typedef struct {
    const char *name;
    lp_column *columns;
    size_t column_count;
    lp_table_chunk *chunks; /* In the order of their rows. */
    size_t chunk_count;
    uint64_t row_count;
    uint64_t stored_bytes;
} lp_mfir_table;

/* An uncompressed MFIR file that can seek. */
lp_status lp_mfir_open(const char *path, lp_mfir_file **out, lp_error *err);
/* The same from a descriptor, which it duplicates. `name` is for messages. */
lp_status lp_mfir_open_descriptor(int descriptor, const char *name, lp_mfir_file **out,
                                  lp_error *err);
/* The same from a stream, which it owns from then on, even on failure. */
lp_status lp_mfir_open_stream(lp_stream *stream, lp_mfir_file **out, lp_error *err);
/* Another stream over the file's bytes. */
lp_status lp_mfir_reopen(const lp_mfir_file *file, lp_stream **out, lp_error *err);
void lp_mfir_close(lp_mfir_file *file); /* Accepts NULL. */

/* A file takes over the watch of its stream. It is read here and there, so those who work on it
 * tell the watch how far they are. Only the streams of lp_mfir_reopen() do so themselves. */
const lp_input_watch *lp_mfir_watch(const lp_mfir_file *file); /* Or NULL. */
void lp_mfir_set_watch(lp_mfir_file *file, const lp_input_watch *watch);

const char *lp_mfir_name(const lp_mfir_file *file);
const char *lp_mfir_property(const lp_mfir_file *file, const char *key); /* NULL when absent. */

size_t lp_mfir_dictionary_size(const lp_mfir_file *file, const char *dictionary);
/* NULL when the dictionary has no such number. */
const char *lp_mfir_text(const lp_mfir_file *file, const char *dictionary, int64_t number);
/* -1 when the dictionary has no such text. */
int64_t lp_mfir_number(const lp_mfir_file *file, const char *dictionary, const char *text);

size_t lp_mfir_table_count(const lp_mfir_file *file);
const lp_mfir_table *lp_mfir_table_at(const lp_mfir_file *file, size_t index);
const lp_mfir_table *lp_mfir_find_table(const lp_mfir_file *file, const char *name); /* Or NULL. */

/* Decodes one column of one chunk into `values`, which has room for the chunk's rows. No other
 * column is read, but for those that it is relative to. Every value is null or within the chunk's
 * range, and one with a dictionary is null or in that dictionary. */
lp_status lp_mfir_read_column(lp_mfir_file *file, const lp_mfir_table *table, size_t chunk,
                              size_t column, int64_t *values, lp_error *err);
/* The same, for a caller that has the base of a relative column decoded already. */
lp_status lp_mfir_read_column_from(lp_mfir_file *file, const lp_mfir_table *table, size_t chunk,
                                   size_t column, const int64_t *bases, int64_t *values,
                                   lp_error *err);

/* The facts of the flows layer, or NULL when the file has none. */
const lp_source_facts *lp_mfir_facts(const lp_mfir_file *file);
/* The whole code table, with places; read at the first call. Empty without a flows layer. */
lp_status lp_mfir_code(lp_mfir_file *file, const lp_code **out, lp_error *err);
/* Reads the flows layer from its start. The source does not depend on `file` once it is open. */
lp_status lp_mfir_open_flows(lp_mfir_file *file, lp_source **out, lp_error *err);
#endif
