/* longpole sql: queries over the tables of a recording. */
#include "cli/sql/sql.h"
#include "base/file.h"
#include "cli/workload.h"
#include <string.h>
#include <unistd.h>

enum { MAX_SCRIPT_BYTES = 16 << 20 };

typedef struct {
    lp_words modules;
} sql_options;

static const lp_option options[] = {{LP_OPTION("module", LIST, sql_options, modules, "FILE.so",
                                               "run an analysis module, and add its table")},
                                    {0}};

static lp_status run_text(const lp_database *database, const char *text, lp_report *report,
                          lp_error *err)
{
    text += strspn(text, " \t\r\n");
    if (!*text) return lp_fail(err, LP_BAD_USAGE, "the query is empty; .tables lists the tables");
    return (*text == '.' ? lp_sql_dot_command : lp_sql_run)(database, text, report, err);
}

static lp_status answer(const lp_call *call, const lp_database *database, lp_report *report,
                        lp_error *err)
{
    if (call->operands.count) return run_text(database, call->operands.items[0], report, err);
    if (isatty(STDIN_FILENO)) {
        lp_sql_prompt(database, report);
        return LP_OK;
    }
    char *script = NULL;
    size_t size = 0;
    lp_status status = lp_read_file("-", MAX_SCRIPT_BYTES, &script, &size, err);
    if (status == LP_OK && strlen(script) != size)
        status = lp_fail(err, LP_BAD_INPUT, "standard input is not SQL: it holds a NUL byte");
    if (status == LP_OK) status = run_text(database, script, report, err);
    free(script);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const lp_words *modules = &((sql_options *)call->options)->modules;
    const lp_input input = lp_call_input(call);
    if (!call->operands.count && strcmp(input.path, "-") == 0)
        return lp_fail(err, LP_BAD_USAGE, "give a QUERY when standard input carries the recording");
    lp_report report = {0};
    lp_mfir_file *file = NULL;
    lp_database database = {0};
    lp_status status = lp_report_open(call, &report, err);
    if (status == LP_OK) status = lp_input_open_file(&input, &file, err);
    if (status == LP_OK) status = lp_database_open(file, &database, err);
    for (size_t i = 0; status == LP_OK && i < modules->count; i++)
        status = lp_database_add_module(&database, modules->items[i], err);
    if (status == LP_OK) status = answer(call, &database, &report, err);
    lp_database_close(&database);
    lp_mfir_close(file);
    return lp_report_close(&report, status, err);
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
    .options_size = sizeof(sql_options),
    .run = run};
