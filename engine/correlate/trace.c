/* A recording or a foreign trace as figures: the times that it holds, or else the graph's. */
#include "engine/answers.h"
#include "engine/correlate/commits.h"
#include "engine/correlate/readers.h"
#include "mfir/summary.h"

static lp_status add_recorded(lp_commits *commits, lp_reading *reading, lp_error *err)
{
    lp_summary summary = {0};
    lp_status status = lp_summarize(&(lp_input){.path = reading->label.path}, &summary, err);
    if (status != LP_OK) return status;
    lp_measurement measured = lp_nothing_measured();
    measured.values[LP_METRIC_INSTRUCTIONS] = (double)summary.instructions;
    for (lp_commit commit; lp_commits_next(commits, &commit);)
        measured.values[LP_METRIC_CYCLES] =
            (double)commit.cycle - (double)lp_timed_facts_of(commits->timed)->first_cycle;
    if (summary.facts.holds & LP_HOLDS_PREDICTIONS)
        measured.values[LP_METRIC_BRANCH_MPKI] = (double)summary.mispredictions;
    lp_misses_to_mpki(&measured);
    lp_summary_free(&summary);
    reading->label.tool = "trace";
    lp_reading_add(reading, NULL, NULL, measured);
    return LP_OK;
}

static lp_measurement measurement_of(const lp_answers *answers, const lp_answer *answer)
{
    const lp_cost_counts *counts = &answer->figures.counts;
    unsigned holds = answers->source->facts.holds;
    lp_measurement measured = lp_nothing_measured();
    measured.seconds = answer->seconds;
    measured.values[LP_METRIC_INSTRUCTIONS] = (double)answers->instructions;
    measured.values[LP_METRIC_CYCLES] = (double)answer->figures.cycles;
    if (holds & LP_HOLDS_BRANCHES)
        measured.values[LP_METRIC_BRANCH_MPKI] = (double)counts->mispredictions;
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++)
        if (holds & (cache == LP_L1I ? LP_HOLDS_PCS : LP_HOLDS_ADDRESSES))
            measured.values[LP_METRIC_L1I_MPKI + cache] = (double)counts->caches[cache].misses;
    lp_misses_to_mpki(&measured);
    return measured;
}

static lp_status add_answers(const lp_trace_model *model, const lp_scenario_set *set,
                             lp_reading *reading, lp_error *err)
{
    lp_workload workload = {
        .input.path = reading->label.path, .region = model->region, .exact = true};
    lp_answers *answers;
    lp_status status = lp_answer_whole(&workload, set, &model->graph, &answers, err);
    if (status != LP_OK) return status;
    reading->label.tool = "graph";
    for (size_t i = 0; i < answers->count; i++) {
        const lp_answer *answer = &answers->items[i];
        if (answer->unanswerable)
            lp_reading_warn(reading, "%s: %s", answer->scenario->name, answer->unanswerable);
        else
            lp_reading_add(reading, NULL, i ? answer->scenario->name : NULL,
                           measurement_of(answers, answer));
    }
    for (size_t i = 0; i < answers->warnings.texts.count; i++)
        lp_reading_warn(reading, "%s", answers->warnings.texts.items[i]);
    lp_answers_free(answers);
    return LP_OK;
}

static lp_status add_modelled(const lp_trace_model *model, lp_reading *reading, lp_error *err)
{
    lp_scenario_set *set = NULL;
    lp_status status = model->set_for(model->context, reading->label.path, &set, err);
    if (status == LP_OK) status = add_answers(model, set, reading, err);
    lp_scenario_set_free(set);
    return status;
}

lp_status lp_read_trace(const lp_trace_model *model, lp_reading *reading, lp_error *err)
{
    reading->label.is_trace = true;
    if (model->ignore_times) return add_modelled(model, reading, err);
    lp_commits commits;
    lp_status status = lp_commits_open(reading->label.path, &commits, err);
    if (status == LP_OK)
        status = commits.timed ? add_recorded(&commits, reading, err)
                               : add_modelled(model, reading, err);
    return lp_commits_close(&commits, status, err);
}
