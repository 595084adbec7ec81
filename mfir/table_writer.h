/* mfir/table_writer.h: appending rows to a table of an MFIR file. Rows are encoded a tile at a
 * time, and a full chunk is handed to the writer's thread. */
#ifndef LP_MFIR_TABLE_WRITER_H
#define LP_MFIR_TABLE_WRITER_H
#include "mfir/container/column.h"
#include "mfir/writer.h"

typedef struct {
    int64_t *cells; /* The open tile, row by row. */
    size_t column_count, held_rows;
    uint64_t encoded_rows;
} lp_table_writer;

/* Copies the names. The table belongs to `writer`, whose finish writes its last rows. */
lp_table_writer *lp_table_writer_new(lp_mfir_writer *writer, const char *name,
                                     const lp_column *columns, size_t column_count);

void lp_table_encode_tile(lp_table_writer *table);

/* Adds a row. The caller sets all its `column_count` values before the next call on this table. */
static inline int64_t *lp_table_add_row(lp_table_writer *table)
{
    if (table->held_rows == LP_TABLE_TILE_ROWS) lp_table_encode_tile(table);
    return table->cells + table->held_rows++ * table->column_count;
}

static inline uint64_t lp_table_rows_written(const lp_table_writer *table)
{
    return table->encoded_rows + table->held_rows;
}
#endif
