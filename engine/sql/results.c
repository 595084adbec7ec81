#include "engine/sql/answers.h"
#include <math.h>
#include <string.h>

/* A table's widths are fitted to this many rows at a time, so that a long result needs no more
 * memory. */
enum { BLOCK_ROWS = 4096, DECIMALS = 3 };

typedef struct {
    const lp_call *call;
    uint64_t json_rows;
    lp_text blob;
} result_writer;

/* A long result should stop as soon as the disk is full. */
static lp_status check_output(const lp_call *call, lp_error *err)
{
    return call->answer ? lp_output_check(call->answer, err) : LP_OK;
}

static lp_show show_of(sqlite3_stmt *statement, int column, lp_answer_format format)
{
    const char *declared = sqlite3_column_decltype(statement, column);
    if (format == LP_FORMAT_TABLE && declared && strcmp(declared, LP_SQL_ADDRESS_TYPE) == 0)
        return LP_SHOW_HEX;
    bool is_text = declared ? strcmp(declared, "TEXT") == 0
                            : sqlite3_column_type(statement, column) == SQLITE_TEXT;
    return is_text ? LP_SHOW_TEXT : LP_SHOW_PLAIN;
}

/* A repeated name gets a number, as in id:1, or JSON would lose the column. */
static lp_names column_names(sqlite3_stmt *statement)
{
    lp_names names = {0};
    lp_text name = {0};
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        for (int repeat = 0; names.texts.count == (size_t)column; repeat++) {
            lp_text_clear(&name);
            lp_text_add_utf8(&name, sqlite3_column_name(statement, column));
            if (repeat) lp_text_printf(&name, ":%d", repeat);
            lp_names_number(&names, lp_text_string(&name));
        }
    }
    lp_text_free(&name);
    return names;
}

/* A blob becomes its SQL literal, which lasts until `space` is used again. */
static const char *text_of(sqlite3_stmt *statement, int column, lp_text *space)
{
    if (sqlite3_column_type(statement, column) != SQLITE_BLOB)
        return (const char *)sqlite3_column_text(statement, column);
    const unsigned char *bytes = sqlite3_column_blob(statement, column);
    lp_text_clear(space);
    lp_text_add(space, "x'");
    for (int i = 0; i < sqlite3_column_bytes(statement, column); i++)
        lp_text_printf(space, "%02X", bytes[i]);
    lp_text_add(space, "'");
    return space->bytes;
}

static void add_row(result_writer *writer, lp_table *table, sqlite3_stmt *statement)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        switch (sqlite3_column_type(statement, column)) {
        case SQLITE_INTEGER: lp_cell_integer(table, sqlite3_column_int64(statement, column)); break;
        case SQLITE_FLOAT: lp_cell_real(table, sqlite3_column_double(statement, column)); break;
        default: lp_cell_text(table, text_of(statement, column, &writer->blob));
        }
    }
}

static lp_status write_table(result_writer *writer, sqlite3_stmt *statement, const lp_names *names,
                             bool has_row, lp_error *err)
{
    const lp_call *call = writer->call;
    lp_table *table = lp_table_new(NULL, 0);
    for (size_t i = 0; i < names->texts.count; i++)
        lp_table_add_column(table,
                            (lp_table_column){names->texts.items[i], names->texts.items[i],
                                              show_of(statement, (int)i, call->format), DECIMALS});
    lp_status status = LP_OK;
    for (bool is_first = true; status == LP_OK && (has_row || is_first); is_first = false) {
        for (size_t rows = 0; has_row && rows < BLOCK_ROWS; rows++) {
            add_row(writer, table, statement);
            status = lp_database_step(statement, &has_row, err);
        }
        if (status != LP_OK) break;
        if (call->format == LP_FORMAT_CSV)
            lp_table_print_csv(table, is_first, call->file);
        else
            call->client->draw_table(call, table);
        lp_table_clear(table);
        status = check_output(call, err);
    }
    lp_table_free(table);
    return status;
}

/* Quicker than SQLite's conversion and than printf, and most cells are integers. */
static void add_integer(lp_text *line, int64_t integer)
{
    char digits[sizeof "-9223372036854775808"], *end = digits + sizeof digits, *first = end;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0) *--first = '-';
    lp_text_add_bytes(line, first, (size_t)(end - first));
}

static void add_json_value(result_writer *writer, lp_text *line, sqlite3_stmt *statement,
                           int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        add_integer(line, sqlite3_column_int64(statement, column));
    else if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        lp_text_add_json(line, text_of(statement, column, &writer->blob));
    else if (type == SQLITE_NULL || !isfinite(sqlite3_column_double(statement, column)))
        lp_text_add(line, "null");
    else /* SQLite writes numbers as JSON does. */
        lp_text_add(line, (const char *)sqlite3_column_text(statement, column));
}

/* Written as text: building each row as a Jansson object took longer than the query. */
static lp_status write_json(result_writer *writer, sqlite3_stmt *statement, const lp_names *names,
                            bool has_row, lp_error *err)
{
    size_t count = names->texts.count;
    lp_text line = {0}, *keys = LP_NEW_ARRAY(lp_text, count);
    for (size_t i = 0; i < count; i++) {
        lp_text_add(&keys[i], i ? ", " : "\n  {");
        lp_text_add_json(&keys[i], names->texts.items[i]);
        lp_text_add(&keys[i], ": ");
    }
    lp_status status = LP_OK;
    while (status == LP_OK && has_row) {
        lp_text_clear(&line);
        lp_text_add(&line, writer->json_rows++ ? "," : "[");
        for (size_t i = 0; i < count; i++) {
            lp_text_add_bytes(&line, keys[i].bytes, keys[i].length);
            add_json_value(writer, &line, statement, (int)i);
        }
        lp_text_add(&line, "}");
        fwrite(line.bytes, 1, line.length, writer->call->file);
        status = check_output(writer->call, err);
        if (status == LP_OK) status = lp_database_step(statement, &has_row, err);
    }
    for (size_t i = 0; i < count; i++) lp_text_free(&keys[i]);
    free(keys);
    lp_text_free(&line);
    return status;
}

static lp_status write_result(result_writer *writer, sqlite3_stmt *statement, lp_error *err)
{
    bool has_row;
    lp_status status = lp_database_step(statement, &has_row, err);
    if (status != LP_OK || !sqlite3_column_count(statement)) return status;
    lp_names names = column_names(statement);
    status = writer->call->format == LP_FORMAT_JSON
                 ? write_json(writer, statement, &names, has_row, err)
                 : write_table(writer, statement, &names, has_row, err);
    lp_names_free(&names);
    return status;
}

lp_status lp_sql_run(const lp_database *database, const char *sql, const lp_call *call,
                     lp_error *err)
{
    result_writer writer = {.call = call};
    sqlite3_stmt *statement = NULL;
    lp_status status = LP_OK;
    while (status == LP_OK &&
           (status = lp_database_prepare(database, &sql, &statement, err)) == LP_OK && statement) {
        status = write_result(&writer, statement, err);
        sqlite3_finalize(statement);
    }
    if (status == LP_OK && call->format == LP_FORMAT_JSON)
        fputs(writer.json_rows ? "\n]\n" : "[]\n", call->file);
    lp_text_free(&writer.blob);
    return status;
}
