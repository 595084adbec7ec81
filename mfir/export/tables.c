#include "mfir/export/tables.h"
#include "base/file.h"
#include "base/text.h"

lp_status lp_for_each_row(lp_tables *tables, lp_table_id table, lp_cells_visitor *visit,
                          void *context, lp_error *err)
{
    enum { ROWS_A_REPORT = 1 << 12 };
    const lp_table_schema *schema = &lp_table_schemas[table];
    char *phase = lp_format("exporting %s", schema->name);
    lp_work_done progress = {phase, "flows", 0, 0};
    lp_scan *scan = NULL;
    const lp_cell *row = NULL;
    lp_status status = lp_scan_open(tables, table, NULL, &scan, err);
    for (uint64_t count = 0;
         status == LP_OK && (status = lp_scan_next(scan, &row, err)) == LP_OK && row; count++) {
        if (count % ROWS_A_REPORT == 0)
            status = lp_tables_report(tables, table, row, &progress, err);
        if (status == LP_OK) status = visit(context, schema, row, err);
    }
    lp_scan_close(scan);
    free(phase);
    return status;
}

char *lp_table_definition(lp_table_id table, const char *number_type, const char *address_type)
{
    const lp_table_schema *schema = &lp_table_schemas[table];
    lp_text text = {0};
    lp_text_printf(&text, "CREATE TABLE \"%s\" (", schema->name);
    for (size_t i = 0; i < schema->column_count; i++) {
        const lp_column_schema *column = &schema->columns[i];
        const char *type = column->type == LP_CELL_ADDRESS ? address_type : number_type;
        lp_text_printf(&text, "\n  \"%s\" %s%s -- %s", column->name,
                       column->type == LP_CELL_TEXT ? "TEXT" : type,
                       i + 1 < schema->column_count ? "," : "", column->help);
    }
    lp_text_add(&text, "\n)");
    return lp_text_take(&text);
}

lp_status lp_write_through_file(lp_file_maker *make, void *context, lp_output *output,
                                lp_error *err)
{
    char *folder = NULL;
    lp_status status = lp_temporary_folder(&folder, err);
    if (status != LP_OK) return status;
    char *path = lp_format("%s/export", folder);
    lp_stream *made = NULL;
    status = make(context, path, err);
    if (status == LP_OK) status = lp_stream_open(path, &made, err);
    lp_remove_tree(folder);
    if (status == LP_OK)
        status = lp_stream_copy(made, lp_output_file(output), lp_output_name(output), err);
    lp_stream_close(made);
    free(path);
    free(folder);
    return status;
}
