#include "engine/sql/database.h"
#include "base/alloc.h"
#include <string.h>

enum { EXCERPT_BYTES = 40 };

static int keep_tables(void *context, int action, const char *first, const char *second,
                       const char *schema, const char *trigger)
{
    (void)context, (void)first, (void)second, (void)schema, (void)trigger;
    return action == SQLITE_DROP_VTABLE || action == SQLITE_CREATE_VTABLE ? SQLITE_DENY : SQLITE_OK;
}

lp_status lp_database_open(lp_mfir_file *file, lp_database *database, lp_error *err)
{
    *database = (lp_database){0};
    lp_status status = lp_tables_open(file, &database->tables, err);
    if (status != LP_OK) return status;
    /* The empty name is a private database that spills to a temporary file. */
    if (sqlite3_open_v2("", &database->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
            SQLITE_OK ||
        lp_sql_add_tables(database->sqlite, database->tables) != SQLITE_OK ||
        lp_sql_add_statistics(database->sqlite) != SQLITE_OK)
        return lp_fail(err, LP_SYSTEM, "cannot start SQLite: %s", sqlite3_errmsg(database->sqlite));
    /* ATTACH and VACUUM INTO are the only ways from SQL to a named file. */
    sqlite3_limit(database->sqlite, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_set_authorizer(database->sqlite, keep_tables, NULL);
    return LP_OK;
}

void lp_database_close(lp_database *database)
{
    sqlite3_close(database->sqlite);
    lp_tables_close(database->tables);
    *database = (lp_database){0};
}

static void add_columns_of_named_tables(lp_text *message, const char *sql)
{
    for (const lp_table_schema *table = lp_table_schemas; table < lp_table_schemas + LP_TABLE_COUNT;
         table++) {
        if (!strcasestr(sql, table->name)) continue;
        lp_text_printf(message, "; %s has", table->name);
        for (size_t i = 0; i < table->column_count; i++)
            lp_text_printf(message, "%s %s", i ? "," : "", table->columns[i].name);
    }
}

static void add_table_names(lp_text *message, sqlite3 *sqlite)
{
    sqlite3_stmt *names = NULL;
    sqlite3_prepare_v2(sqlite,
                       "SELECT group_concat(name, ', ') FROM sqlite_schema WHERE type <> 'index'",
                       -1, &names, NULL);
    if (sqlite3_step(names) == SQLITE_ROW)
        lp_text_printf(message, "; the tables are %s", sqlite3_column_text(names, 0));
    sqlite3_finalize(names);
}

static lp_status explain_bad_query(sqlite3 *sqlite, const char *sql, lp_error *err)
{
    lp_text message = {0};
    lp_text_add(&message, sqlite3_errmsg(sqlite));
    int offset = sqlite3_error_offset(sqlite);
    if (offset >= 0 && sql[offset])
        lp_text_printf(&message, ", at '%.*s'",
                       (int)LP_MIN(strcspn(sql + offset, "\n"), EXCERPT_BYTES), sql + offset);
    if (lp_starts_with(message.bytes, "no such column")) add_columns_of_named_tables(&message, sql);
    add_table_names(&message, sqlite);
    lp_fail(err, LP_BAD_INPUT, "%s", message.bytes);
    lp_text_free(&message);
    return LP_BAD_INPUT;
}

lp_status lp_database_prepare(const lp_database *database, const char **sql, sqlite3_stmt **out,
                              lp_error *err)
{
    *out = NULL;
    while (!*out && **sql) {
        const char *start = *sql;
        if (sqlite3_prepare_v2(database->sqlite, start, -1, out, sql) != SQLITE_OK)
            return explain_bad_query(database->sqlite, start, err);
    }
    return LP_OK;
}

lp_status lp_database_step(sqlite3_stmt *statement, bool *has_row, lp_error *err)
{
    int result = sqlite3_step(statement);
    *has_row = result == SQLITE_ROW;
    if (*has_row || result == SQLITE_DONE) return LP_OK;
    return lp_fail(err, result == SQLITE_INTERRUPT ? LP_INTERRUPTED : LP_BAD_INPUT, "%s",
                   sqlite3_errmsg(sqlite3_db_handle(statement)));
}
