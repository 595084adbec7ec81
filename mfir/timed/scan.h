/* mfir/timed/scan.h: the tables of mfir/schema/tables.h, row by row, for SQL and the exporters.
 * It works on any MFIR file: without the timed layer, `flows` has no times and the timed tables
 * cannot be scanned. Any number of scans may be open at once, all in one thread. */
#ifndef LP_MFIR_TIMED_SCAN_H
#define LP_MFIR_TIMED_SCAN_H
#include "mfir/file.h"
#include "mfir/schema/tables.h"

typedef struct lp_tables lp_tables;
typedef struct lp_scan lp_scan;

/* `text` for a column of LP_CELL_TEXT, null when NULL; else `number`, null when LP_NULL_VALUE. */
typedef union {
    int64_t number;
    const char *text;
} lp_cell;

/* Bounds are hints: they skip chunks and seek, and the scan may still give rows outside them. Those
 * on columns of LP_CELL_FLOW and LP_CELL_CYCLE help; one on lp_scan_key() makes a quick look-up. */
typedef struct {
    uint64_t columns; /* Bit n: column n is wanted. The others may hold anything. */
    uint64_t bounded; /* Bit n: only rows whose column n is within bounds[n] are wanted. */
    lp_range bounds[LP_MAX_VIEW_COLUMNS];
} lp_scan_plan;

/* `file` must outlive it, and it must outlive its scans. */
lp_status lp_tables_open(lp_mfir_file *file, lp_tables **out, lp_error *err);
void lp_tables_close(lp_tables *tables); /* Accepts NULL. */
bool lp_tables_has(const lp_tables *tables, lp_table_id table);
uint64_t lp_tables_estimate_rows(const lp_tables *tables, lp_table_id table);
/* The column by which a few rows can be found without reading the rest, or -1. */
int lp_scan_key(const lp_tables *tables, lp_table_id table);

/* Tells the file's watch how far through the flows a row of a whole scan lies. *progress has the
 * phase and the unit, and starts with nothing done. */
lp_status lp_tables_report(const lp_tables *tables, lp_table_id table, const lp_cell *row,
                           lp_work_done *progress, lp_error *err);

/* A NULL plan gives every column of every row. A table that the file lacks is LP_UNSUPPORTED. */
lp_status lp_scan_open(lp_tables *tables, lp_table_id table, const lp_scan_plan *plan,
                       lp_scan **out, lp_error *err);
/* Gives a cell for each column, lasting until the next call, or NULL at the end. */
lp_status lp_scan_next(lp_scan *scan, const lp_cell **row, lp_error *err);
/* A number that the last row given has in every scan of its table, and no other row has. */
int64_t lp_scan_row_id(const lp_scan *scan);
void lp_scan_close(lp_scan *scan); /* Accepts NULL. */
#endif
