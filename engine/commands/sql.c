/* longpole sql: queries over the tables of a recording. */
#include "base/file.h"
#include "engine/commands/explain.h"
#include "engine/sql/answers.h"
#include <string.h>
#include <unistd.h>

enum { MAX_SCRIPT_BYTES = 16 << 20, STEPS_BETWEEN_CHECKS = 100000 };

static const lp_option options[] = {{LP_OPTION("module", LIST, lp_sql_work, modules, "FILE.so",
                                               "run an analysis module, and add its table")},
                                    {0}};

lp_status lp_sql_answer(const lp_call *call, const char *text, lp_error *err)
{
    const lp_database *database = &((lp_sql_work *)call->own)->database;
    text += strspn(text, " \t\r\n");
    if (!*text) return lp_fail(err, LP_BAD_USAGE, "the query is empty; .tables lists the tables");
    return (*text == '.' ? lp_sql_dot_command : lp_sql_run)(database, text, call, err);
}

static int is_cancelled(void *call)
{
    return lp_call_is_cancelled(call);
}

static lp_status answer(lp_call *call, const char *text, lp_error *err)
{
    sqlite3_progress_handler(((lp_sql_work *)call->own)->database.sqlite, STEPS_BETWEEN_CHECKS,
                             is_cancelled, call);
    lp_status status = lp_sql_answer(call, text, err);
    return status != LP_OK && lp_call_is_cancelled(call)
               ? lp_fail(err, LP_INTERRUPTED, "interrupted")
               : status;
}

static lp_status answer_script(lp_call *call, lp_error *err)
{
    char *script = NULL;
    size_t size = 0;
    lp_status status = lp_read_file("-", MAX_SCRIPT_BYTES, &script, &size, err);
    if (status == LP_OK && strlen(script) != size)
        status = lp_fail(err, LP_BAD_INPUT, "standard input is not SQL: it holds a NUL byte");
    if (status == LP_OK) status = answer(call, script, err);
    free(script);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_sql_work *own = call->own;
    if (!call->operands.count && strcmp(call->input, "-") == 0)
        return lp_fail(err, LP_BAD_USAGE, "give a QUERY when standard input carries the recording");
    lp_status status = lp_input_open_file(&call->workload.input, &own->file, err);
    if (status == LP_OK) status = lp_database_open(own->file, &own->database, err);
    for (size_t i = 0; status == LP_OK && i < own->modules.count; i++)
        status = lp_database_add_module(&own->database, own->modules.items[i], err);
    own->wants_prompt = !call->operands.count && call->client && isatty(STDIN_FILENO);
    if (status != LP_OK || own->wants_prompt) return status;
    return call->operands.count ? answer(call, call->operands.items[0], err)
                                : answer_script(call, err);
}

static void release(void *work)
{
    lp_sql_work *own = work;
    lp_database_close(&own->database);
    lp_mfir_close(own->file);
}

const lp_command lp_sql_command = {
    .name = "sql",
    .topic = LP_TOPIC_EXPLAIN,
    .summary = "query a recording in SQL",
    .description =
        "Runs QUERY, in SQLite's dialect, over the tables of INPUT, which it cannot change. "
        "Without a QUERY it gives a prompt, or reads a script from standard input. "
        "'.tables' lists the tables, and '.schema TABLE' explains the columns.",
    .examples = "longpole sql run.mfir 'SELECT function, count(*) FROM squashes GROUP BY 1'\n"
                "longpole sql run.mfir 'SELECT * FROM events WHERE cycle BETWEEN 5000 AND 5010'\n"
                "longpole sql run.mfir '.schema flows'",
    .takes = LP_TAKES_INPUT | LP_TAKES_REPORT,
    .operands = "[QUERY]",
    .max_operands = 1,
    .options = options,
    .size = sizeof(lp_sql_work),
    .run = run,
    .release = release,
};
