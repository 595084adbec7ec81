/* engine/sql/row_index.h: a small table in memory, indexed by one column. SQLite builds no index of
 * its own on a virtual table, so a join on a function's name would read it once for each flow. */
#ifndef LP_ENGINE_SQL_ROW_INDEX_H
#define LP_ENGINE_SQL_ROW_INDEX_H
#include "base/names.h"
#include "engine/sql/plan.h"

typedef struct {
    lp_cell cells[LP_MAX_VIEW_COLUMNS];
    int64_t id;
    size_t next; /* The next with the same value, counted from 1; or 0. */
} lp_indexed_row;

typedef struct {
    bool built;
    int column;
    uint64_t columns;
    LP_ARRAY(lp_indexed_row) rows;
    lp_names texts;
    lp_map first_rows;
} lp_row_index; /* Empty when zeroed. */

/* Gives the first row, counted from 1, that has the plan's value; or 0. Builds the index if need
 * be. */
lp_status lp_row_index_find(lp_row_index *index, lp_tables *tables, lp_table_id table,
                            const lp_sql_plan *plan, size_t *first, lp_error *err);
void lp_row_index_free(lp_row_index *index); /* Leaves it empty. */
#endif
