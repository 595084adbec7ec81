/* The tables as an SQLite database, with the values that `longpole sql` gives. */
#include "base/text.h"
#include "mfir/export/tables.h"
#include <sqlite3.h>
#include <string.h>

typedef struct {
    lp_tables *tables;
    unsigned chosen;
    sqlite3 *database;
    sqlite3_stmt *insertion;
} exporter;

static lp_status check(const exporter *self, int result, lp_error *err)
{
    if (result == SQLITE_OK || result == SQLITE_DONE) return LP_OK;
    /* SQLite calls every failed write but a full disk's "disk I/O error". */
    int cause = 0;
    if (result == SQLITE_IOERR)
        sqlite3_file_control(self->database, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    return lp_fail(err, LP_SYSTEM, "cannot build the database in $TMPDIR: %s",
                   cause ? strerror(cause) : sqlite3_errmsg(self->database));
}

static lp_status execute(const exporter *self, const char *statement, lp_error *err)
{
    return check(self, sqlite3_exec(self->database, statement, NULL, NULL, NULL), err);
}

static lp_status insert(void *context, const lp_table_schema *schema, const lp_cell *row,
                        lp_error *err)
{
    exporter *self = context;
    sqlite3_reset(self->insertion);
    for (int i = 0; i < (int)schema->column_count; i++) {
        if (schema->columns[i].type == LP_CELL_TEXT)
            sqlite3_bind_text(self->insertion, i + 1, row[i].text, -1, SQLITE_STATIC);
        else if (row[i].number == LP_NULL_VALUE)
            sqlite3_bind_null(self->insertion, i + 1);
        else
            sqlite3_bind_int64(self->insertion, i + 1, row[i].number);
    }
    return check(self, sqlite3_step(self->insertion), err);
}

static lp_status add_table(exporter *self, lp_table_id table, lp_error *err)
{
    char *definition = lp_table_definition(table, "INTEGER", "INTEGER");
    lp_text insertion = {0};
    lp_text_printf(&insertion, "INSERT INTO \"%s\" VALUES (?", lp_table_schemas[table].name);
    lp_text_repeat(&insertion, ", ?", lp_table_schemas[table].column_count - 1);
    lp_text_add(&insertion, ")");
    lp_status status = execute(self, definition, err);
    if (status == LP_OK)
        status = check(
            self, sqlite3_prepare_v2(self->database, insertion.bytes, -1, &self->insertion, NULL),
            err);
    if (status == LP_OK) status = lp_for_each_row(self->tables, table, insert, self, err);
    sqlite3_finalize(self->insertion);
    self->insertion = NULL;
    lp_text_free(&insertion);
    free(definition);
    return status;
}

static lp_status make(void *context, const char *path, lp_error *err)
{
    exporter *self = context;
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    lp_status status = check(self, sqlite3_open_v2(path, &self->database, flags, NULL), err);
    if (status == LP_OK)
        status = execute(self, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", err);
    for (lp_table_id table = 0; table < LP_TABLE_COUNT && status == LP_OK; table++)
        if (self->chosen >> table & 1) status = add_table(self, table, err);
    if (status == LP_OK && self->chosen >> LP_TABLE_flows & 1)
        status = execute(self, "CREATE UNIQUE INDEX flows_by_id ON flows (id)", err);
    if (status == LP_OK) status = execute(self, "COMMIT", err);
    sqlite3_close(self->database);
    return status;
}

lp_status lp_write_sqlite(lp_tables *tables, unsigned chosen, lp_output *output, lp_error *err)
{
    exporter self = {.tables = tables, .chosen = chosen};
    return lp_write_through_file(make, &self, output, err);
}
