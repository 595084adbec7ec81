/* engine/sql/plan.h: from a query's constraints to a scan's columns and bounds.
 * SQLite checks every constraint again, so a plan may let through too much, but never too little.
 */
#ifndef LP_ENGINE_SQL_PLAN_H
#define LP_ENGINE_SQL_PLAN_H
#include "mfir/timed/scan.h"
#include <sqlite3.h>

typedef struct {
    lp_scan_plan scan;
    bool empty; /* No row can pass. */
    /* For a small table: a column to find `sought` in through an index in memory, or -1. */
    int indexed;
    sqlite3_value *sought;
} lp_sql_plan;

/* SQLite's xBestIndex: says which constraints help, and at what cost. */
void lp_sql_offer_plan(const lp_tables *tables, lp_table_id table, sqlite3_index_info *info);
/* The plan that it offered as `text`, now that the constraints' values are known. */
lp_sql_plan lp_sql_bind_plan(lp_table_id table, const char *text, int count,
                             sqlite3_value **values);
#endif
