#include "engine/campaign/job.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#define ALARM "watchdog: " /* As `longpole profile` begins one. */

/* A program's environment is on its stack and so shapes its cycles; Slurm's must not reach it. */
#define CLEAN_ENVIRONMENT "env -i PATH=/usr/local/bin:/usr/bin:/bin"

static void add_word(lp_text *text, const char *word)
{
    lp_text_add(text, " ");
    lp_text_add_shell(text, word);
}

static void add_words(lp_text *text, const lp_ini_list *words)
{
    for (size_t i = 0; i < words->count; i++) add_word(text, words->items[i]);
}

/* From the subcommand on. `extra` holds the options that cannot change the result. */
static void add_question(lp_text *text, const lp_job_context *context, const lp_workload *workload,
                         size_t part, const char *extra)
{
    lp_text_printf(text, " %s --format=json%s", workload->program.count ? "run" : "whatif", extra);
    add_words(text, &context->model->options);
    add_words(text, &workload->options);
    if (workload->program.count) {
        add_word(text, "--");
        add_words(text, &workload->program);
    } else {
        add_word(text, workload->traces.items[part]);
    }
    lp_text_add(text, " <");
    add_word(text, workload->standard_input ? workload->standard_input : "/dev/null");
}

static lp_status add_digests(lp_text *text, lp_store *store, const lp_ini_list *paths,
                             lp_error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        lp_digest digest;
        lp_status status = lp_store_digest(store, paths->items[i], &digest, err);
        if (status != LP_OK) return status;
        add_word(text, digest.text);
    }
    return LP_OK;
}

static lp_status digest_job(const lp_job_context *context, const lp_workload *workload, size_t part,
                            lp_digest *digest, lp_error *err)
{
    char *own[] = {(char *)context->longpole,
                   workload->traces.count ? workload->traces.items[part] : NULL};
    const lp_ini_list inputs[] = {
        {.items = own, .count = own[1] ? 2 : 1}, context->model->reads, workload->reads};
    lp_text all = {0};
    add_word(&all, workload->directory);
    add_words(&all, &workload->environment);
    add_question(&all, context, workload, part, "");
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < LP_COUNT_OF(inputs); i++)
        status = add_digests(&all, context->store, &inputs[i], err);
    *digest = lp_digest_of(lp_text_string(&all));
    lp_text_free(&all);
    return status;
}

lp_status lp_job_name(const lp_job_context *context, const lp_workload *workload, size_t part,
                      lp_job_files *files, lp_error *err)
{
    *files = (lp_job_files){0};
    lp_digest digest;
    lp_status status = digest_job(context, workload, part, &digest, err);
    if (status != LP_OK) return status;
    char *label = lp_format("%.40s", workload->name);
    for (char *at = label; *at; at++)
        if (!isascii(*at) || !isalnum(*at)) *at = '_';
    char *stem = lp_format("%s/%s-%s", context->store->folder, label, digest.text);
    *files = (lp_job_files){lp_format("%s.sh", stem), lp_format("%s.json", stem),
                            lp_format("%s.log", stem)};
    free(stem);
    free(label);
    return LP_OK;
}

static void add_watchdog(lp_text *script, const lp_job_context *context, const lp_job_files *files)
{
    char *profile = lp_format("--output=%.*s.profile.json",
                              (int)(strlen(files->log) - strlen(".log")), files->log);
    add_word(script, context->longpole);
    lp_text_add(script, " profile --signal=KILL");
    add_word(script, profile);
    add_words(script, &context->file->watchdog);
    add_word(script, "--");
    free(profile);
}

lp_status lp_job_prepare(const lp_job_context *context, const lp_workload *workload, size_t part,
                         const lp_job_files *files, lp_error *err)
{
    lp_text script = {0}, extra = {0};
    lp_text_add(&extra, " --jobs=\"${1:-1}\" --output");
    add_word(&extra, files->result);
    lp_text_add(&script, "#!/bin/sh\nexec >/dev/null 2>");
    add_word(&script, files->log);
    lp_text_add(&script, "\ncd");
    add_word(&script, workload->directory);
    lp_text_add(&script, " || exit\nexec");
    if (context->file->has_watchdog) add_watchdog(&script, context, files);
    lp_text_add(&script, " " CLEAN_ENVIRONMENT);
    add_words(&script, &workload->environment);
    add_word(&script, context->longpole);
    add_question(&script, context, workload, part, lp_text_string(&extra));
    lp_text_add(&script, "\n");
    unlink(files->result);
    unlink(files->log);
    lp_status status = lp_write_file(files->script, script.bytes, script.length, err);
    lp_text_free(&script);
    lp_text_free(&extra);
    return status;
}

void lp_job_files_release(lp_job_files *files)
{
    free(files->script);
    free(files->result);
    free(files->log);
    *files = (lp_job_files){0};
}

/* NULL for a line that tells of no failure. */
static const char *cause_in(const char *line)
{
    static const char *const harmless[] = {
        "longpole: note: ", "longpole: warning: ", "See 'longpole help"};
    const char *alarm = strstr(line, ALARM);
    if (alarm) return alarm;
    for (size_t i = 0; i < LP_COUNT_OF(harmless); i++)
        if (lp_starts_with(line, harmless[i])) return NULL;
    if (lp_starts_with(line, "longpole: ")) line += strlen("longpole: ");
    return *line ? line : NULL;
}

static lp_status fail_from_log(const char *log, lp_error *err)
{
    char tail[4096] = "";
    FILE *file = fopen(log, "rbe");
    if (!file) return lp_fail(err, LP_SYSTEM, "its job never started");
    fseek(file, -(long)sizeof tail + 1, SEEK_END); /* In a shorter file, it stays at the start. */
    tail[fread(tail, 1, sizeof tail - 1, file)] = '\0';
    fclose(file);
    const char *cause = "its job ended without a result";
    /* An alarm kills one process, and what the others then say of that is no cause. */
    for (char *rest = tail; rest && !lp_starts_with(cause, ALARM);) {
        const char *later = cause_in(strsep(&rest, "\n"));
        if (later) cause = later;
    }
    return lp_fail(err, LP_BAD_INPUT, "%.600s (see %s)", cause, log);
}

static bool was_interrupted(const json_t *result)
{
    const json_t *warnings = json_object_get(result, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        if (warning && lp_starts_with(warning, "interrupted")) return true;
    }
    return false;
}

lp_status lp_job_result(const lp_job_files *files, const lp_workload *workload, size_t scenarios,
                        json_t **result, lp_error *err)
{
    json_t *root = json_load_file(files->result, 0, NULL);
    const json_t *exit_status = json_object_get(root, "exit_status");
    lp_status status = LP_OK;
    if (json_array_size(json_object_get(root, "scenarios")) != scenarios)
        status = fail_from_log(files->log, err);
    else if (was_interrupted(root))
        status =
            lp_fail(err, LP_INTERRUPTED, "its job was stopped before its end (see %s)", files->log);
    else if (workload->program.count && json_is_integer(exit_status) &&
             json_integer_value(exit_status) != workload->exit_status)
        status =
            lp_fail(err, LP_BAD_INPUT,
                    "the program exited with status %d (see %s); if it should, set exit_status",
                    (int)json_integer_value(exit_status), files->log);
    if (status == LP_OK)
        *result = root;
    else
        json_decref(root);
    return status;
}
