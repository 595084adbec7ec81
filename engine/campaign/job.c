#include "engine/campaign/job.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "engine/data/profile.h"
#include "tracer/host/profile_file.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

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
static void add_question(lp_text *text, const lp_job_context *context,
                         const lp_campaign_workload *workload, size_t part, const char *extra)
{
    lp_text_printf(text, " %s --format=json%s", workload->program.count ? "run" : "whatif", extra);
    add_words(text, &context->model->options);
    add_words(text, &workload->options);
    if (workload->exact) add_word(text, "--exact");
    if (workload->program.count) {
        if (workload->repeatable)
            lp_text_printf(text, " --repeatable --variant=%" PRIu32, workload->variant);
        if (workload->stop) add_word(text, "--stop");
        add_word(text, "--");
        add_words(text, &workload->program);
    } else {
        add_word(text, workload->traces.items[part]);
    }
}

static void add_input(lp_text *text, const char *path)
{
    lp_text_add(text, " <");
    add_word(text, path ? path : "/dev/null");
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

static lp_status digest_job(const lp_job_context *context, const lp_campaign_workload *workload,
                            size_t part, lp_job_history *history, lp_digest *digest, lp_error *err)
{
    lp_text all = {0};
    lp_status status =
        history->inputs ? LP_OK : add_digests(&all, context->store, &workload->reads, err);
    if (status == LP_OK && !history->inputs) history->inputs = lp_strdup(lp_text_string(&all));
    lp_text_clear(&all);
    add_word(&all, workload->name);
    add_word(&all, workload->directory);
    add_words(&all, &workload->environment);
    add_question(&all, context, workload, part, "");
    add_input(&all, workload->standard_input);
    char *own[] = {(char *)context->longpole,
                   workload->traces.count ? workload->traces.items[part] : NULL};
    const lp_ini_list inputs[] = {{.items = own, .count = own[1] ? 2 : 1}, context->model->reads};
    if (status == LP_OK) lp_text_add(&all, history->inputs);
    for (size_t i = 0; status == LP_OK && i < LP_COUNT_OF(inputs); i++)
        status = add_digests(&all, context->store, &inputs[i], err);
    *digest = lp_digest_of(lp_text_string(&all));
    lp_text_free(&all);
    return status;
}

lp_status lp_job_name(const lp_job_context *context, const lp_campaign_workload *workload,
                      size_t part, lp_job_history *history, lp_job_files *files, lp_error *err)
{
    *files = (lp_job_files){0};
    lp_digest digest;
    lp_status status = digest_job(context, workload, part, history, &digest, err);
    if (status != LP_OK) return status;
    char *label = lp_format("%.40s", workload->name);
    for (char *at = label; *at; at++)
        if (!isascii(*at) || !isalnum(*at)) *at = '_';
    char *stem = lp_format("%s/%s-%s", context->store->folder, label, digest.text);
    *files = (lp_job_files){lp_format("%s.sh", stem),           lp_format("%s.json", stem),
                            lp_format("%s.log", stem),          lp_format("%s.failure", stem),
                            lp_format("%s.profile.json", stem), lp_format("%s.reads", stem),
                            lp_format("%s.states", stem)};
    free(stem);
    free(label);
    return LP_OK;
}

/* The umask is set only for the moment: it would reach the files that the program makes. */
static void add_private_file(lp_text *script, const char *path)
{
    lp_text_add(script, "(umask 077; : >");
    add_word(script, path);
    lp_text_add(script, ") || exit\n");
}

/* The script runs itself again under the watchdog, whose command line anyone can list and so must
 * not hold the program's environment. */
static void add_watchdog(lp_text *script, const lp_job_context *context, const lp_job_files *files)
{
    add_private_file(script, files->profile);
    lp_text_add(script, "exec");
    add_word(script, context->longpole);
    lp_text_add(script, " profile --signal=KILL --format=json --failure");
    add_word(script, files->failure);
    add_words(script, &context->file->watchdog);
    lp_text_add(script, " -- /bin/sh");
    add_word(script, files->script);
    lp_text_add(script, " \"${1:-1}\" watched >");
    add_word(script, files->profile);
    lp_text_add(script, "\n");
}

static void add_preamble(lp_text *script, const lp_job_context *context,
                         const lp_campaign_workload *workload, const lp_job_files *files)
{
    lp_text_add(script, "#!/bin/sh\nif [ \"${2:-}\" != watched ]; then\n");
    add_private_file(script, files->log);
    lp_text_add(script, "exec 2>");
    add_word(script, files->log);
    lp_text_add(script, "\ncd");
    add_word(script, workload->directory);
    lp_text_add(script, " || exit\n");
    if (context->file->has_watchdog) add_watchdog(script, context, files);
    lp_text_add(script, "fi\nexec >/dev/null\n");
}

lp_status lp_job_prepare(const lp_job_context *context, const lp_campaign_workload *workload,
                         size_t part, lp_job_history *history, const lp_job_files *files,
                         lp_error *err)
{
    const bool replays = history->system_calls && history->has_run;
    lp_text script = {0}, extra = {0};
    lp_text_add(&extra, " --failure");
    add_word(&extra, files->failure);
    lp_text_add(&extra, " --jobs=\"${1:-1}\" --private --output");
    add_word(&extra, files->result);
    if (workload->program.count) {
        add_word(&extra, "--read-list");
        add_word(&extra, files->reads);
    }
    if (history->system_calls) {
        add_word(&extra, replays ? "--replay-log" : "--record-log");
        add_word(&extra, history->system_calls);
    }
    history->has_run = true;
    add_preamble(&script, context, workload, files);
    lp_text_add(&script, "exec " CLEAN_ENVIRONMENT);
    add_words(&script, &workload->environment);
    add_word(&script, context->longpole);
    add_question(&script, context, workload, part, lp_text_string(&extra));
    add_input(&script, replays ? NULL : workload->standard_input);
    lp_text_add(&script, "\n");
    unlink(files->result);
    unlink(files->log);
    unlink(files->failure);
    unlink(files->profile);
    unlink(files->reads);
    unlink(files->states);
    lp_status status = lp_write_private_file(files->script, script.bytes, script.length, err);
    lp_text_free(&script);
    lp_text_free(&extra);
    return status;
}

void lp_job_files_release(lp_job_files *files)
{
    free(files->script);
    free(files->result);
    free(files->log);
    free(files->failure);
    free(files->profile);
    free(files->reads);
    free(files->states);
    *files = (lp_job_files){0};
}

/* An alarm kills one process, and what the others then say of that is no cause. The caller frees
 * it. NULL if Longpole left no word, as when it was killed or could not start. */
static char *stated_cause(const lp_job_files *files)
{
    lp_profile *profile = NULL;
    char *cause = NULL;
    lp_error absent;
    if (lp_profile_load(files->profile, &profile, &absent) == LP_OK && profile->alarms.count)
        cause = lp_alarm_text(profile->alarms.items);
    else
        lp_read_file(files->failure, sizeof absent.message, &cause, NULL, &absent);
    lp_profile_free(profile);
    return cause;
}

static lp_status fail_with_cause(const lp_job_files *files, lp_error *err)
{
    char tail[512] = "";
    FILE *log = fopen(files->log, "rbe");
    if (!log) return lp_fail(err, LP_SYSTEM, "its job never started");
    fseek(log, -(long)sizeof tail + 1, SEEK_END); /* In a shorter file, it stays at the start. */
    size_t length = fread(tail, 1, sizeof tail - 1, log);
    fclose(log);
    while (length && tail[length - 1] == '\n') tail[--length] = '\0';
    const char *last_line = strrchr(tail, '\n') ? strrchr(tail, '\n') + 1 : tail;
    char *cause = stated_cause(files);
    if (!cause)
        cause =
            lp_format("its job ended without a result%s%s", length ? ", after: " : "", last_line);
    lp_fail(err, LP_BAD_INPUT, "%.600s (see %s)", cause, files->log);
    free(cause);
    return LP_BAD_INPUT;
}

lp_status lp_job_result(const lp_job_files *files, const lp_campaign_workload *workload,
                        size_t scenarios, lp_stored_answers *result, lp_error *err)
{
    *result = lp_stored_answers_load(files->result);
    const lp_source_facts *facts = &result->facts;
    if (result->answers.count != scenarios) return fail_with_cause(files, err);
    if (!result->is_complete)
        return lp_fail(err, LP_INTERRUPTED, "its job was stopped before its end (see %s)",
                       files->log);
    if (workload->program.count && facts->exited && facts->exit_status != workload->exit_status)
        return lp_fail(err, LP_BAD_INPUT,
                       "the program exited with status %d (see %s); if it should, set exit_status",
                       facts->exit_status, files->log);
    return LP_OK;
}

lp_run_ending lp_job_ending(const lp_campaign_workload *workload, const lp_stored_answers *result)
{
    if (!workload->program.count) return (lp_run_ending){0};
    lp_run_ending ending = lp_ending_of(&result->facts);
    if (ending.exited && ending.exit_status == workload->exit_status) ending.kind = LP_FINISHED;
    return ending;
}
