/* mfir/container/column.h: one column of one chunk of rows, as variable-length numbers. */
#ifndef LP_MFIR_CONTAINER_COLUMN_H
#define LP_MFIR_CONTAINER_COLUMN_H
#include "mfir/container/bytes.h"
#include "mfir/table.h"

/* Few enough rows to stay in the first-level cache while each column takes its turn at them. */
enum { LP_TABLE_TILE_ROWS = 64 };

/* Takes a chunk's rows a few at a time. */
typedef struct {
    const lp_column *columns;
    size_t column_count;
    int64_t last[LP_MAX_TABLE_COLUMNS];
    lp_range ranges[LP_MAX_TABLE_COLUMNS]; /* Of the rows so far. */
} lp_columns_encoder;

lp_columns_encoder lp_columns_encoder_for(const lp_column *columns, size_t column_count);
/* `cells` holds `row_count` rows, one after another. It adds to `out`, which is by column. */
void lp_columns_encode(lp_columns_encoder *encoder, const int64_t *cells, size_t row_count,
                       lp_bytes *out);

/* For LP_CODING_RELATIVE, `bases` holds the base column, and may be `values` itself. False when
 * the bytes do not hold exactly `row_count` values, each null or within `range`. */
bool lp_column_decode(lp_coding coding, const lp_bytes *bytes, lp_range range, size_t row_count,
                      const int64_t *bases, int64_t *values);
#endif
