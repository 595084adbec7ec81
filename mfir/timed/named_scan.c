#include "mfir/timed/named_scan.h"
#include "base/alloc.h"
#include <string.h>

/* A request, with its names turned into numbers. */
typedef struct {
    lp_table_id table;
    size_t columns[LP_ANALYSIS_MAX_COLUMNS], count, bounded;
    lp_scan_plan plan;
} resolved_scan;

static lp_status want_column(resolved_scan *scan, const char *name, size_t *column, lp_error *err)
{
    const lp_table_schema *schema = &lp_table_schemas[scan->table];
    for (*column = 0; *column < schema->column_count; ++*column) {
        if (strcmp(schema->columns[*column].name, name) != 0) continue;
        scan->plan.columns |= UINT64_C(1) << *column;
        return LP_OK;
    }
    return lp_fail(err, LP_BAD_INPUT, "the table %s has no column %s", schema->name, name);
}

static lp_status resolve(const lp_analysis_scan *asked, resolved_scan *scan, lp_error *err)
{
    if (!asked->table || !asked->columns)
        return lp_fail(err, LP_BAD_INPUT, "a scan needs a table and columns");
    while (strcmp(lp_table_schemas[scan->table].name, asked->table) != 0)
        if (++scan->table == LP_TABLE_COUNT)
            return lp_fail(err, LP_BAD_INPUT, "there is no table %s", asked->table);
    lp_status status = LP_OK;
    for (; status == LP_OK && asked->columns[scan->count]; scan->count++) {
        if (scan->count == LP_ANALYSIS_MAX_COLUMNS)
            return lp_fail(err, LP_BAD_INPUT, "a scan takes at most %d columns",
                           LP_ANALYSIS_MAX_COLUMNS);
        status = want_column(scan, asked->columns[scan->count], &scan->columns[scan->count], err);
    }
    if (status != LP_OK || !asked->bounded) return status;
    if ((status = want_column(scan, asked->bounded, &scan->bounded, err)) != LP_OK) return status;
    if (lp_table_schemas[scan->table].columns[scan->bounded].type == LP_CELL_TEXT)
        return lp_fail(err, LP_BAD_INPUT, "%s is text, and cannot be bounded", asked->bounded);
    scan->plan.bounded = UINT64_C(1) << scan->bounded;
    scan->plan.bounds[scan->bounded] =
        (lp_range){LP_MAX(asked->min, LP_NULL_VALUE + 1), asked->max};
    return LP_OK;
}

static lp_datum datum_of(lp_cell_type type, lp_cell cell)
{
    if (type == LP_CELL_TEXT)
        return (lp_datum){cell.text ? LP_DATUM_TEXT : LP_DATUM_NULL, .text = cell.text};
    return cell.number == LP_NULL_VALUE ? (lp_datum){0}
                                        : (lp_datum){LP_DATUM_INTEGER, .integer = cell.number};
}

static bool is_within_bounds(const resolved_scan *scan, const lp_cell *cells)
{
    lp_range bounds = scan->plan.bounds[scan->bounded];
    return !scan->plan.bounded ||
           (cells[scan->bounded].number >= bounds.min && cells[scan->bounded].number <= bounds.max);
}

lp_status lp_scan_by_name(lp_tables *tables, const lp_analysis_scan *asked, lp_row_visitor *visit,
                          void *context, lp_error *err)
{
    resolved_scan wanted = {0};
    lp_scan *scan = NULL;
    const lp_cell *cells = NULL;
    lp_status status = resolve(asked, &wanted, err);
    if (status == LP_OK) status = lp_scan_open(tables, wanted.table, &wanted.plan, &scan, err);
    while (status == LP_OK && (status = lp_scan_next(scan, &cells, err)) == LP_OK && cells) {
        if (!is_within_bounds(&wanted, cells)) continue;
        lp_datum row[LP_ANALYSIS_MAX_COLUMNS];
        for (size_t i = 0; i < wanted.count; i++)
            row[i] = datum_of(lp_table_schemas[wanted.table].columns[wanted.columns[i]].type,
                              cells[wanted.columns[i]]);
        status = visit(context, row, err);
    }
    lp_scan_close(scan);
    return status;
}
