#include "engine/campaign/campaign.h"
#include "base/file.h"
#include "engine/campaign/freshness.h"

static const lp_executor *const executors[] = {
    [LP_EXECUTE_LOCALLY] = &lp_local_executor, [LP_EXECUTE_ON_SLURM] = &lp_slurm_executor};

typedef struct {
    const lp_campaign_workload *workload;
    size_t part;
    lp_job_history *history;
    lp_workload_result *result;
    lp_job_files files;
} job;

/* One run of the campaign, for one set. */
typedef struct {
    lp_campaign *campaign;
    lp_job_context context;
    size_t scenarios;
    LP_ARRAY(job) jobs;
} round_of_jobs;

static void add_jobs(round_of_jobs *round, size_t index, lp_workload_result *result)
{
    const lp_campaign *campaign = round->campaign;
    const lp_campaign_workload *workload = &round->context.file->workloads.items[index];
    lp_job_history *history = &campaign->histories[index];
    if (campaign->executions && workload->program.count && !workload->is_sampled &&
        !history->system_calls)
        history->system_calls = lp_format("%s/%zu.system-calls", campaign->executions, index);
    /* Until a job says otherwise. */
    if (workload->is_program)
        result->ending =
            (lp_run_ending){.kind = LP_FAILED, .is_live = true, .repeatable = workload->repeatable};
    for (size_t part = 0; !result->failure && part < lp_campaign_workload_parts(workload); part++) {
        job added = {.workload = workload, .part = part, .history = history, .result = result};
        lp_error unreadable;
        if (lp_job_name(&round->context, workload, part, history, &added.files, &unreadable) ==
            LP_OK)
            LP_PUSH(round->jobs, added);
        else
            result->failure = lp_strdup(unreadable.message);
    }
}

static void plan_jobs(round_of_jobs *round, lp_campaign_result *result)
{
    const lp_campaign_file *file = round->context.file;
    LP_RESERVE(result->workloads, file->workloads.count); /* Jobs point into it. */
    for (size_t w = 0; w < file->workloads.count; w++) {
        const lp_campaign_workload *workload = &file->workloads.items[w];
        if (lp_names_find(&round->campaign->left_out, workload->name) >= 0) continue;
        LP_PUSH(result->workloads,
                (lp_workload_result){.name = workload->name,
                                     .failure = lp_strdup(workload->obstacle),
                                     .outcomes = LP_NEW_ARRAY(lp_outcome, round->scenarios)});
        add_jobs(round, w, &result->workloads.items[result->workloads.count - 1]);
    }
}

static bool is_finished(const round_of_jobs *round, const job *planned)
{
    lp_stored_answers answers;
    lp_error unused;
    lp_status status =
        lp_job_result(&planned->files, planned->workload, round->scenarios, &answers, &unused);
    lp_stored_answers_release(&answers);
    return status == LP_OK && lp_job_is_fresh(&planned->files);
}

static lp_status run_unfinished(round_of_jobs *round, lp_error *err)
{
    lp_campaign *campaign = round->campaign;
    const lp_executor *executor = executors[campaign->executor];
    LP_ARRAY(const char *) scripts = {0};
    lp_status status = executor->drain ? executor->drain(&campaign->site, err) : LP_OK;
    for (size_t j = 0; status == LP_OK && j < round->jobs.count; j++) {
        const job *planned = &round->jobs.items[j];
        if (is_finished(round, planned)) {
            campaign->jobs_reused++;
            continue;
        }
        status = lp_job_prepare(&round->context, planned->workload, planned->part, planned->history,
                                &planned->files, err);
        LP_PUSH(scripts, planned->files.script);
    }
    if (status == LP_OK && scripts.count)
        status = executor->run(&campaign->site, scripts.items, scripts.count, err);
    campaign->jobs_run += scripts.count;
    free(scripts.items);
    return status;
}

/* Of several traces, names the job's own before the message in *note. */
static const char *placed(const round_of_jobs *round, const job *ended, lp_error *note)
{
    lp_model_cite_origin(round->context.model, note);
    const lp_ini_list *traces = &ended->workload->traces;
    if (traces->count > 1)
        lp_fail_at(note, LP_BAD_INPUT, "%s", lp_path_name(traces->items[ended->part]));
    return note->message;
}

static void collect(const round_of_jobs *round, const job *ended)
{
    const lp_campaign_workload *workload = ended->workload;
    lp_stored_answers answers;
    lp_error note;
    if (ended->result->failure) return;
    if (lp_job_result(&ended->files, workload, round->scenarios, &answers, &note) != LP_OK) {
        ended->result->failure = lp_strdup(placed(round, ended, &note));
        lp_stored_answers_release(&answers);
        return;
    }
    ended->result->ending = lp_job_ending(workload, &answers);
    lp_workload_result_add(ended->result, &answers,
                           workload->weights ? workload->weights[ended->part] : 1);
    const lp_names *warnings = &answers.facts.warnings;
    for (size_t i = 0; i < warnings->texts.count; i++) {
        lp_fail(&note, LP_BAD_INPUT, "%s", warnings->texts.items[i]);
        lp_names_printf(&round->campaign->warnings, "%s: %s", workload->name,
                        placed(round, ended, &note));
    }
    lp_stored_answers_release(&answers);
}

static void combine(lp_campaign_result *result)
{
    size_t scenarios = result->set->scenarios.count;
    for (size_t w = 0; w < result->workloads.count; w++) {
        lp_workload_result *workload = &result->workloads.items[w];
        if (workload->failure)
            result->failures++;
        else
            lp_workload_result_finish(workload, scenarios);
    }
    result->suite = LP_NEW_ARRAY(lp_suite_outcome, scenarios);
    for (size_t s = 0; s < scenarios; s++)
        result->suite[s] = lp_suite_outcome_of(result->workloads.items, result->workloads.count, s);
}

lp_status lp_campaign_run(lp_campaign *campaign, const lp_scenario_set *set, const char *verify,
                          lp_campaign_result *result, lp_error *err)
{
    *result = (lp_campaign_result){.set = set};
    if (!campaign->histories)
        campaign->histories = LP_NEW_ARRAY(lp_job_history, campaign->site.file->workloads.count);
    lp_stored_model model;
    round_of_jobs round = {
        .campaign = campaign,
        .context = {campaign->site.file, campaign->store, campaign->longpole, &model},
        .scenarios = set->scenarios.count};
    lp_status status = lp_model_store(campaign->store, campaign->baseline, set, &model, err);
    if (verify) LP_PUSH(model.options, lp_format("--verify=%s", verify));
    if (campaign->quick) LP_PUSH(model.options, lp_strdup("--quick"));
    if (campaign->any_baseline) LP_PUSH(model.options, lp_strdup("--any-baseline"));
    if (status == LP_OK) plan_jobs(&round, result);
    if (status == LP_OK) status = lp_store_save_digests(campaign->store, err);
    if (status == LP_OK) status = run_unfinished(&round, err);
    for (size_t j = 0; j < round.jobs.count; j++) {
        if (status == LP_OK)
            status = lp_job_note_reads(&round.jobs.items[j].files, &campaign->reads, err);
        if (status == LP_OK) collect(&round, &round.jobs.items[j]);
        lp_job_files_release(&round.jobs.items[j].files);
    }
    if (status == LP_OK) combine(result);
    for (size_t w = 0; !campaign->rounds && w < result->workloads.count; w++)
        lp_ending_add(&campaign->ending, &result->workloads.items[w].ending);
    campaign->rounds++;
    free(round.jobs.items);
    lp_stored_model_release(&model);
    return status;
}

void lp_campaign_result_release(lp_campaign_result *result)
{
    for (size_t w = 0; w < result->workloads.count; w++)
        lp_workload_result_release(&result->workloads.items[w], result->set->scenarios.count);
    free(result->workloads.items);
    free(result->suite);
    *result = (lp_campaign_result){0};
}

void lp_campaign_release(lp_campaign *campaign)
{
    for (size_t w = 0; campaign->histories && w < campaign->site.file->workloads.count; w++) {
        free(campaign->histories[w].inputs);
        free(campaign->histories[w].system_calls);
    }
    free(campaign->histories);
    lp_remove_tree(campaign->executions);
    free(campaign->executions);
    lp_names_free(&campaign->warnings);
    lp_names_free(&campaign->reads);
    lp_names_free(&campaign->left_out);
}

/* Means over different workloads cannot be compared, so only the first round may lose one. */
static lp_status check_round(lp_campaign *campaign, const lp_campaign_result *result, lp_error *err)
{
    bool may_go_on = campaign->rounds == 1 && result->failures < result->workloads.count;
    for (size_t w = 0; w < result->workloads.count; w++) {
        const lp_workload_result *workload = &result->workloads.items[w];
        if (workload->failure && !may_go_on)
            return lp_fail(err, LP_BAD_INPUT, "%s failed: %s", workload->name, workload->failure);
        if (workload->failure) {
            lp_names_intern(&campaign->left_out, workload->name);
            lp_names_printf(&campaign->warnings, "%s: failed, and is left out: %s", workload->name,
                            workload->failure);
        }
        for (size_t s = 0; !workload->failure && s < result->set->scenarios.count; s++)
            if (workload->outcomes[s].unanswerable)
                return lp_fail(err, LP_UNSUPPORTED, "%s: %s", workload->name,
                               workload->outcomes[s].unanswerable);
    }
    return LP_OK;
}

static lp_status evaluate(void *context, const lp_scenario_set *set, bool verify, lp_score *scores,
                          lp_error *err)
{
    lp_campaign *campaign = context;
    lp_campaign_result result = {0};
    lp_status status = campaign->executions
                           ? LP_OK
                           : lp_store_scratch(campaign->store, &campaign->executions, err);
    if (status == LP_OK)
        status = lp_campaign_run(campaign, set, verify ? "all" : NULL, &result, err);
    if (status == LP_OK) status = check_round(campaign, &result, err);
    for (size_t s = 0; status == LP_OK && s < set->scenarios.count; s++)
        scores[s] = result.suite[s].score;
    lp_campaign_result_release(&result);
    return status;
}

lp_evaluator lp_campaign_evaluator(lp_campaign *campaign)
{
    return (lp_evaluator){evaluate, campaign};
}
