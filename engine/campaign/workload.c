#include "engine/campaign/workload.h"
#include "base/file.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "engine/campaign/weights.h"
#include "engine/campaign/words.h"
#include "engine/workload.h"
#include <string.h>
#include <sys/stat.h>

/* The first ones take numbers, and one more takes no name, which might hold a comment's sign. */
enum { COUNTED_KEYS = 3, BARE_KEYS = 4 };
static const char *const region_keys[] = {"skip",     "warmup", "count", "markers",
                                          "start_at", "thread", "only",  NULL};

static const char *const switch_keys[] = {"repeatable", "stop", "exact", NULL};

static const char *const workload_keys[] = {"program",     "stdin",  "environment", "reads",
                                            "exit_status", "traces", "weights",     "from",
                                            "directory",   "sample", NULL};
static const char *const program_keys[] = {"stdin",      "environment", "reads", "exit_status",
                                           "repeatable", "stop",        NULL};
static const char *const trace_keys[] = {"traces", "weights", "from", NULL};

typedef struct {
    const char *origin;
    const lp_ini_section *section;
    lp_campaign_workload *workload;
    lp_error *err;
} reader;

static const lp_ini_entry *find(const lp_ini_section *section, const char *key)
{
    for (size_t e = 0; section && e < section->entries.count; e++)
        if (lp_same_name(section->entries.items[e].key, key)) return &section->entries.items[e];
    return NULL;
}

static lp_status blame(const reader *self, const lp_ini_entry *entry, lp_status status)
{
    if (status == LP_OK) return LP_OK;
    return lp_fail_at(self->err, status, "%s:%d", self->origin,
                      entry ? entry->line : self->section->line);
}

/* Keeps the message in *err as the workload's obstacle. */
static void note_obstacle(const reader *self, const lp_ini_entry *entry, lp_status status)
{
    if (blame(self, entry, status) != LP_OK && !self->workload->obstacle)
        self->workload->obstacle = lp_strdup(self->err->message);
}

lp_status lp_campaign_check_keys(const char *origin, const lp_ini_section *section,
                                 const char *const *keys, lp_error *err)
{
    for (size_t e = 0; e < section->entries.count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e], *first = find(section, entry->key);
        lp_suggestion nearest = {.wanted = entry->key};
        for (const char *const *key = keys; *key; key++) lp_suggest(&nearest, *key);
        for (const char *const *key = region_keys; *key; key++) lp_suggest(&nearest, *key);
        for (const char *const *key = switch_keys; *key; key++) lp_suggest(&nearest, *key);
        if (!lp_same_name(nearest.name, entry->key))
            return lp_fail(err, LP_BAD_INPUT, "%s:%d: [%s] has no key %.80s; did you mean %s?",
                           origin, entry->line, section->kind, entry->key, nearest.name);
        if (first != entry)
            return lp_fail(err, LP_BAD_INPUT,
                           "%s:%d: %s is already set on line %d; keep one of them", origin,
                           entry->line, entry->key, first->line);
    }
    return LP_OK;
}

static void add_option(lp_campaign_workload *workload, const char *key, const char *text)
{
    char *value = lp_ini_unquote(text), *option = lp_format("--%s=%s", key, value);
    char *underscore = memchr(option, '_', strcspn(option, "="));
    if (underscore) *underscore = '-';
    LP_PUSH(workload->options, option);
    free(value);
}

static lp_status read_count(const reader *self, const lp_ini_entry *entry, uint64_t *count)
{
    char *text = lp_ini_unquote(entry->bare);
    lp_status status = LP_OK;
    if (!lp_parse_count(text, count)) {
        const char *doubt = lp_number_doubt(text);
        status = lp_fail(self->err, LP_BAD_INPUT, "%s = %.80s is not a count, such as 10M%s%s",
                         entry->key, text, doubt ? "; " : "", doubt ? doubt : "");
    }
    free(text);
    return blame(self, entry, status);
}

/* The workload's own entry, or else the campaign's. An empty value cancels the campaign's. */
static const lp_ini_entry *inherit(const reader *self, const lp_ini_section *defaults,
                                   const char *key)
{
    const lp_ini_entry *entry = find(self->section, key);
    if (!entry) entry = find(defaults, key);
    return entry && *entry->value ? entry : NULL;
}

static lp_status read_switch(const reader *self, const lp_ini_entry *entry, bool *value)
{
    if (!entry) return LP_OK;
    char *text = lp_ini_unquote(entry->bare);
    lp_status status =
        lp_parse_switch(text, value)
            ? LP_OK
            : lp_fail(self->err, LP_BAD_INPUT, "%s takes yes or no, not %.80s", entry->key, text);
    free(text);
    return blame(self, entry, status);
}

static lp_status read_switches(const reader *self, const lp_ini_section *defaults)
{
    lp_campaign_workload *workload = self->workload;
    workload->repeatable = lp_repeatable_by_default();
    lp_status status =
        read_switch(self, inherit(self, defaults, "repeatable"), &workload->repeatable);
    if (status == LP_OK && !find(self->section, "sample"))
        status = read_switch(self, inherit(self, defaults, "exact"), &workload->exact);
    return status == LP_OK ? read_switch(self, inherit(self, defaults, "stop"), &workload->stop)
                           : status;
}

static lp_status read_region(const reader *self, const lp_ini_section *defaults)
{
    for (const char *const *key = region_keys; *key; key++) {
        const lp_ini_entry *entry = inherit(self, defaults, *key);
        if (!entry) continue;
        uint64_t count;
        if (key < region_keys + COUNTED_KEYS && read_count(self, entry, &count) != LP_OK)
            return LP_BAD_INPUT;
        add_option(self->workload, *key,
                   key < region_keys + BARE_KEYS ? entry->bare : entry->value);
    }
    return LP_OK;
}

static char *path_of(const char *directory, const lp_ini_entry *entry)
{
    char *name = lp_ini_unquote(entry->value), *path = lp_path_in(directory, name);
    free(name);
    return path;
}

static lp_status read_directory(const reader *self)
{
    const lp_ini_entry *entry = find(self->section, "directory");
    char *name = entry ? lp_ini_unquote(entry->value) : lp_strdup(".");
    char *beside = lp_path_beside(self->origin, name);
    self->workload->directory = realpath(beside, NULL);
    lp_status status =
        self->workload->directory ? LP_OK : lp_fail_errno(self->err, "cannot find %s", beside);
    free(beside);
    free(name);
    return status;
}

/* An argument that names a file, alone or after `=`, is taken to be read. */
static void add_named_files(lp_campaign_workload *workload)
{
    for (size_t i = 1; i < workload->program.count; i++) {
        const char *word = workload->program.items[i], *equals = strchr(word, '=');
        const char *names[] = {word, equals ? equals + 1 : NULL};
        for (size_t n = 0; n < LP_COUNT_OF(names) && names[n]; n++) {
            char *path = lp_path_in(workload->directory, names[n]);
            struct stat file;
            if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
                LP_PUSH(workload->reads, path);
            else
                free(path);
        }
    }
}

static void find_files(const reader *self, const lp_ini_entry *program)
{
    lp_campaign_workload *workload = self->workload;
    char **name = &workload->program.items[0], *file = lp_program_in(workload->directory, *name);
    if (!file) {
        note_obstacle(self, program,
                      lp_fail(self->err, LP_BAD_INPUT, "cannot find the program %s", *name));
        return;
    }
    /* A job has a PATH of its own. */
    free(*name);
    *name = file;
    LP_PUSH(workload->reads, lp_strdup(file));
    add_named_files(workload);
    const lp_ini_entry *input = find(self->section, "stdin"), *reads = find(self->section, "reads");
    if (input) {
        workload->standard_input = path_of(workload->directory, input);
        LP_PUSH(workload->reads, lp_strdup(workload->standard_input));
    }
    if (reads)
        note_obstacle(
            self, reads,
            lp_expand_paths(workload->directory, reads->value, &workload->reads, self->err));
}

static lp_status read_environment(const lp_ini_entry *entry, lp_ini_list *variables, lp_error *err)
{
    lp_status status = entry ? lp_split_command(entry->value, variables, err) : LP_OK;
    for (size_t i = 0; status == LP_OK && i < variables->count; i++) {
        const char *variable = variables->items[i];
        if (!strchr(variable, '=') || strchr("=-", *variable))
            status = lp_fail(err, LP_BAD_INPUT, "write %.80s as NAME=VALUE", variable);
        else if (i + 1 < variables->count && lp_ends_with(variable, ",") &&
                 !strpbrk(entry->value, "'\""))
            status =
                lp_fail(err, LP_BAD_INPUT,
                        "the comma would be part of \"%.80s\"; separate variables by spaces alone, "
                        "or quote the value",
                        variable);
    }
    return status;
}

static lp_status read_program(const reader *self, const lp_ini_entry *program)
{
    enum { MAX_EXIT_STATUS = 255 };
    lp_campaign_workload *workload = self->workload;
    lp_status status = lp_check_comment(self->section, program, workload->directory, self->err);
    if (status == LP_OK) status = lp_split_command(program->value, &workload->program, self->err);
    if (status == LP_OK && !workload->program.count)
        status = lp_fail(self->err, LP_BAD_INPUT, "the program is empty");
    if (status != LP_OK) return blame(self, program, status);

    const lp_ini_entry *exit_status = find(self->section, "exit_status");
    uint64_t expected = 0;
    if (exit_status &&
        (read_count(self, exit_status, &expected) != LP_OK || expected > MAX_EXIT_STATUS))
        return blame(
            self, exit_status,
            lp_fail(self->err, LP_BAD_INPUT, "exit_status takes 0 to %d", MAX_EXIT_STATUS));
    workload->exit_status = (int)expected;
    find_files(self, program);
    const lp_ini_entry *environment = find(self->section, "environment");
    return blame(self, environment,
                 read_environment(environment, &workload->environment, self->err));
}

/* A list of shares, and not the name of a file. */
static bool is_numeric(const lp_ini_entry *entry)
{
    return *entry->bare && !entry->bare[strspn(entry->bare, "0123456789.,% \t")];
}

static lp_status read_traces(const reader *self, const lp_ini_entry *traces)
{
    lp_campaign_workload *workload = self->workload;
    note_obstacle(
        self, traces,
        lp_expand_paths(workload->directory, traces->value, &workload->traces, self->err));
    if (workload->obstacle) return LP_OK;
    if (!workload->traces.count)
        return blame(self, traces, lp_fail(self->err, LP_BAD_INPUT, "traces names no file"));
    const lp_ini_entry *weights = find(self->section, "weights"),
                       *from = find(self->section, "from");
    if (from) add_option(workload, "from", from->value);
    workload->weights = LP_NEW_ARRAY(double, workload->traces.count);
    return blame(self, weights,
                 lp_read_weights(workload->directory,
                                 !weights              ? NULL
                                 : is_numeric(weights) ? weights->bare
                                                       : weights->value,
                                 workload->weights, workload->traces.count, self->err));
}

static void add_sample(const reader *self)
{
    const lp_ini_entry *entry = find(self->section, "sample");
    if (!entry) return;
    char *folder = path_of(self->workload->directory, entry);
    self->workload->is_sampled = true;
    LP_PUSH(self->workload->options, lp_format("--sample=%s", folder));
    note_obstacle(self, entry,
                  lp_expand_paths(folder, "sample.*", &self->workload->reads, self->err));
    free(folder);
}

static lp_status check_kind(const reader *self, bool is_program)
{
    if (!is_program && !find(self->section, "traces"))
        return blame(self, NULL,
                     lp_fail(self->err, LP_BAD_INPUT,
                             "a workload needs program = COMMAND, or traces = FILES"));
    for (const char *const *key = is_program ? trace_keys : program_keys; *key; key++) {
        const lp_ini_entry *stray = find(self->section, *key);
        if (stray)
            return blame(self, stray,
                         lp_fail(self->err, LP_BAD_INPUT, "%s does not go with %s", *key,
                                 is_program ? "a program" : "traces"));
    }
    return LP_OK;
}

lp_status lp_campaign_workload_read(const char *origin, const lp_ini_section *section,
                                    const lp_ini_section *defaults, lp_campaign_workload *workload,
                                    lp_error *err)
{
    *workload = (lp_campaign_workload){.name = lp_ini_unquote(section->name)};
    const reader self = {origin, section, workload, err};
    const lp_ini_entry *program = find(section, "program");
    workload->is_program = program != NULL;
    if (!*workload->name)
        return blame(&self, NULL,
                     lp_fail(err, LP_BAD_INPUT, "a workload needs a name: [workload NAME]"));
    lp_status status = lp_campaign_check_keys(origin, section, workload_keys, err);
    if (status == LP_OK) status = check_kind(&self, program != NULL);
    if (status == LP_OK) status = read_switches(&self, defaults);
    /* A sample brings its own regions. */
    if (status == LP_OK) status = read_region(&self, find(section, "sample") ? NULL : defaults);
    if (status != LP_OK) return status;
    note_obstacle(&self, find(section, "directory"), read_directory(&self));
    if (workload->obstacle) return LP_OK;
    add_sample(&self);
    return program ? read_program(&self, program) : read_traces(&self, find(section, "traces"));
}

void lp_campaign_workload_release(lp_campaign_workload *workload)
{
    free(workload->name);
    free(workload->directory);
    lp_ini_list_free(&workload->options);
    lp_ini_list_free(&workload->program);
    free(workload->standard_input);
    lp_ini_list_free(&workload->environment);
    lp_ini_list_free(&workload->reads);
    lp_ini_list_free(&workload->traces);
    free(workload->weights);
    free(workload->obstacle);
    *workload = (lp_campaign_workload){0};
}
