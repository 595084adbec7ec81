/* One table as CSV (RFC 4180). A null is an empty field, and an address is in hexadecimal. */
#include "base/text.h"
#include "mfir/export/tables.h"

typedef struct {
    lp_output *output;
    lp_text line;
} exporter;

/* printf would take most of the time. */
static void add_digits(lp_text *line, uint64_t value, unsigned base)
{
    char digits[20], *first = digits + sizeof digits;
    do *--first = "0123456789abcdef"[base == 16 ? value % 16 : value % 10];
    while ((value = base == 16 ? value / 16 : value / 10));
    lp_text_add_bytes(line, first, (size_t)(digits + sizeof digits - first));
}

static void add_cell(lp_text *line, lp_cell_type type, lp_cell cell)
{
    if (type == LP_CELL_TEXT) {
        if (cell.text) lp_text_add_csv(line, cell.text);
    } else if (cell.number != LP_NULL_VALUE && type == LP_CELL_ADDRESS) {
        lp_text_add(line, "0x");
        add_digits(line, (uint64_t)cell.number, 16);
    } else if (cell.number != LP_NULL_VALUE) {
        if (cell.number < 0) lp_text_add(line, "-");
        add_digits(line, (uint64_t)llabs(cell.number), 10);
    }
}

static lp_status write_row(void *context, const lp_table_schema *schema, const lp_cell *row,
                           lp_error *err)
{
    exporter *self = context;
    lp_text_clear(&self->line);
    for (size_t i = 0; i < schema->column_count; i++) {
        add_cell(&self->line, schema->columns[i].type, row[i]);
        lp_text_add_bytes(&self->line, i + 1 < schema->column_count ? "," : "\n", 1);
    }
    return lp_output_write(self->output, self->line.bytes, self->line.length, err);
}

lp_status lp_write_csv(lp_tables *tables, lp_table_id table, lp_output *output, lp_error *err)
{
    const lp_table_schema *schema = &lp_table_schemas[table];
    for (size_t i = 0; i < schema->column_count; i++)
        fprintf(lp_output_file(output), "%s%c", schema->columns[i].name,
                i + 1 < schema->column_count ? ',' : '\n');
    exporter self = {.output = output};
    lp_status status = lp_for_each_row(tables, table, write_row, &self, err);
    lp_text_free(&self.line);
    return status;
}
