#include "cli/sql/sql.h"
#include <string.h>

/* A table's widths are fitted to this many rows at a time, so that a long result needs no more
 * memory. */
enum { BLOCK_ROWS = 4096, DECIMALS = 3, JSON_DIGITS = 15 };

typedef struct {
    lp_report *report;
    uint64_t json_rows;
} result_writer;

static lp_show show_of(sqlite3_stmt *statement, int column, lp_report_format format)
{
    const char *declared = sqlite3_column_decltype(statement, column);
    if (format == LP_FORMAT_TABLE && declared && strcmp(declared, LP_SQL_ADDRESS_TYPE) == 0)
        return LP_SHOW_HEX;
    bool is_text = declared ? strcmp(declared, "TEXT") == 0
                            : sqlite3_column_type(statement, column) == SQLITE_TEXT;
    return is_text ? LP_SHOW_TEXT : LP_SHOW_PLAIN;
}

/* A repeated name gets a number, as in id:1, or JSON would lose the column. */
static lp_table *table_for(sqlite3_stmt *statement, lp_report_format format)
{
    lp_table *table = lp_table_new(NULL, 0);
    lp_names names = {0};
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        lp_text name = {0};
        for (int repeat = 0; !repeat || lp_names_find(&names, lp_text_string(&name)) >= 0;
             repeat++) {
            lp_text_clear(&name);
            lp_text_add_utf8(&name, sqlite3_column_name(statement, column));
            if (repeat) lp_text_printf(&name, ":%d", repeat);
        }
        const char *unique = lp_names_intern(&names, lp_text_string(&name));
        lp_table_add_column(
            table, (lp_table_column){unique, unique, show_of(statement, column, format), DECIMALS});
        lp_text_free(&name);
    }
    lp_names_free(&names);
    return table;
}

static void add_blob(lp_table *table, sqlite3_stmt *statement, int column)
{
    const unsigned char *bytes = sqlite3_column_blob(statement, column);
    lp_text digits = {0};
    for (int i = 0; i < sqlite3_column_bytes(statement, column); i++)
        lp_text_printf(&digits, "%02X", bytes[i]);
    lp_cell_printf(table, "x'%s'", lp_text_string(&digits));
    lp_text_free(&digits);
}

static void add_row(lp_table *table, sqlite3_stmt *statement)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        switch (sqlite3_column_type(statement, column)) {
        case SQLITE_INTEGER: lp_cell_integer(table, sqlite3_column_int64(statement, column)); break;
        case SQLITE_FLOAT: lp_cell_real(table, sqlite3_column_double(statement, column)); break;
        case SQLITE_BLOB: add_blob(table, statement, column); break;
        default: lp_cell_text(table, (const char *)sqlite3_column_text(statement, column));
        }
    }
}

static void write_json_rows(result_writer *writer, const lp_table *table)
{
    json_t *rows = lp_table_json(table);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        fputs(writer->json_rows++ ? ",\n  " : "[\n  ", writer->report->file);
        json_dumpf(json_array_get(rows, i), writer->report->file, JSON_REAL_PRECISION(JSON_DIGITS));
    }
    json_decref(rows);
}

static lp_status write_block(result_writer *writer, lp_table *table, bool is_first, lp_error *err)
{
    lp_report *report = writer->report;
    switch (report->format) {
    case LP_FORMAT_TABLE: lp_table_print(table, &report->terminal, report->file); break;
    case LP_FORMAT_CSV: lp_table_print_csv(table, is_first, report->file); break;
    case LP_FORMAT_JSON: write_json_rows(writer, table); break;
    }
    lp_table_clear(table);
    return lp_output_check(report->output, err);
}

static lp_status write_result(result_writer *writer, sqlite3_stmt *statement, lp_error *err)
{
    bool has_row;
    lp_status status = lp_database_step(statement, &has_row, err);
    if (status != LP_OK || !sqlite3_column_count(statement)) return status;
    lp_table *table = table_for(statement, writer->report->format);
    for (bool is_first = true; status == LP_OK && (has_row || is_first); is_first = false) {
        for (size_t rows = 0; has_row && rows < BLOCK_ROWS; rows++) {
            add_row(table, statement);
            status = lp_database_step(statement, &has_row, err);
        }
        if (status == LP_OK) status = write_block(writer, table, is_first, err);
    }
    lp_table_free(table);
    return status;
}

lp_status lp_sql_run(const lp_database *database, const char *sql, lp_report *report, lp_error *err)
{
    result_writer writer = {report, 0};
    sqlite3_stmt *statement = NULL;
    lp_status status = LP_OK;
    while (status == LP_OK &&
           (status = lp_database_prepare(database, &sql, &statement, err)) == LP_OK && statement) {
        status = write_result(&writer, statement, err);
        sqlite3_finalize(statement);
    }
    if (status == LP_OK && report->format == LP_FORMAT_JSON)
        fputs(writer.json_rows ? "\n]\n" : "[]\n", report->file);
    return status;
}
