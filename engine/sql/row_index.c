#include "engine/sql/row_index.h"

static void add_row(lp_row_index *index, const lp_table_schema *schema, const lp_cell *cells,
                    int64_t id)
{
    lp_indexed_row row = {.id = id};
    for (uint64_t left = index->columns; left; left &= left - 1) {
        size_t i = (size_t)__builtin_ctzll(left);
        if (i >= schema->column_count) break;
        row.cells[i] = cells[i];
        if (schema->columns[i].type == LP_CELL_TEXT)
            row.cells[i].text = lp_names_intern(&index->texts, cells[i].text);
    }
    LP_PUSH(index->rows, row);
}

/* A text is known by the address of its one copy. */
static void chain_rows(lp_row_index *index, bool by_text)
{
    for (size_t number = index->rows.count; number > 0; number--) {
        lp_indexed_row *row = &index->rows.items[number - 1];
        lp_cell cell = row->cells[index->column];
        uint64_t *first =
            lp_map_at(&index->first_rows, by_text ? (uintptr_t)cell.text : (uint64_t)cell.number);
        row->next = *first;
        *first = number;
    }
}

static lp_status build(lp_row_index *index, lp_tables *tables, lp_table_id table, lp_error *err)
{
    const lp_table_schema *schema = &lp_table_schemas[table];
    lp_scan *scan = NULL;
    const lp_cell *cells = NULL;
    lp_status status =
        lp_scan_open(tables, table, &(lp_scan_plan){.columns = index->columns}, &scan, err);
    while (status == LP_OK && (status = lp_scan_next(scan, &cells, err)) == LP_OK && cells)
        add_row(index, schema, cells, lp_scan_row_id(scan));
    lp_scan_close(scan);
    chain_rows(index, schema->columns[index->column].type == LP_CELL_TEXT);
    index->built = status == LP_OK;
    return status;
}

lp_status lp_row_index_find(lp_row_index *index, lp_tables *tables, lp_table_id table,
                            const lp_sql_plan *plan, size_t *first, lp_error *err)
{
    *first = 0;
    if (!index->built || index->column != plan->indexed || index->columns != plan->scan.columns) {
        lp_row_index_free(index);
        *index = (lp_row_index){.column = plan->indexed, .columns = plan->scan.columns};
        lp_status status = build(index, tables, table, err);
        if (status != LP_OK) return status;
    }
    uint64_t key = (uint64_t)sqlite3_value_int64(plan->sought);
    if (sqlite3_value_type(plan->sought) == SQLITE_TEXT) {
        int64_t number =
            lp_names_find(&index->texts, (const char *)sqlite3_value_text(plan->sought));
        if (number < 0) return LP_OK;
        key = (uintptr_t)index->texts.texts.items[number];
    }
    const uint64_t *found = lp_map_find(&index->first_rows, key);
    if (found) *first = *found;
    return LP_OK;
}

void lp_row_index_free(lp_row_index *index)
{
    free(index->rows.items);
    lp_names_free(&index->texts);
    lp_map_free(&index->first_rows);
    *index = (lp_row_index){0};
}
