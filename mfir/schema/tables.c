#include "mfir/schema/tables.h"
#include "base/alloc.h"

#define AS_COLUMN(table, column, type, help) {#column, LP_CELL_##type, help},
#define AS_COLUMNS(table, COLUMNS, ...) \
    static const lp_column_schema table##_columns[] = {COLUMNS(AS_COLUMN)}; \
    _Static_assert(LP_COUNT_OF(table##_columns) <= LP_MAX_VIEW_COLUMNS, "too many columns");
LP_TABLES(AS_COLUMNS)

#define AS_TABLE(table, COLUMNS, timed, help) \
    {#table, help, table##_columns, LP_COUNT_OF(table##_columns), timed},
const lp_table_schema lp_table_schemas[LP_TABLE_COUNT] = {LP_TABLES(AS_TABLE)};
