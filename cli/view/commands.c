/* What the `:` prompt understands. Running, completion and help all come from one table. */
#include "base/number.h"
#include "base/suggest.h"
#include "cli/view/state.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_WORDS = 16 };

/* The words after a command's name. They end with NULL. */
typedef struct {
    char *words[MOST_WORDS + 1];
    bool quoted[MOST_WORDS];
    size_t count;
} arguments;

typedef struct {
    const char *name, *usage, *help;
    lp_status (*run)(lp_viewer *view, arguments *given, lp_error *err);
    size_t least, most;
    const char *choices; /* For completion: words, or "*" for the names of rows. */
} command;

/* Blanks part the words, but not within quotes. */
static lp_status split(char *line, arguments *out, lp_error *err)
{
    *out = (arguments){0};
    while (*(line += strspn(line, " "))) {
        if (out->count == MOST_WORDS) return lp_fail(err, LP_BAD_USAGE, "too many words");
        out->quoted[out->count] = *line == '"';
        char *to = out->words[out->count++] = line;
        bool in_quotes = false;
        for (; *line && (in_quotes || *line != ' '); line++)
            if (*line == '"')
                in_quotes = !in_quotes;
            else
                *to++ = *line;
        if (in_quotes) return lp_fail(err, LP_BAD_USAGE, "a quote is not closed");
        line += *line != '\0';
        *to = '\0';
    }
    return LP_OK;
}

/* Removes KEY=VALUE from the words, and returns the value; or NULL. */
static const char *take(arguments *given, const char *key)
{
    const char *value = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < given->count; i++) {
        if (!given->quoted[i] && lp_starts_with(given->words[i], key)) {
            value = given->words[i] + strlen(key);
            continue;
        }
        given->quoted[kept] = given->quoted[i];
        given->words[kept++] = given->words[i];
    }
    given->words[given->count = kept] = NULL;
    return value;
}

static bool is(const char *word, const char *wanted)
{
    return word && lp_same_name(word, wanted);
}

/* Makes the caller say how the command is used. */
static lp_status misused(lp_error *err)
{
    return lp_fail(err, LP_BAD_USAGE, "%s", "");
}

static lp_status between_marks(const lp_pane *pane, char *const *names, lp_range *out,
                               lp_error *err)
{
    *out = (lp_range){INT64_MAX, INT64_MIN};
    for (int i = 0; i < 2; i++) {
        const char *name = names[i] + (names[i][0] == '\'');
        unsigned char letter = (unsigned char)*name;
        if (!letter || name[1] || letter >= LP_MARK_NAMES || !pane->marked[letter])
            return lp_fail(err, LP_BAD_USAGE, "there is no mark %s; m and a letter sets one", name);
        int64_t cycle = pane->marks[letter].cycle;
        *out = (lp_range){LP_MIN(out->min, cycle), LP_MAX(out->max, cycle)};
    }
    return LP_OK;
}

static lp_status run_search(lp_viewer *view, arguments *given, lp_error *err)
{
    lp_search_terms terms = {0};
    terms.rows = take(given, "rows=");
    terms.fields = take(given, "fields=");
    terms.mask = take(given, "mask=");
    terms.min = take(given, "min=");
    terms.pattern = given->words[0];
    return given->count > 1 ? misused(err) : lp_begin_search(view, terms, err);
}

/* The pattern that finds this value and no other. */
static char *pattern_for(const lp_field *field)
{
    if (!field->word) return lp_strdup(lp_field_text(field).text);
    lp_text pattern = {0};
    lp_text_add(&pattern, "^");
    for (const char *at = field->word; *at; at++)
        lp_text_printf(&pattern, "%s%c", strchr("^$.*+?()[{|\\", *at) ? "\\" : "", *at);
    lp_text_add(&pattern, "$");
    return lp_text_take(&pattern);
}

static lp_status run_same(lp_viewer *view, arguments *given, lp_error *err)
{
    lp_pane *pane = view->focus;
    lp_search_terms terms = {0};
    terms.rows = take(given, "rows=");
    terms.mask = take(given, "mask=");
    terms.fields = given->words[0];
    if (given->count != 1) return misused(err);
    lp_fields fields = {0};
    if (pane->caret.has_event) lp_fields_add_all(&fields, pane->trace, &pane->caret.event);
    for (size_t i = 0; i < fields.count; i++) {
        if (strcmp(fields.items[i].name, terms.fields) != 0) continue;
        char *pattern = pattern_for(&fields.items[i]);
        terms.pattern = pattern;
        lp_status status = lp_begin_search(view, terms, err);
        free(pattern);
        return status;
    }
    return lp_fail(err, LP_BAD_USAGE, "what is selected has no field %s", terms.fields);
}

static lp_status run_summarize(lp_viewer *view, arguments *given, lp_error *err)
{
    const char *rows = take(given, "rows="), *fields = take(given, "fields=");
    lp_range cycles = lp_visible_cycles(view, view->focus);
    if (given->count && given->count != 2) return misused(err);
    lp_status status =
        given->count ? between_marks(view->focus, given->words, &cycles, err) : LP_OK;
    return status == LP_OK ? lp_view_summarize(view, cycles, rows, fields, err) : status;
}

static lp_status zoom_to_highlights(lp_viewer *view, lp_error *err)
{
    const lp_view_events *lit = &view->focus->lit_events;
    if (!lit->count) return lp_fail(err, LP_BAD_USAGE, "nothing is highlighted; try *, a or d");
    lp_range cycles = {INT64_MAX, INT64_MIN};
    for (const lp_view_event *event = lit->items; event < lit->items + lit->count; event++)
        cycles = (lp_range){LP_MIN(cycles.min, event->cycle), LP_MAX(cycles.max, event->cycle)};
    lp_zoom_to(view, cycles);
    return LP_OK;
}

static lp_status zoom_to_marks(lp_viewer *view, const arguments *given, lp_error *err)
{
    const lp_pane *pane = view->focus;
    lp_range cycles = {INT64_MAX, INT64_MIN};
    for (int i = 0; i < LP_MARK_NAMES; i++)
        if (pane->marked[i])
            cycles = (lp_range){LP_MIN(cycles.min, pane->marks[i].cycle),
                                LP_MAX(cycles.max, pane->marks[i].cycle)};
    lp_status status = given->count == 3 ? between_marks(pane, given->words + 1, &cycles, err)
                       : cycles.min > cycles.max
                           ? lp_fail(err, LP_BAD_USAGE, "no mark is set; m and a letter sets one")
                           : LP_OK;
    if (status == LP_OK) lp_zoom_to(view, cycles);
    return status;
}

static lp_status run_zoom(lp_viewer *view, arguments *given, lp_error *err)
{
    const char *what = given->words[0];
    if (is(what, "marks") && given->count != 2) return zoom_to_marks(view, given, err);
    if (given->count > 1) return misused(err);
    if (is(what, "highlights")) return zoom_to_highlights(view, err);
    if (is(what, "search") && !view->focus->search)
        return lp_fail(err, LP_BAD_USAGE, "nothing has been searched for; try / or :search");
    if (is(what, "search"))
        lp_zoom_to_matches(view);
    else if (is(what, "all"))
        lp_zoom_to(view, view->focus->trace->cycles);
    else
        return misused(err);
    return LP_OK;
}

static lp_status run_highlight(lp_viewer *view, arguments *given, lp_error *err)
{
    const char *what = given->words[0];
    if (what && !is(what, "ancestors") && !is(what, "descendants")) return misused(err);
    lp_highlight(view, !what                   ? LP_KIN_SELF
                       : is(what, "ancestors") ? LP_KIN_ANCESTORS
                                               : LP_KIN_DESCENDANTS);
    return LP_OK;
}

static lp_status run_worst(lp_viewer *view, arguments *given, lp_error *err)
{
    lp_suggestion nearest = {.wanted = given->words[0]};
    if (is(nearest.wanted, "pushout")) {
        if (view->pane_count < 2) return lp_fail(err, LP_BAD_USAGE, "push-out needs two traces");
        lp_go_to_worst_pushout(view);
        return LP_OK;
    }
    for (lp_seen symptom = 0; symptom < LP_SEEN_COUNT; symptom++) {
        lp_suggest(&nearest, lp_seen_terms[symptom].name);
        if (!is(nearest.wanted, lp_seen_terms[symptom].name)) continue;
        lp_go_to_worst(view, symptom);
        return LP_OK;
    }
    return lp_fail(err, LP_BAD_USAGE, "%s is not a symptom; the nearest is %s, and Tab lists all",
                   nearest.wanted, nearest.name);
}

static lp_status run_flow(lp_viewer *view, arguments *given, lp_error *err)
{
    uint64_t flow, count = (uint64_t)view->focus->trace->facts->flow_count;
    if (!lp_parse_count(given->words[0], &flow) || !flow || flow > count)
        return lp_fail(err, LP_BAD_USAGE, "there is no flow %s; they run from 1 to %" PRIu64,
                       given->words[0], count);
    lp_go_to_flow(view, (int64_t)flow);
    return LP_OK;
}

typedef enum { PIN, UNPIN, SHOW_ONLY } row_change;

static lp_status change_rows(lp_viewer *view, const char *globs, row_change change, lp_error *err)
{
    bool *matches;
    lp_status status = lp_rows_matching(view->focus->trace, globs, &matches, err);
    if (status != LP_OK) return status;
    free(matches);
    for (lp_pane *pane = view->panes; pane < view->panes + view->pane_count; pane++) {
        lp_view_row *rows = pane->trace->rows.items;
        if (lp_rows_matching(pane->trace, globs, &matches, err) != LP_OK) continue;
        for (int i = (int)pane->trace->rows.count; i-- > 0;) {
            if (change == SHOW_ONLY)
                rows[i].hidden = !matches[i] && !rows[i].pinned;
            else if (matches[i])
                rows[i] =
                    (lp_view_row){rows[i].name, rows[i].kind, rows[i].moment, change == PIN, false};
        }
        if (rows[pane->caret.row].hidden) pane->caret.has_event = false;
        for (int i = 0; rows[pane->caret.row].hidden; i++)
            if (matches[i]) pane->caret.row = i;
        free(matches);
    }
    return LP_OK;
}

static lp_status run_pin(lp_viewer *view, arguments *given, lp_error *err)
{
    return change_rows(view, given->words[0], PIN, err);
}

static lp_status run_unpin(lp_viewer *view, arguments *given, lp_error *err)
{
    return change_rows(view, given->words[0], UNPIN, err);
}

static lp_status run_rows(lp_viewer *view, arguments *given, lp_error *err)
{
    return change_rows(view, given->count ? given->words[0] : "*", SHOW_ONLY, err);
}

static lp_status run_view(lp_viewer *view, arguments *given, lp_error *err)
{
    bool transactions = is(given->words[0], "transactions");
    if (!transactions && !is(given->words[0], "resources")) return misused(err);
    lp_show_transactions(view, transactions);
    return LP_OK;
}

static lp_status run_sync(lp_viewer *view, arguments *given, lp_error *err)
{
    if (view->pane_count < 2) return lp_fail(err, LP_BAD_USAGE, ":sync needs two traces");
    return lp_parse_switch(given->words[0], &view->in_step) ? LP_OK : misused(err);
}

static lp_status run_debounce(lp_viewer *view, arguments *given, lp_error *err)
{
    uint64_t cycles;
    if (view->pane_count < 2) return lp_fail(err, LP_BAD_USAGE, "push-out needs two traces");
    if (!lp_parse_count(given->words[0], &cycles) || cycles > LP_MAX_CYCLE) return misused(err);
    lp_pairing_start(&view->pairing, view->panes[0].trace, view->panes[1].trace, (int64_t)cycles);
    for (lp_pane *pane = view->panes; pane < view->panes + 2; pane++) {
        lp_end_search(pane);
        lp_density_free(pane->density);
        pane->density = lp_density_new(pane->trace, NULL);
    }
    return LP_OK;
}

static lp_status run_marks(lp_viewer *view, arguments *given, lp_error *err)
{
    (void)given;
    const lp_pane *pane = view->focus;
    int64_t before = LP_ABSENT;
    for (int i = 0; i < LP_MARK_NAMES; i++) {
        if (!pane->marked[i]) continue;
        const lp_caret *mark = &pane->marks[i];
        if (!lp_present(before)) lp_sheet_open(view, lp_strdup("Marks"));
        lp_sheet_add(view, lp_format("%c", i),
                     lp_format("cycle %-12" PRId64 " %+-12" PRId64 " %s", mark->cycle,
                               lp_present(before) ? mark->cycle - before : 0,
                               pane->trace->rows.items[mark->row].name),
                     0);
        before = mark->cycle;
    }
    if (lp_present(before)) return LP_OK;
    return lp_fail(err, LP_BAD_USAGE, "no mark is set; m and a letter sets one");
}

/* These have a key that does the same. */
#define AS_KEY(function, key) \
    static lp_status function(lp_viewer *view, arguments *given, lp_error *err) \
    { \
        (void)given, (void)err; \
        lp_obey_key(view, key); \
        return LP_OK; \
    }
AS_KEY(run_clear, 'c')
AS_KEY(run_help, '?')
AS_KEY(run_quit, 'q')

#define AS_CHOICE(enumerator, name, words) #name " "

static const command commands[] = {
    {"search", "[PATTERN] [rows=GLOB] [fields=GLOB] [mask=N] [min=N]",
     "find a regular expression or a number", run_search, 1, 5, "rows= fields= mask= min="},
    {"same", "FIELD [rows=GLOB] [mask=N]", "search for the selected event's value", run_same, 1, 3,
     "pc address asm function"},
    {"summarize", "[MARK MARK] [rows=GLOB] [fields=GLOB]", "count a row's events by kind or field",
     run_summarize, 0, 4, "rows= fields="},
    {"zoom", "search|highlights|all|marks [A B]", "fit that on the screen", run_zoom, 1, 3,
     "search highlights marks all"},
    {"highlight", "[ancestors|descendants]", "the same as *, a and d", run_highlight, 0, 1,
     "ancestors descendants"},
    {"clear", "", "drop the highlights and the search", run_clear, 0, 0, ""},
    {"worst", "SYMPTOM|pushout", "go to its longest instance", run_worst, 1, 1,
     LP_SYMPTOMS(AS_CHOICE) "pushout"},
    {"flow", "ID", "go to a flow that `why` or `sql` names", run_flow, 1, 1, ""},
    {"rows", "[GLOB]", "show only these rows, or all", run_rows, 0, 1, "*"},
    {"pin", "GLOB", "keep rows at the top, condensed", run_pin, 1, 1, "*"},
    {"unpin", "GLOB", "let them go", run_unpin, 1, 1, "*"},
    {"view", "resources|transactions", "the same as t", run_view, 1, 1, "resources transactions"},
    {"marks", "", "list them, with the time between", run_marks, 0, 0, ""},
    {"sync", "on|off", "keep two traces in step", run_sync, 1, 1, "on off"},
    {"debounce", "CYCLES", "the push-out that counts as noise", run_debounce, 1, 1, ""},
    {"help", "", "this page", run_help, 0, 0, ""},
    {"quit", "", "also :q", run_quit, 0, 0, ""}};

static const command *command_named(const char *name)
{
    if (is(name, "q") || is(name, "q!")) name = "quit";
    for (size_t i = 0; i < LP_COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0) return &commands[i];
    return NULL;
}

static bool read_time(const lp_view_trace *trace, const char *text, double *cycle)
{
    static const lp_unit units[] = {{"ps", 1}, {"ns", 1e3}, {"us", 1e6}, {"ms", 1e9}, {NULL, 0}};
    static const lp_unit percent[] = {{"%", 0.01}, {NULL, 0}};
    uint64_t count;
    double value;
    if (lp_parse_count(text, &count))
        *cycle = (double)count;
    else if (lp_parse_quantity(text, units, &value))
        *cycle = round(value / trace->cycle_ps);
    else if (lp_parse_quantity(text, percent, &value))
        *cycle =
            (double)trace->cycles.min + value * (double)(trace->cycles.max - trace->cycles.min);
    else
        return false;
    return true;
}

static lp_status jump_to_row(lp_viewer *view, const char *glob, lp_error *err)
{
    const lp_view_trace *trace = view->focus->trace;
    bool *rows;
    if (lp_rows_matching(trace, glob, &rows, err) != LP_OK) {
        lp_suggestion nearest = {.wanted = glob};
        for (size_t i = 0; i < LP_COUNT_OF(commands); i++) lp_suggest(&nearest, commands[i].name);
        for (size_t i = 0; i < trace->rows.count; i++)
            lp_suggest(&nearest, trace->rows.items[i].name);
        bool close = lp_suggestion_is_close(&nearest);
        return lp_fail(err, LP_BAD_USAGE, "%s is not a command, a time or a row; try :%s", glob,
                       close ? nearest.name : "help");
    }
    int row = view->focus->caret.row;
    do row = (row + 1) % (int)trace->rows.count;
    while (!rows[row]);
    free(rows);
    view->transactions = false;
    lp_go_to_row(view, row);
    return LP_OK;
}

static lp_status jump(lp_viewer *view, const char *where, lp_error *err)
{
    lp_range all = view->focus->trace->cycles;
    double cycle;
    if (!read_time(view->focus->trace, where, &cycle)) return jump_to_row(view, where, err);
    if (!(cycle >= (double)all.min && cycle <= (double)all.max))
        return lp_fail(err, LP_BAD_USAGE,
                       "%s is outside the trace, which runs from cycle %" PRId64 " to %" PRId64,
                       where, all.min, all.max);
    lp_go_to_cycle(view, (int64_t)cycle);
    return LP_OK;
}

static lp_status run_line(lp_viewer *view, char *line, lp_error *err)
{
    line += strspn(line, " :");
    for (size_t end = strlen(line); end && line[end - 1] == ' ';) line[--end] = '\0';
    char *name = lp_format("%.*s", (int)strcspn(line, " "), line), *rest = line + strlen(name);
    const command *found = command_named(name);
    free(name);
    if (!found) return *line ? jump(view, line, err) : LP_OK;
    arguments given;
    lp_status status = split(rest, &given, err);
    if (status != LP_OK) return status;
    bool fits = given.count >= found->least && given.count <= found->most;
    status = fits ? found->run(view, &given, err) : misused(err);
    if (status != LP_OK && !*err->message)
        lp_fail(err, status, "use :%s %s", found->name, found->usage);
    return status;
}

void lp_obey_command(lp_viewer *view, const char *line)
{
    lp_error err;
    char *copy = lp_strdup(line);
    if (run_line(view, copy, &err) != LP_OK) lp_view_refuse(view, "%s", err.message);
    free(copy);
}

static void add_words(lp_names *candidates, const char *words)
{
    char *copy = lp_strdup(words), *rest = copy;
    for (const char *word; (word = strsep(&rest, " "));)
        if (*word) lp_names_number(candidates, word);
    free(copy);
}

static void add_fields(lp_pane *pane, lp_names *candidates)
{
    lp_fields fields = {0};
    if (pane->caret.has_event) lp_fields_add_all(&fields, pane->trace, &pane->caret.event);
    for (size_t i = 0; i < fields.count; i++) lp_names_number(candidates, fields.items[i].name);
    add_words(candidates, "address asm class file function line pc port served stall");
}

void lp_complete_command(void *view, const char *before, lp_names *candidates)
{
    lp_pane *pane = ((lp_viewer *)view)->focus;
    char *name = lp_format("%.*s", (int)strcspn(before, " "), before);
    const command *found = command_named(name);
    const char *blank = strrchr(before, ' '), *word = blank ? blank + 1 : before;
    free(name);
    for (size_t i = 0; !blank && i < LP_COUNT_OF(commands); i++)
        lp_names_number(candidates, commands[i].name);
    if (!blank || lp_starts_with(word, "rows=") || (found && *found->choices == '*'))
        for (size_t i = 0; i < pane->trace->rows.count; i++)
            lp_names_number(candidates, pane->trace->rows.items[i].name);
    else if (lp_starts_with(word, "fields="))
        add_fields(pane, candidates);
    else if (found && !*word)
        add_words(candidates, found->choices);
}

void lp_list_commands(lp_viewer *view)
{
    lp_sheet_add(view, lp_strdup(":2400 :7200ps"), lp_strdup("go to a cycle, a time, or :50%"), 0);
    lp_sheet_add(view, lp_strdup(":GLOB"), lp_strdup("go to the next row that matches"), 0);
    for (const command *next = commands; next < commands + LP_COUNT_OF(commands); next++) {
        char *name = lp_format(":%s", next->name);
        if (*next->usage) lp_sheet_add(view, name, lp_strdup(next->usage), 0);
        lp_sheet_add(view, *next->usage ? lp_strdup("") : name, lp_strdup(next->help), 0);
    }
}
