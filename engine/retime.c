#include "engine/retime.h"
#include "base/parallel.h"
#include "engine/cut_source.h"
#include "engine/lane_source.h"
#include "engine/ordered_program.h"
#include "engine/sample/predictions.h"
#include "scenarios/where.h"
#include <assert.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    const lp_workload *workload;
    lp_first_pass pass;
    lp_answers *answers;
    const lp_graph_options *first;
    lp_graph_options options;      /* Of a further pass. */
    LP_ARRAY(lp_answer *) todo;    /* Each becomes NULL when it is done. */
    uint64_t reported;             /* Instructions. */
    uint64_t ordered_instructions; /* Of all the lanes that are timed in order. */
    pthread_mutex_t lock;          /* Guards the answers and the progress callback. */
} retiming;

/* One of those lanes. They run side by side, and count as one pass. */
typedef struct {
    retiming *work;
    uint64_t instructions;
} ordered_pass;

static bool report(retiming *work, uint64_t instructions)
{
    work->reported = instructions;
    return !work->first->progress ||
           work->first->progress(work->first->progress_context, instructions);
}

/* 0 instructions only ask whether to go on. */
static bool poll_progress(void *context, uint64_t instructions)
{
    retiming *work = context;
    pthread_mutex_lock(&work->lock);
    bool goes_on = report(work, instructions ? instructions : work->reported);
    pthread_mutex_unlock(&work->lock);
    return goes_on;
}

static bool poll_ordered_pass(void *context, uint64_t instructions)
{
    ordered_pass *pass = context;
    retiming *work = pass->work;
    pthread_mutex_lock(&work->lock);
    work->ordered_instructions += instructions - pass->instructions;
    pass->instructions = instructions;
    bool goes_on = report(work, work->answers->graph->warmup_instructions +
                                    work->ordered_instructions / work->todo.count);
    pthread_mutex_unlock(&work->lock);
    return goes_on;
}

static lp_status adopt(retiming *work, size_t index, lp_lane_timing *timing, lp_error *err)
{
    lp_answers *answers = work->answers;
    pthread_mutex_lock(&work->lock);
    lp_status status = lp_graph_adopt(answers->graph, work->todo.items[index]->lane,
                                      answers->source->code, timing, err);
    if (status == LP_OK) work->todo.items[index] = NULL;
    pthread_mutex_unlock(&work->lock);
    lp_lane_timing_free(timing);
    return status;
}

static lp_status heed_interruption(retiming *work, lp_error *err)
{
    return poll_progress(work, 0) ? LP_OK : lp_fail(err, LP_INTERRUPTED, "interrupted");
}

/* The figures of the first pass may be far off, so a lane that keeps them has none. Fails if no
 * answer is possible without this one. */
static lp_status give_up(retiming *work, size_t index, lp_status status, lp_error *err)
{
    lp_answers *answers = work->answers;
    lp_answer *answer = work->todo.items[index];
    if (status == LP_INTERRUPTED)
        lp_fail(err, status,
                "interrupted before the end of the second pass that '%s' needs; --count N makes "
                "each pass shorter",
                answer->scenario->name);
    else
        lp_fail_at(err, status, "in the second pass that '%s' needs", answer->scenario->name);
    if (work->pass.extent == LP_WHOLE || answer == answers->items) return status;
    pthread_mutex_lock(&work->lock);
    answer->unanswerable = lp_strdup(err->message);
    answer->failure = status;
    work->todo.items[index] = NULL;
    pthread_mutex_unlock(&work->lock);
    return LP_OK;
}

static bool may_retime(const lp_answer *answer)
{
    return !answer->unanswerable && answer->scenario->machine.core_kind != LP_CORE_EDGE;
}

static bool predict_alike(const lp_scenario *a, const lp_scenario *b, const lp_source_facts *facts)
{
    /* Only verdicts that are taken as recorded cannot follow an edit of the return stack. */
    const lp_machine machines[] = {facts->predictor ? lp_predicting_machine(a) : a->machine,
                                   facts->predictor ? lp_predicting_machine(b) : b->machine};
    return lp_predictor_digest(&machines[0]) == lp_predictor_digest(&machines[1]);
}

/* A pass that was cut can be cut at the same place only with the same wrong paths. */
static bool completes_paths(const retiming *work)
{
    return work->answers->source->facts.holds & LP_HOLDS_PARTIAL_PATHS &&
           lp_workload_reads_input(work->workload) && lp_workload_can_reopen(work->workload) &&
           !work->pass.spool && work->pass.flows == LP_ALL_FLOWS;
}

static bool lacks_own_paths(const retiming *work, const lp_answer *answer)
{
    const lp_source_facts *facts = &work->answers->source->facts;
    const lp_scenario *baseline = work->answers->items->scenario;
    bool lacks_paths = (work->workload->program.argv || completes_paths(work)) &&
                       baseline->machine.wrong_path_depth &&
                       work->answers->graph->lanes[answer->lane].mispredictions_without_path;
    return (lacks_paths || lp_lacks_predictions(answer->scenario, facts)) &&
           !predict_alike(answer->scenario, baseline, facts);
}

static bool needs_own_paths(const retiming *work, const lp_answer *answer)
{
    bool records_paths = lp_workload_replays(work->workload) ||
                         lp_workload_can_capture_again(work->workload) || completes_paths(work);
    return records_paths && may_retime(answer) && lacks_own_paths(work, answer);
}

static bool needs_own_flows(const retiming *work, const lp_answer *answer)
{
    return !answer->unanswerable &&
           (lp_scenario_rewrites(answer->scenario) || needs_own_paths(work, answer));
}

static bool share_flows(const retiming *work, const lp_scenario *a, const lp_scenario *b)
{
    if (!predict_alike(a, b, &work->answers->source->facts)) return false;
    if (!lp_scenario_rewrites(a)) return !lp_scenario_rewrites(b);
    return lp_scenario_rewrites(b) && lp_rewrite_alike(a, b);
}

static lp_status reopen(const retiming *work, const lp_scenario *scenario, lp_source **out,
                        lp_error *err)
{
    if (work->pass.spool) return lp_spool_open(work->pass.spool, out, err);
    const lp_workload own = lp_workload_for(work->workload, work->answers, scenario);
    if (lp_workload_reads_input(&own) && !completes_paths(work))
        scenario = work->answers->items->scenario;
    const lp_machine machine = lp_speculating_machine(work->answers, scenario);
    lp_status status = lp_workload_reopen(&own, &machine, out, err);
    if (status == LP_OK && !lp_workload_replays(&own)) *out = lp_cut_source(*out, work->pass.flows);
    return status;
}

static lp_status capture_again(const retiming *work, const lp_scenario *scenario, lp_source **out,
                               lp_error *err)
{
    /* Other windows have other wrong paths, and so could not be cut at the same place. */
    if (work->pass.flows != LP_ALL_FLOWS) return LP_INTERRUPTED;
    lp_workload own = lp_workload_for(work->workload, work->answers, scenario);
    const lp_machine machine = lp_speculating_machine(work->answers, scenario);
    return lp_workload_open(&own, &machine, own.guest.values, out, err);
}

/* The lanes that share one further pass. */
typedef struct {
    LP_ARRAY(lp_scenario) lanes;
    LP_ARRAY(size_t) indexes; /* In `todo`. */
    lp_source *source;
} shared_pass;

static lp_status run_shared(retiming *work, shared_pass *pass, lp_error *err)
{
    const lp_answer *first = work->todo.items[*pass->indexes.items];
    const bool captures = !lp_workload_replays(work->workload) && !completes_paths(work) &&
                          needs_own_paths(work, first);
    lp_graph_result *result = NULL;
    lp_status status = heed_interruption(work, err);
    if (status == LP_OK)
        status = (captures ? capture_again : reopen)(work, first->scenario, &pass->source, err);
    for (size_t i = 0; status == LP_OK && i < pass->lanes.count; i++)
        pass->lanes.items[i] = lp_with_predictions(&pass->lanes.items[i], &pass->source->facts);
    if (status == LP_OK)
        status = lp_fit_source(&pass->source, work->answers, pass->lanes.items, err);
    if (status == LP_OK)
        status = lp_graph_run(pass->source, pass->lanes.items, pass->lanes.count, &work->options,
                              &result, err);
    if (status == LP_OK) status = heed_interruption(work, err);
    for (size_t i = 0; status == LP_OK && i < pass->lanes.count; i++) {
        lp_lane_timing timing = lp_graph_timing_of(result, i, pass->source->code);
        if (lp_scenario_rewrites(pass->lanes.items)) lp_rewrite_restore(pass->source, &timing);
        status = adopt(work, pass->indexes.items[i], &timing, err);
    }
    lp_graph_result_free(result);
    return status;
}

/* One more pass, for the lane at `first` and all later ones that read the same flows. */
static lp_status time_on_own_flows(retiming *work, size_t first, lp_error *err)
{
    const lp_scenario *lane = work->todo.items[first]->scenario;
    shared_pass pass = {.source = NULL};
    for (size_t i = first; i < work->todo.count; i++) {
        if (!work->todo.items[i] || !share_flows(work, lane, work->todo.items[i]->scenario))
            continue;
        LP_PUSH(pass.lanes, *work->todo.items[i]->scenario);
        LP_PUSH(pass.indexes, i);
    }
    lp_error cause = {""};
    const lp_status shared = run_shared(work, &pass, &cause);
    lp_status status = LP_OK;
    if (shared == LP_OK && lp_scenario_rewrites(lane) && !work->answers->interrupted)
        status = lp_rewrite_check(pass.source, &work->answers->warnings, err);
    for (size_t i = 0; shared != LP_OK && status == LP_OK && i < pass.lanes.count; i++) {
        *err = cause;
        if (work->todo.items[pass.indexes.items[i]])
            status = give_up(work, pass.indexes.items[i], shared, err);
    }
    lp_source_close(pass.source);
    free(pass.lanes.items);
    free(pass.indexes.items);
    return status;
}

static lp_status time_source_in_order(retiming *work, const lp_scenario *scenario,
                                      const lp_graph_options *options, lp_lane_timing *out,
                                      lp_error *err)
{
    lp_source *source = NULL;
    lp_status status = reopen(work, scenario, &source, err);
    if (status != LP_OK) return status;
    const lp_scenario fitted = lp_with_predictions(scenario, &source->facts);
    if ((status = lp_fit_source(&source, work->answers, &fitted, err)) == LP_OK) {
        lp_feed *feed = lp_feed_of_source(source, &fitted.machine);
        status = lp_graph_run_in_order(feed, &fitted, options, out, err);
        free(feed);
    }
    if (status == LP_OK && lp_scenario_rewrites(scenario)) lp_rewrite_restore(source, out);
    lp_source_close(source);
    return status;
}

static lp_status time_in_order(void *context, size_t index, lp_error *err)
{
    retiming *work = context;
    lp_answer *answer = work->todo.items[index];
    lp_lane_timing timing;
    lp_graph_options options = work->options;
    options.progress = poll_ordered_pass;
    options.progress_context = &(ordered_pass){work, 0};
    if (answer == work->answers->items && (options.sink = work->first->sink))
        options.sink->restart(options.sink->context);
    lp_status status = heed_interruption(work, err);
    if (status == LP_OK)
        status = lp_lane_executes(work->workload, answer->scenario)
                     ? lp_time_program_in_order(work->workload, work->answers, answer->scenario,
                                                &options, &timing, err)
                     : time_source_in_order(work, answer->scenario, &options, &timing, err);
    /* Only the vector pass counts these. */
    timing.figures.edges_from_sources =
        work->answers->graph->lanes[answer->lane].edges_from_sources;
    if (status == LP_OK) status = adopt(work, index, &timing, err);
    answer->in_order_of_time = status == LP_OK;
    return status == LP_OK ? LP_OK : give_up(work, index, status, err);
}

/* Several lanes read a foreign trace, or a region far into an input, from one copy. It only saves
 * time: without it, each reads the input, and meets any failure there. The caller closes it. */
static lp_source *spool_input(retiming *work)
{
    const lp_workload *workload = work->workload;
    bool is_plain =
        strcmp(work->answers->source->facts.format, "mfir") == 0 && !workload->region.start_at;
    if (!lp_workload_reads_input(workload) || work->pass.spool || work->todo.count < 2 ||
        is_plain || completes_paths(work))
        return NULL;
    lp_source *source = NULL;
    lp_error unreported;
    if (reopen(work, work->answers->items->scenario, &source, &unreported) != LP_OK) return NULL;
    const lp_spool *spool = lp_spool_source(&source);
    const lp_batch *batch;
    do {
        if (lp_spool_has_failed(spool) || !poll_progress(work, 0) ||
            lp_source_next(source, &batch, &unreported) != LP_OK)
            return source;
    } while (batch);
    if (!lp_spool_has_failed(spool)) work->pass.spool = spool;
    return source;
}

static bool needs_order_of_time(const retiming *work, const lp_answer *answer)
{
    return may_retime(answer) && lp_is_doubtful(&work->answers->graph->lanes[answer->lane]);
}

static void choose(retiming *work, bool (*needs)(const retiming *, const lp_answer *),
                   bool rewritten)
{
    lp_answers *answers = work->answers;
    work->todo.count = 0;
    for (lp_answer *answer = answers->items; answer < answers->items + answers->count; answer++)
        if (lp_scenario_rewrites(answer->scenario) == rewritten && needs(work, answer))
            LP_PUSH(work->todo, answer);
}

static lp_status time_lanes_again(retiming *work, bool rewritten, lp_error *err)
{
    lp_status status = LP_OK;
    choose(work, needs_own_flows, rewritten);
    for (size_t i = 0; status == LP_OK && i < work->todo.count; i++)
        if (work->todo.items[i]) status = time_on_own_flows(work, i, err);
    if (status != LP_OK) return status;

    choose(work, needs_order_of_time, rewritten);
    const lp_spool *spool = work->pass.spool;
    lp_source *copy = spool_input(work);
    work->ordered_instructions = 0;
    status = lp_parallel_for(work->todo.count, work->first->threads, time_in_order, work, err);
    lp_source_close(copy);
    work->pass.spool = spool;
    return status;
}

/* A rewritten lane follows recorded wrong paths, where the baseline has executed its own. The
 * difference is no gain of the edit's, so the baseline is also timed as they are. */
static lp_status time_like_rewritten(retiming *work, lp_error *err)
{
    lp_answers *answers = work->answers;
    const lp_answer *baseline = answers->items;
    bool is_needed = false;
    for (size_t i = 1; i < answers->count; i++)
        is_needed |=
            answers->items[i].in_order_of_time && lp_scenario_rewrites(answers->items[i].scenario);
    if (!is_needed || !baseline->in_order_of_time || lp_scenario_rewrites(baseline->scenario) ||
        !lp_workload_replays(work->workload))
        return LP_OK;
    lp_graph_options options = work->options;
    options.quick = true;
    lp_lane_timing timing = {0};
    lp_status status = time_source_in_order(work, baseline->scenario, &options, &timing, err);
    answers->cycles_on_recorded_paths = timing.figures.cycles;
    lp_lane_timing_free(&timing);
    return status == LP_INTERRUPTED && work->pass.extent == LP_SO_FAR ? LP_OK : status;
}

/* `critical:` goes by the baseline's final path, so the lanes that rewrite come last. */
static lp_status time_all_again(retiming *work, lp_error *err)
{
    lp_answers *answers = work->answers;
    lp_status status = time_lanes_again(work, false, err);
    unsigned needs = 0;
    for (size_t i = 0; i < answers->count; i++)
        needs |= lp_scenario_needs(answers->items[i].scenario);
    if (status == LP_OK && needs & LP_NEEDS_CRITICALITY && !work->first->quick)
        answers->criticality = lp_criticality_of(answers->graph, 0, answers->source->code);
    if (status == LP_OK) status = time_lanes_again(work, true, err);
    return status == LP_OK ? time_like_rewritten(work, err) : status;
}

lp_status lp_retime(const lp_first_pass *pass, lp_answers *answers, const lp_graph_options *options,
                    lp_error *err)
{
    assert(!options->sink || (options->sink->restart && options->sink_lane == 0));
    /* A captured program has run further than a pass that was cut, or than its log tells. */
    lp_workload so_far = *pass->workload;
    if (answers->interrupted && lp_workload_replays(&so_far) && !so_far.is_running)
        so_far.region.count = answers->instructions;
    const lp_workload *workload = &so_far;
    retiming work = {workload, *pass,    answers,
                     options,  *options, .lock = PTHREAD_MUTEX_INITIALIZER};
    work.options.sink = NULL;
    work.options.progress = poll_progress;
    work.options.progress_context = &work;
    size_t lanes = 0;
    for (const lp_answer *answer = answers->items; answer < answers->items + answers->count;
         answer++)
        lanes += needs_own_flows(&work, answer) || needs_order_of_time(&work, answer);
    if (!lanes) return LP_OK;

    /* The request that ended the first pass asked for the figures so far, and those need this. */
    lp_cancel *cancel = answers->interrupted ? workload->program.cancel : NULL;
    int request = cancel ? lp_cancel_set_aside(cancel) : 0;
    if (request && workload->on_finishing) workload->on_finishing(workload->context, lanes);
    lp_status status = time_all_again(&work, err);
    if (cancel) lp_cancel_restore(cancel, request);
    free(work.todo.items);
    return status;
}
