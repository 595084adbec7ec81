/* The prompt of `longpole sql`, with line editing, and completion of tables and columns. */
#include "cli/screens/screens.h"
#include "engine/commands/explain.h"
#include <readline/history.h>
#include <readline/readline.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

#define HELP "End a query with ;  Tab completes.  .tables  .schema TABLE  .quit"
enum { STEPS_BETWEEN_CHECKS = 1000 };

/* Neither a signal handler nor readline's hooks take a context. */
static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    interrupted = number;
}

static int is_interrupted(void *unused)
{
    (void)unused;
    return interrupted;
}

static int abandon_line(void)
{
    if (!interrupted) return 0;
    rl_replace_line("", 0);
    rl_done = 1;
    return 0;
}

/* Each table's name, then its columns. NULL past the last. */
static const char *word_at(size_t position)
{
    for (const lp_table_schema *table = lp_table_schemas; table < lp_table_schemas + LP_TABLE_COUNT;
         table++) {
        if (position <= table->column_count)
            return position ? table->columns[position - 1].name : table->name;
        position -= table->column_count + 1;
    }
    return NULL;
}

static char *next_completion(const char *start, int is_continued)
{
    static size_t position;
    if (!is_continued) position = 0;
    for (const char *word; (word = word_at(position++));)
        if (strncasecmp(word, start, strlen(start)) == 0) return lp_strdup(word);
    return NULL;
}

static void answer(const lp_call *call, const char *entry)
{
    lp_error err;
    lp_status status = LP_OK;
    add_history(entry);
    if (lp_starts_with(entry, ".help"))
        fputs(HELP "\n", stderr);
    else
        status = lp_sql_answer(call, entry, &err);
    fflush(call->file);
    if (status != LP_OK) lp_complain("%s", err.message);
}

void lp_show_sql(lp_report *report, const lp_call *call)
{
    (void)report;
    const lp_sql_work *own = call->own;
    if (!own->wants_prompt) return; /* The rows were written as they came. */
    static char word_breaks[] = " \t\n,.()=<>+-*/";
    rl_outstream = stderr;
    rl_completer_word_break_characters = word_breaks;
    rl_completion_entry_function = next_completion;
    rl_event_hook = abandon_line;
    signal(SIGINT, on_interrupt);
    sqlite3_progress_handler(own->database.sqlite, STEPS_BETWEEN_CHECKS, is_interrupted, NULL);
    fputs(HELP "\n", stderr);
    lp_text entry = {0};
    for (char *line; (line = readline(entry.length ? "...> " : "sql> ")); interrupted = 0) {
        lp_text_add(&entry, entry.length ? "\n" : "");
        lp_text_add(&entry, entry.length ? line : line + strspn(line, " \t"));
        free(line);
        const char *text = lp_text_string(&entry);
        if (lp_starts_with(text, ".quit") || lp_starts_with(text, ".exit")) break;
        bool complete = *text == '.' || sqlite3_complete(text);
        if (complete && !interrupted) answer(call, text);
        if (complete || interrupted) lp_text_clear(&entry);
    }
    lp_text_free(&entry);
}
