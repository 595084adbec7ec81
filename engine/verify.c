#include "engine/verify.h"
#include "base/number.h"
#include "base/parallel.h"
#include "engine/lane_source.h"
#include "engine/sample/predictions.h"
#include "sim/core/execution.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const lp_workload *workload;
    lp_answers *answers;
    const lp_verify_options *options;
    size_t *chosen; /* Indexes of answers. */
    size_t count, done;
    pthread_mutex_t lock; /* Guards `done` and the progress callback. */
} verification;

lp_status lp_verify_parse(const char *text, lp_verify_options *options, lp_error *err)
{
    static const char prefix[] = "top:";
    uint64_t top = 0;
    bool is_top = strncasecmp(text, prefix, strlen(prefix)) == 0 &&
                  lp_parse_count(text + strlen(prefix), &top) && top > 0;
    if (!is_top && strcasecmp(text, "all") != 0)
        return lp_fail(err, LP_BAD_USAGE,
                       "cannot verify '%s'; use all, or top:N for the N scenarios that gain most",
                       text);
    options->top = top;
    return LP_OK;
}

static bool report_progress(verification *work, size_t newly_done)
{
    const lp_verify_options *options = work->options;
    pthread_mutex_lock(&work->lock);
    work->done += newly_done;
    bool goes_on =
        !options->progress || options->progress(options->progress_context, work->done, work->count);
    pthread_mutex_unlock(&work->lock);
    return goes_on;
}

static bool poll_progress(void *context, uint64_t instructions)
{
    (void)instructions;
    return report_progress(context, 0);
}

static lp_status simulate(verification *work, const lp_scenario *scenario,
                          lp_sim_counters *counters, lp_error *err)
{
    const lp_workload *workload = work->workload;
    lp_sim_options options = {.progress = poll_progress, .progress_context = work};
    if (lp_lane_executes(work->workload, scenario)) {
        assert(workload->kept);
        lp_execution execution = {&workload->program, &workload->region, workload->guest};
        execution.guest.replay_log = workload->kept;
        lp_source_facts facts = {0};
        lp_status status =
            lp_simulate_program(&execution, scenario, &options, counters, &facts, err);
        if (facts.interrupted) status = lp_fail(err, LP_INTERRUPTED, "interrupted");
        lp_source_facts_free(&facts);
        return status;
    }
    lp_source *source = NULL;
    const lp_workload own = lp_workload_for(workload, work->answers, scenario);
    const lp_machine machine = lp_speculating_machine(work->answers, scenario);
    lp_status status = lp_workload_reopen(&own, &machine, &source, err);
    if (status != LP_OK) return status;
    const lp_scenario fitted = lp_with_predictions(scenario, &source->facts);
    status = lp_fit_source(&source, work->answers, &fitted, err);
    if (status == LP_OK) status = lp_simulate_source(source, &fitted, &options, counters, err);
    lp_source_close(source);
    return status;
}

/* The simulator runs a sample's regions back to back, so its cycles are scaled as the graph's were.
 */
static double weight_of_sample(const lp_graph_result *graph, const lp_answer *answer)
{
    uint64_t modelled = 0;
    for (size_t part = 0; part < graph->part_count; part++)
        modelled += graph->part_cycles[answer->lane * graph->part_count + part];
    return modelled ? lp_share_of(answer->figures.cycles, modelled) : 1;
}

static lp_status judge(verification *work, lp_answer *answer, lp_error *err)
{
    lp_error obstacle;
    if (lp_sim_supports(answer->scenario, &obstacle) != LP_OK) {
        answer->verified.refusal = lp_strdup(obstacle.message);
        return LP_OK;
    }
    lp_sim_counters counters;
    lp_status status = simulate(work, answer->scenario, &counters, err);
    if (status != LP_OK) return status;
    const lp_graph_result *graph = work->answers->graph;
    uint64_t modelled = lp_timed_instructions(graph);
    if (counters.instructions != modelled)
        return lp_fail(err, LP_BAD_INPUT,
                       "it committed %" PRIu64 " instructions where the graph saw %" PRIu64
                       "; did a file change in between?",
                       counters.instructions, modelled);
    double simulated = round((double)counters.cycles * weight_of_sample(graph, answer));
    answer->verified = (lp_verdict){
        .done = true,
        .cycles = (uint64_t)simulated,
        .error = ((double)answer->figures.cycles - simulated) / LP_MAX(simulated, 1),
        .mode = lp_lane_executes(work->workload, answer->scenario) ? "execution" : "trace"};
    return LP_OK;
}

static lp_status verify_one(void *context, size_t index, lp_error *err)
{
    verification *work = context;
    lp_answer *answer = &work->answers->items[work->chosen[index]];
    lp_status status = answer->verified.is_unwanted ? LP_OK : judge(work, answer, err);
    if (status != LP_OK) return lp_fail_at(err, status, "simulating '%s'", answer->scenario->name);
    if (report_progress(work, 1)) return LP_OK;
    return lp_fail(err, LP_INTERRUPTED, "verification was interrupted");
}

lp_status lp_verify(const lp_workload *workload, lp_answers *answers,
                    const lp_verify_options *options, lp_error *err)
{
    verification work = {workload, answers, options, .lock = PTHREAD_MUTEX_INITIALIZER};
    work.chosen = LP_NEW_ARRAY(size_t, answers->count + 1); /* The baseline, then the fastest. */
    size_t ranked = lp_answers_rank(answers, work.chosen + 1);
    work.count = 1 + (options->top ? LP_MIN(options->top, ranked) : ranked);
    lp_status status = lp_parallel_for(work.count, options->threads, verify_one, &work, err);
    free(work.chosen);
    return status;
}
