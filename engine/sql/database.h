/* engine/sql/database.h: a recording as an SQLite database. Its tables are virtual and read-only.
 * Tables and views that a query makes last until the close. One thread uses it. */
#ifndef LP_ENGINE_SQL_DATABASE_H
#define LP_ENGINE_SQL_DATABASE_H
#include "base/text.h"
#include "mfir/timed/scan.h"
#include <sqlite3.h>

/* The declared type of a column that is best shown in hexadecimal. */
#define LP_SQL_ADDRESS_TYPE "INTEGER ADDRESS"

typedef struct {
    sqlite3 *sqlite;
    lp_tables *tables;
} lp_database;

/* `file` must outlive it. Close it after a failure too. */
lp_status lp_database_open(lp_mfir_file *file, lp_database *database, lp_error *err);
void lp_database_close(lp_database *database); /* Accepts a zeroed one. */

/* Compiles the first statement of *sql, and moves *sql past it. *out is NULL when none is left, and
 * otherwise the caller finalizes it. A failure gives SQLite's message, the place and the tables. */
lp_status lp_database_prepare(const lp_database *database, const char **sql, sqlite3_stmt **out,
                              lp_error *err);
lp_status lp_database_step(sqlite3_stmt *statement, bool *has_row, lp_error *err);

/* Runs the module of longpole/analysis.h in this shared library, and adds the table that it makes.
 */
lp_status lp_database_add_module(const lp_database *database, const char *path, lp_error *err);

/* The parts of lp_database_open(). Each returns SQLite's status. */
int lp_sql_add_tables(sqlite3 *sqlite, lp_tables *tables);
int lp_sql_add_statistics(sqlite3 *sqlite);
#endif
