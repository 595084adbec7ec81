/* The tables of mfir/timed/scan.h, as SQLite's virtual tables. Without xUpdate they are read-only.
 */
#include "engine/sql/database.h"
#include "engine/sql/row_index.h"
#include <string.h>

#define MODULE_NAME "mfir"
enum { TABLE_NAME_ARGUMENT = 2 };

typedef struct {
    sqlite3_vtab base;
    lp_tables *tables;
    lp_table_id id;
    lp_row_index *spare_index; /* Kept from a closed cursor: a subquery opens one for each row. */
    lp_error error;
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    lp_scan *scan; /* NULL while rows come from the index. */
    lp_row_index *index;
    size_t next_indexed;
    const lp_cell *row; /* NULL at the end. */
    int64_t row_id;
} table_cursor;

static int declare(sqlite3 *sqlite, const lp_table_schema *schema)
{
    lp_text sql = {0};
    for (size_t i = 0; i < schema->column_count; i++) {
        lp_cell_type type = schema->columns[i].type;
        lp_text_printf(&sql, "%s\"%s\" %s", i ? ", " : "CREATE TABLE x(", schema->columns[i].name,
                       type == LP_CELL_TEXT      ? "TEXT"
                       : type == LP_CELL_ADDRESS ? LP_SQL_ADDRESS_TYPE
                                                 : "INTEGER");
    }
    lp_text_add(&sql, ")");
    int result = sqlite3_declare_vtab(sqlite, sql.bytes);
    lp_text_free(&sql);
    return result;
}

static int connect_table(sqlite3 *sqlite, void *tables, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)count, (void)message;
    for (lp_table_id id = 0; id < LP_TABLE_COUNT; id++) {
        if (strcmp(lp_table_schemas[id].name, arguments[TABLE_NAME_ARGUMENT]) != 0) continue;
        int result = declare(sqlite, &lp_table_schemas[id]);
        if (result != SQLITE_OK) return result;
        virtual_table *table = LP_NEW(virtual_table);
        table->tables = tables;
        table->id = id;
        *out = &table->base;
        return SQLITE_OK;
    }
    return SQLITE_ERROR;
}

static void drop_index(lp_row_index *index)
{
    if (index) lp_row_index_free(index);
    free(index);
}

static int disconnect_table(sqlite3_vtab *base)
{
    drop_index(((virtual_table *)base)->spare_index);
    free(base);
    return SQLITE_OK;
}

static int offer_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const virtual_table *table = (virtual_table *)base;
    lp_sql_offer_plan(table->tables, table->id, info);
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    virtual_table *table = (virtual_table *)base;
    table_cursor *cursor = LP_NEW(table_cursor);
    cursor->index = table->spare_index ? table->spare_index : LP_NEW(lp_row_index);
    table->spare_index = NULL;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    table_cursor *cursor = (table_cursor *)base;
    virtual_table *table = (virtual_table *)base->pVtab;
    if (cursor->index->built || !table->spare_index) {
        drop_index(table->spare_index);
        table->spare_index = cursor->index;
    } else {
        drop_index(cursor->index);
    }
    lp_scan_close(cursor->scan);
    free(cursor);
    return SQLITE_OK;
}

static int fail(virtual_table *table)
{
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s", table->error.message);
    return SQLITE_ERROR;
}

static int advance(sqlite3_vtab_cursor *base)
{
    table_cursor *cursor = (table_cursor *)base;
    virtual_table *table = (virtual_table *)base->pVtab;
    cursor->row = NULL;
    if (cursor->scan)
        return lp_scan_next(cursor->scan, &cursor->row, &table->error) == LP_OK ? SQLITE_OK
                                                                                : fail(table);
    if (!cursor->next_indexed) return SQLITE_OK;
    const lp_indexed_row *row = &cursor->index->rows.items[cursor->next_indexed - 1];
    cursor->row = row->cells;
    cursor->row_id = row->id;
    cursor->next_indexed = row->next;
    return SQLITE_OK;
}

static int start(sqlite3_vtab_cursor *base, int number, const char *text, int count,
                 sqlite3_value **values)
{
    (void)number;
    table_cursor *cursor = (table_cursor *)base;
    virtual_table *table = (virtual_table *)base->pVtab;
    lp_scan_close(cursor->scan);
    cursor->scan = NULL;
    cursor->next_indexed = 0;
    lp_sql_plan plan = lp_sql_bind_plan(table->id, text, count, values);
    if (plan.empty) return advance(base);
    lp_status status =
        plan.indexed >= 0
            ? lp_row_index_find(cursor->index, table->tables, table->id, &plan,
                                &cursor->next_indexed, &table->error)
            : lp_scan_open(table->tables, table->id, &plan.scan, &cursor->scan, &table->error);
    return status == LP_OK ? advance(base) : fail(table);
}

static int at_end(sqlite3_vtab_cursor *base)
{
    return !((table_cursor *)base)->row;
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    lp_cell cell = ((table_cursor *)base)->row[column];
    if (lp_table_schemas[((virtual_table *)base->pVtab)->id].columns[column].type == LP_CELL_TEXT)
        sqlite3_result_text(context, cell.text, -1, SQLITE_TRANSIENT);
    else if (cell.number != LP_NULL_VALUE)
        sqlite3_result_int64(context, cell.number);
    return SQLITE_OK;
}

/* For OR and RIGHT JOIN, SQLite scans a table several times, and knows a row again by this. */
static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const table_cursor *cursor = (table_cursor *)base;
    *id = cursor->scan ? lp_scan_row_id(cursor->scan) : cursor->row_id;
    return SQLITE_OK;
}

int lp_sql_add_tables(sqlite3 *sqlite, lp_tables *tables)
{
    static const sqlite3_module module = {.xCreate = connect_table,
                                          .xConnect = connect_table,
                                          .xBestIndex = offer_plan,
                                          .xDisconnect = disconnect_table,
                                          .xDestroy = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start,
                                          .xNext = advance,
                                          .xEof = at_end,
                                          .xColumn = give_cell,
                                          .xRowid = give_row_id};
    int result = sqlite3_create_module(sqlite, MODULE_NAME, &module, tables);
    for (size_t i = 0; i < LP_TABLE_COUNT && result == SQLITE_OK; i++) {
        char *sql =
            lp_format("CREATE VIRTUAL TABLE %s USING " MODULE_NAME, lp_table_schemas[i].name);
        result = sqlite3_exec(sqlite, sql, NULL, NULL, NULL);
        free(sql);
    }
    return result;
}
