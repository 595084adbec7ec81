/* mfir/table_writer.h: appending rows to a table of an MFIR file. Appending only stores the
 * numbers; a full chunk is handed to the writer's thread. */
#ifndef LP_MFIR_TABLE_WRITER_H
#define LP_MFIR_TABLE_WRITER_H
#include "mfir/table.h"
#include "mfir/writer.h"

typedef struct {
    int64_t *cells; /* The open chunk, row by row. */
    size_t column_count, held_rows;
    uint64_t flushed_rows;
} lp_table_writer;

/* Copies the names. The table belongs to `writer`, whose finish flushes it. */
lp_table_writer *lp_table_writer_new(lp_mfir_writer *writer, const char *name,
                                     const lp_column *columns, size_t column_count);

/* Ends the open chunk early. Does nothing when it is empty. */
void lp_table_flush(lp_table_writer *table);

/* Adds a row. The caller sets all its `column_count` values before the next call on this table. */
static inline int64_t *lp_table_add_row(lp_table_writer *table)
{
    if (table->held_rows == LP_TABLE_CHUNK_ROWS) lp_table_flush(table);
    return table->cells + table->held_rows++ * table->column_count;
}

static inline uint64_t lp_table_rows_written(const lp_table_writer *table)
{
    return table->flushed_rows + table->held_rows;
}
#endif
