/* Aggregates that SQLite lacks: median(X), percentile(X, P) and corr(X, Y). Nulls are left out. */
#include "base/alloc.h"
#include "engine/sql/database.h"
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

typedef struct {
    LP_ARRAY(double) values; /* For corr, X and Y in turn. */
    double share;
} gathered;

static gathered *gather(sqlite3_context *context, int count, sqlite3_value **values)
{
    gathered *all = sqlite3_aggregate_context(context, sizeof *all);
    if (!all) lp_out_of_memory(sizeof *all);
    for (int i = 0; i < count; i++)
        if (sqlite3_value_type(values[i]) == SQLITE_NULL) return all;
    for (int i = 0; i < count; i++) LP_PUSH(all->values, sqlite3_value_double(values[i]));
    return all;
}

static void step_percentile(sqlite3_context *context, int count, sqlite3_value **values)
{
    double share = count == 2 ? sqlite3_value_double(values[1]) / 100 : 0.5;
    if (share >= 0 && share <= 1)
        gather(context, 1, values)->share = share;
    else
        sqlite3_result_error(context, "percentile(X, P) takes a P from 0 to 100", -1);
}

static void end_percentile(sqlite3_context *context)
{
    gathered *all = sqlite3_aggregate_context(context, 0);
    if (!all || !all->values.count) return;
    gsl_sort(all->values.items, 1, all->values.count);
    sqlite3_result_double(context, gsl_stats_quantile_from_sorted_data(
                                       all->values.items, 1, all->values.count, all->share));
    free(all->values.items);
}

static void step_correlation(sqlite3_context *context, int count, sqlite3_value **values)
{
    gather(context, count, values);
}

static void end_correlation(sqlite3_context *context)
{
    gathered *all = sqlite3_aggregate_context(context, 0);
    if (!all || !all->values.count) return;
    double *pairs = all->values.items;
    sqlite3_result_double(context,
                          gsl_stats_correlation(pairs, 2, pairs + 1, 2, all->values.count / 2));
    free(pairs);
}

int lp_sql_add_statistics(sqlite3 *sqlite)
{
    static const struct {
        const char *name;
        int arguments;
        void (*step)(sqlite3_context *, int, sqlite3_value **);
        void (*end)(sqlite3_context *);
    } aggregates[] = {{"median", 1, step_percentile, end_percentile},
                      {"percentile", 2, step_percentile, end_percentile},
                      {"corr", 2, step_correlation, end_correlation}};
    int result = SQLITE_OK;
    for (size_t i = 0; i < LP_COUNT_OF(aggregates) && result == SQLITE_OK; i++)
        result = sqlite3_create_function(sqlite, aggregates[i].name, aggregates[i].arguments,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, NULL,
                                         aggregates[i].step, aggregates[i].end);
    return result;
}
