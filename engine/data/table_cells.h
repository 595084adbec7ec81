/* engine/data/table_cells.h: the inside of a table, for the files that store and lay out its cells.
 */
#ifndef LP_ENGINE_DATA_TABLE_CELLS_H
#define LP_ENGINE_DATA_TABLE_CELLS_H
#include "engine/data/table.h"

typedef struct {
    enum {
        LP_STORED_NULL,
        LP_STORED_TEXT,
        LP_STORED_COUNT,
        LP_STORED_INTEGER,
        LP_STORED_REAL
    } type;
    lp_style style;
    union {
        char *text;
        uint64_t count;
        int64_t integer;
        double real;
    };
} lp_stored_cell;

struct lp_table {
    LP_ARRAY(lp_table_column) columns;
    lp_names column_names;
    LP_ARRAY(lp_stored_cell) cells; /* Row after row. */
};

static inline const lp_stored_cell *lp_table_cell(const lp_table *table, size_t row, size_t column)
{
    return &table->cells.items[row * table->columns.count + column];
}
#endif
