/* One table as Parquet. The rows go through a DuckDB database on disk, so memory stays bounded. */
#include "base/text.h"
#include "mfir/export/tables.h"

typedef struct {
    lp_duckdb duckdb;
    lp_tables *tables;
    lp_table_id table;
    void *connection, *appender;
    lp_text text;
} exporter;

static lp_status fail(const char *cause, lp_error *err)
{
    return lp_fail(err, LP_SYSTEM, "cannot build the Parquet file in $TMPDIR: %s",
                   cause ? cause : "DuckDB gives no cause");
}

static lp_status check_appender(const exporter *self, int failed, lp_error *err)
{
    return failed ? fail(self->duckdb.appender_error(self->appender), err) : LP_OK;
}

static lp_status execute(const exporter *self, const char *statement, lp_error *err)
{
    lp_duckdb_result result = {0};
    lp_status status = LP_OK;
    if (self->duckdb.query(self->connection, statement, &result))
        status = fail(self->duckdb.result_error(&result), err);
    self->duckdb.destroy_result(&result);
    return status;
}

static int append_cell(exporter *self, lp_cell_type type, lp_cell cell)
{
    if (type == LP_CELL_TEXT ? !cell.text : cell.number == LP_NULL_VALUE)
        return self->duckdb.append_null(self->appender);
    if (type == LP_CELL_ADDRESS)
        return self->duckdb.append_uint64(self->appender, (uint64_t)cell.number);
    if (type != LP_CELL_TEXT) return self->duckdb.append_int64(self->appender, cell.number);
    lp_text_clear(&self->text);
    lp_text_add_utf8(&self->text, cell.text);
    return self->duckdb.append_varchar(self->appender, lp_text_string(&self->text));
}

static lp_status append_row(void *context, const lp_table_schema *schema, const lp_cell *row,
                            lp_error *err)
{
    exporter *self = context;
    int failed = 0;
    for (size_t i = 0; i < schema->column_count; i++)
        failed |= append_cell(self, schema->columns[i].type, row[i]);
    failed |= self->duckdb.appender_end_row(self->appender);
    return check_appender(self, failed, err);
}

static lp_status fill(exporter *self, lp_error *err)
{
    char *definition = lp_table_definition(self->table, "BIGINT", "UBIGINT");
    lp_status status = execute(self, "SET memory_limit = '512MB'; SET threads = 1", err);
    if (status == LP_OK) status = execute(self, definition, err);
    free(definition);
    if (status != LP_OK) return status;
    const char *name = lp_table_schemas[self->table].name;
    status = check_appender(
        self, self->duckdb.appender_create(self->connection, NULL, name, &self->appender), err);
    if (status == LP_OK) status = lp_for_each_row(self->tables, self->table, append_row, self, err);
    if (status == LP_OK)
        status = check_appender(self, self->duckdb.appender_flush(self->appender), err);
    self->duckdb.appender_destroy(&self->appender);
    return status;
}

static lp_status copy_to(const exporter *self, const char *path, lp_error *err)
{
    lp_text statement = {0};
    lp_text_printf(&statement, "COPY \"%s\" TO '", lp_table_schemas[self->table].name);
    for (; *path; path++)
        lp_text_add_bytes(&statement, *path == '\'' ? "''" : path, 1 + (*path == '\''));
    lp_text_add(&statement, "' (FORMAT parquet, COMPRESSION zstd)");
    lp_status status = execute(self, statement.bytes, err);
    lp_text_free(&statement);
    return status;
}

static lp_status make(void *context, const char *path, lp_error *err)
{
    exporter *self = context;
    void *database = NULL;
    char *database_path = lp_format("%s.duckdb", path), *cause = NULL;
    lp_status status = self->duckdb.open_ext(database_path, &database, NULL, &cause) ||
                               self->duckdb.connect(database, &self->connection)
                           ? fail(cause, err)
                           : fill(self, err);
    if (status == LP_OK) status = copy_to(self, path, err);
    self->duckdb.disconnect(&self->connection);
    self->duckdb.close(&database);
    self->duckdb.free(cause);
    free(database_path);
    return status;
}

lp_status lp_write_parquet(const lp_duckdb *duckdb, lp_tables *tables, lp_table_id table,
                           lp_output *output, lp_error *err)
{
    exporter self = {.duckdb = *duckdb, .tables = tables, .table = table};
    lp_status status = lp_write_through_file(make, &self, output, err);
    lp_text_free(&self.text);
    return status;
}
