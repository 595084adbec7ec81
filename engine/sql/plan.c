/* A plan travels through SQLite as text, which EXPLAIN QUERY PLAN shows: the wanted columns as a
 * mask in hexadecimal, then a column and a comparison for each value, as in "403 cycle> cycle<". */
#include "engine/sql/plan.h"
#include "base/alloc.h"
#include <math.h>
#include <string.h>

enum { EQUAL = '=', AT_LEAST = '>', AT_MOST = '<', INDEXED = '#' };
/* The planner's guesses, in rows read. */
enum { SEEK_COST = 20, ROWS_FOR_A_VALUE = 8, NARROWING_BY_A_BOUND = 16 };

static bool is_small(lp_table_id table)
{
    return table != LP_TABLE_flows && !lp_table_schemas[table].timed;
}

/* How a constraint helps, or 0. */
static char use_of(const lp_tables *tables, lp_table_id table, sqlite3_index_info *info, int number)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[number];
    if (!constraint->usable || constraint->iColumn < 0) return 0;
    lp_cell_type type = lp_table_schemas[table].columns[constraint->iColumn].type;
    bool seekable = constraint->iColumn == lp_scan_key(tables, table) || type == LP_CELL_FLOW ||
                    type == LP_CELL_CYCLE;
    switch (constraint->op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        if (seekable) return EQUAL;
        return is_small(table) &&
                       sqlite3_stricmp(sqlite3_vtab_collation(info, number), "BINARY") == 0
                   ? INDEXED
                   : 0;
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_GT: return seekable ? AT_LEAST : 0;
    case SQLITE_INDEX_CONSTRAINT_LE:
    case SQLITE_INDEX_CONSTRAINT_LT: return seekable ? AT_MOST : 0;
    default: return 0;
    }
}

void lp_sql_offer_plan(const lp_tables *tables, lp_table_id table, sqlite3_index_info *info)
{
    int key = lp_scan_key(tables, table), values = 0;
    double all = (double)lp_tables_estimate_rows(tables, table), rows = all, cost = all;
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "%llx", info->colUsed);
    for (int i = 0; i < info->nConstraint; i++) {
        char use = use_of(tables, table, info, i);
        if (!use) continue;
        int column = info->aConstraint[i].iColumn;
        info->aConstraintUsage[i].argvIndex = ++values;
        sqlite3_str_appendf(text, " %s%c", lp_table_schemas[table].columns[column].name, use);
        rows = use == EQUAL || use == INDEXED ? fmin(rows, ROWS_FOR_A_VALUE)
                                              : rows / NARROWING_BY_A_BOUND;
        /* Without the key, at least a chunk is searched. */
        cost = fmin(cost, rows + (column == key || use == INDEXED ? 0 : LP_TABLE_CHUNK_ROWS));
    }
    /* A table with no key is always read from its start, and so must be a join's outer loop. */
    info->estimatedCost = SEEK_COST + (key < 0 ? all : cost);
    info->estimatedRows = (sqlite3_int64)rows + 1;
    info->idxStr = sqlite3_str_finish(text);
    info->needToFreeIdxStr = 1;
}

static void add_bound(lp_sql_plan *plan, int column, char use, sqlite3_value *value)
{
    /* A real is cut towards zero, which keeps every integer that passes. */
    int64_t limit = sqlite3_value_int64(value);
    lp_range *bounds = &plan->scan.bounds[column];
    uint64_t bit = UINT64_C(1) << column;
    if (!(plan->scan.bounded & bit)) *bounds = (lp_range){LP_NULL_VALUE + 1, INT64_MAX};
    plan->scan.bounded |= bit;
    if (use != AT_MOST) bounds->min = LP_MAX(bounds->min, limit);
    if (use != AT_LEAST) bounds->max = LP_MIN(bounds->max, limit);
    plan->empty |= bounds->min > bounds->max;
}

static int column_named(const lp_table_schema *schema, const char *name, size_t length)
{
    int column = 0;
    while (strncmp(schema->columns[column].name, name, length) != 0 ||
           schema->columns[column].name[length])
        column++;
    return column;
}

lp_sql_plan lp_sql_bind_plan(lp_table_id table, const char *text, int count, sqlite3_value **values)
{
    const lp_table_schema *schema = &lp_table_schemas[table];
    char *at;
    lp_sql_plan plan = {.scan.columns = strtoull(text, &at, 16), .indexed = -1};
    for (int i = 0; i < count; i++) {
        const char *name = at + 1;
        at += 1 + strcspn(name, " ");
        int column = column_named(schema, name, (size_t)(at - 1 - name));
        plan.scan.columns |= UINT64_C(1) << column;
        int type = sqlite3_value_type(values[i]);
        plan.empty |= type == SQLITE_NULL;
        if (at[-1] != INDEXED) {
            if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
                add_bound(&plan, column, at[-1], values[i]);
        } else if (type ==
                   (schema->columns[column].type == LP_CELL_TEXT ? SQLITE_TEXT : SQLITE_INTEGER)) {
            plan.indexed = column;
            plan.sought = values[i];
        }
    }
    if (plan.scan.bounded) plan.indexed = -1;
    return plan;
}
