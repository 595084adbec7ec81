/* Storing a table's cells, and writing them for programs: CSV and JSON. */
#include "base/text.h"
#include "engine/data/table_cells.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

lp_table *lp_table_new(const lp_table_column *columns, size_t count)
{
    lp_table *table = LP_NEW(lp_table);
    for (size_t i = 0; i < count; i++) lp_table_add_column(table, columns[i]);
    return table;
}

void lp_table_add_column(lp_table *table, lp_table_column column)
{
    assert(table->cells.count == 0);
    column.key =
        column.show == LP_SHOW_BAR ? NULL : lp_names_intern(&table->column_names, column.key);
    column.heading = lp_names_intern(&table->column_names, column.heading);
    LP_PUSH(table->columns, column);
}

void lp_table_clear(lp_table *table)
{
    for (size_t i = 0; i < table->cells.count; i++)
        if (table->cells.items[i].type == LP_STORED_TEXT) free(table->cells.items[i].text);
    table->cells.count = 0;
}

void lp_table_free(lp_table *table)
{
    if (!table) return;
    lp_table_clear(table);
    lp_names_free(&table->column_names);
    free(table->cells.items);
    free(table->columns.items);
    free(table);
}

size_t lp_table_rows(const lp_table *table)
{
    if (!table->columns.count) return 0;
    assert(table->cells.count % table->columns.count == 0);
    return table->cells.count / table->columns.count;
}

void lp_cell_text(lp_table *table, const char *text)
{
    LP_PUSH(table->cells,
            (lp_stored_cell){text ? LP_STORED_TEXT : LP_STORED_NULL, .text = lp_strdup(text)});
}

void lp_cell_printf(lp_table *table, const char *format, ...)
{
    lp_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lp_text_vprintf(&text, format, arguments);
    va_end(arguments);
    LP_PUSH(table->cells, (lp_stored_cell){LP_STORED_TEXT, .text = lp_text_take(&text)});
}

static bool next_is_hex(const lp_table *table)
{
    return table->columns.items[table->cells.count % table->columns.count].show == LP_SHOW_HEX;
}

void lp_cell_count(lp_table *table, uint64_t count)
{
    if (next_is_hex(table))
        lp_cell_printf(table, "0x%" PRIx64, count);
    else
        LP_PUSH(table->cells, (lp_stored_cell){LP_STORED_COUNT, .count = count});
}

void lp_cell_integer(lp_table *table, int64_t integer)
{
    if (integer >= 0 || next_is_hex(table))
        lp_cell_count(table, (uint64_t)integer);
    else
        LP_PUSH(table->cells, (lp_stored_cell){LP_STORED_INTEGER, .integer = integer});
}

void lp_cell_real(lp_table *table, double real)
{
    LP_PUSH(table->cells,
            (lp_stored_cell){isfinite(real) ? LP_STORED_REAL : LP_STORED_NULL, .real = real});
}

void lp_cell_null(lp_table *table)
{
    lp_cell_text(table, NULL);
}

void lp_cell_style(lp_table *table, lp_style style)
{
    table->cells.items[table->cells.count - 1].style = style;
}

void lp_table_add_constant(lp_table *table, const char *key, json_t *value)
{
    if (lp_names_find(&table->column_names, key) >= 0) {
        json_decref(value);
        return;
    }
    const size_t width = table->columns.count, count = table->cells.count;
    lp_stored_cell *cells = table->cells.items;
    memset(&table->cells, 0, sizeof table->cells);
    lp_table_add_column(table, (lp_table_column){.key = key});
    for (size_t i = 0; i < count; i++) {
        LP_PUSH(table->cells, cells[i]);
        if ((i + 1) % width) continue;
        if (json_is_integer(value))
            lp_cell_integer(table, json_integer_value(value));
        else
            lp_cell_text(table, json_string_value(value));
    }
    free(cells);
    json_decref(value);
}

static void add_csv_cell(lp_text *line, const lp_stored_cell *cell)
{
    switch (cell->type) {
    case LP_STORED_NULL: break;
    case LP_STORED_TEXT: lp_text_add_csv(line, cell->text); break;
    case LP_STORED_COUNT: lp_text_printf(line, "%" PRIu64, cell->count); break;
    case LP_STORED_INTEGER: lp_text_printf(line, "%" PRId64, cell->integer); break;
    case LP_STORED_REAL: lp_text_printf(line, "%.15g", cell->real); break;
    }
}

/* `cells` is a row, or NULL for the header. */
static void print_csv_line(const lp_table *table, const lp_stored_cell *cells, FILE *file)
{
    lp_text line = {0};
    const char *separator = "";
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->columns.items[i].key) continue;
        lp_text_add(&line, separator);
        separator = ",";
        if (cells)
            add_csv_cell(&line, &cells[i]);
        else
            lp_text_add_csv(&line, table->columns.items[i].key);
    }
    /* Readers skip an empty line, so a lone empty field is written out. */
    fprintf(file, "%s\n", line.length ? line.bytes : "\"\"");
    lp_text_free(&line);
}

void lp_table_print_csv(const lp_table *table, bool with_header, FILE *file)
{
    if (with_header) print_csv_line(table, NULL, file);
    for (size_t row = 0; row < lp_table_rows(table); row++)
        print_csv_line(table, lp_table_cell(table, row, 0), file);
}

static json_t *cell_json(const lp_stored_cell *cell)
{
    switch (cell->type) {
    case LP_STORED_TEXT: return lp_json_text(cell->text);
    case LP_STORED_COUNT: return lp_json_count(cell->count);
    case LP_STORED_INTEGER: return json_integer(cell->integer);
    case LP_STORED_REAL: return json_real(cell->real);
    default: return json_null();
    }
}

json_t *lp_table_json(const lp_table *table)
{
    json_t *rows = json_array();
    lp_text key = {0};
    for (size_t row = 0; row < lp_table_rows(table); row++) {
        json_t *object = json_object();
        for (size_t i = 0; i < table->columns.count; i++) {
            if (!table->columns.items[i].key) continue;
            lp_text_clear(&key);
            lp_text_add_utf8(&key, table->columns.items[i].key);
            json_object_set_new_nocheck(object, lp_text_string(&key),
                                        cell_json(lp_table_cell(table, row, i)));
        }
        json_array_append_new(rows, object);
    }
    lp_text_free(&key);
    return rows;
}

json_t *lp_rows_json(lp_table *table)
{
    json_t *rows = lp_table_json(table);
    lp_table_free(table);
    return rows;
}
