/* engine/sql/answers.h: the rows of a query, written as a call's answer. */
#ifndef LP_ENGINE_SQL_ANSWERS_H
#define LP_ENGINE_SQL_ANSWERS_H
#include "engine/call/call.h"
#include "engine/sql/database.h"

lp_status lp_sql_run(const lp_database *database, const char *sql, const lp_call *call,
                     lp_error *err);
lp_status lp_sql_dot_command(const lp_database *database, const char *line, const lp_call *call,
                             lp_error *err);
#endif
