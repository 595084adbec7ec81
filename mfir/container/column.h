/* mfir/container/column.h: one column of one chunk of rows, as variable-length numbers. */
#ifndef LP_MFIR_CONTAINER_COLUMN_H
#define LP_MFIR_CONTAINER_COLUMN_H
#include "mfir/container/bytes.h"
#include "mfir/table.h"

/* `cells` holds `row_count` rows of `column_count` values. `out` and `ranges` are by column. */
void lp_columns_encode(const lp_column *columns, size_t column_count, const int64_t *cells,
                       size_t row_count, lp_bytes *out, lp_range *ranges);

/* For LP_CODING_RELATIVE, `bases` holds the base column, and may be `values` itself. False when
 * the bytes do not hold exactly `row_count` values, each null or within `range`. */
bool lp_column_decode(lp_coding coding, const lp_bytes *bytes, lp_range range, size_t row_count,
                      const int64_t *bases, int64_t *values);
#endif
