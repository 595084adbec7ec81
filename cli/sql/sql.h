/* cli/sql/sql.h: running SQL for a person or a script. */
#ifndef LP_CLI_SQL_SQL_H
#define LP_CLI_SQL_SQL_H
#include "cli/report.h"
#include "engine/sql/database.h"

/* Runs each statement, and writes its rows as they come. In JSON, all of them make one array. */
lp_status lp_sql_run(const lp_database *database, const char *sql, lp_report *report,
                     lp_error *err);
/* The same for a line that starts with a dot. */
lp_status lp_sql_dot_command(const lp_database *database, const char *line, lp_report *report,
                             lp_error *err);
/* Reads statements from the terminal until the user leaves. */
void lp_sql_prompt(const lp_database *database, lp_report *report);
#endif
