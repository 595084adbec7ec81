#include "engine/retime.h"
#include "base/parallel.h"
#include "costs/branch_unit.h"
#include "engine/ordered_program.h"
#include "engine/spool.h"
#include <pthread.h>
#include <string.h>

typedef struct {
    const lp_workload *workload;
    const char *spooled;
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

/* A sink has had its lane's vertices, and the figures must be theirs. */
static bool may_retime(const retiming *work, const lp_answer *answer)
{
    return !answer->unanswerable && answer->scenario->machine.core_kind != LP_CORE_EDGE &&
           !(work->first->sink && work->first->sink_lane == answer->lane);
}

static bool predict_alike(const lp_machine *a, const lp_machine *b)
{
    lp_branch_config configs[2];
    lp_branch_config_of(a, &configs[0]);
    lp_branch_config_of(b, &configs[1]);
    return a->branch_ras_repair == b->branch_ras_repair &&
           !memcmp((char *)&configs[0], (char *)&configs[1], sizeof *configs);
}

static bool lacks_own_paths(const retiming *work, const lp_answer *answer)
{
    return work->answers->graph->lanes[answer->lane].mispredictions_without_path &&
           !predict_alike(&answer->scenario->machine, &work->answers->items->scenario->machine);
}

/* The lanes of a pass must not depend on each other, so only the predictor is taken from them. */
static lp_machine baseline_with_predictor(const lp_machine *baseline, const lp_machine *lane)
{
    lp_machine machine = *baseline;
#define COPY_KEY(section, key, ...) machine.section##_##key = lane->section##_##key;
    LP_BRANCH_PARAMETERS(COPY_KEY)
    machine.model_seed = lane->model_seed;
    machine.plugin_option_count = lane->plugin_option_count;
    memcpy(machine.plugin_options, lane->plugin_options, sizeof machine.plugin_options);
    machine.branch_penalty = baseline->branch_penalty;
    machine.wrong_path_depth = baseline->wrong_path_depth;
    machine.wrong_path_max_depth = baseline->wrong_path_max_depth;
    return machine;
}

/* Runs the program again for the lane at `first` and all later ones with its predictor. */
static lp_status record_own_paths(retiming *work, size_t first, lp_error *err)
{
    const lp_machine *lane = &work->todo.items[first]->scenario->machine;
    lp_machine machine = baseline_with_predictor(&work->answers->items->scenario->machine, lane);
    LP_ARRAY(lp_scenario) lanes = {0};
    LP_ARRAY(size_t) indexes = {0};
    for (size_t i = first; i < work->todo.count; i++) {
        if (!work->todo.items[i] || !predict_alike(lane, &work->todo.items[i]->scenario->machine))
            continue;
        LP_PUSH(lanes, *work->todo.items[i]->scenario);
        LP_PUSH(indexes, i);
    }
    lp_workload again = *work->workload;
    lp_source *source = NULL;
    lp_graph_result *result = NULL;
    lp_status status = lp_workload_open(
        &again, &machine, work->answers->source->facts.holds & LP_COLUMN_VALUES, &source, err);
    if (status == LP_OK)
        status = lp_graph_run(source, lanes.items, lanes.count, &work->options, &result, err);
    if (status == LP_OK && (source->facts.interrupted || !poll_progress(work, 0)))
        status = lp_fail(err, LP_INTERRUPTED, "interrupted");
    for (size_t i = 0; status == LP_OK && i < lanes.count; i++) {
        lp_lane_timing timing = lp_graph_timing_of(result, i, source->code);
        status = adopt(work, indexes.items[i], &timing, err);
    }
    lp_graph_result_free(result);
    lp_source_close(source);
    free(lanes.items);
    free(indexes.items);
    return status;
}

static lp_status time_input_in_order(retiming *work, const lp_scenario *scenario,
                                     const lp_graph_options *options, lp_lane_timing *out,
                                     lp_error *err)
{
    lp_source *source = NULL;
    lp_status status =
        work->spooled
            ? lp_input_open_flows(&(lp_input){.path = work->spooled, .stacks = LP_STACKS_RECORDED},
                                  NULL, &source, err)
            : lp_workload_open_input(work->workload, &source, err);
    if (status != LP_OK) return status;
    lp_feed *feed = lp_feed_of_source(source, &scenario->machine);
    status = lp_graph_run_in_order(feed, scenario, options, out, err);
    free(feed);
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
    lp_status status =
        work->workload->program.argv
            ? lp_time_program_in_order(work->workload, answer->scenario, &options, &timing, err)
            : time_input_in_order(work, answer->scenario, &options, &timing, err);
    if (status == LP_OK) status = adopt(work, index, &timing, err);
    answer->in_order_of_time = status == LP_OK;
    return status;
}

/* Several lanes read a foreign trace, or a region far into an input, from one copy. */
static lp_status spool_input(retiming *work, lp_source **source, lp_error *err)
{
    const lp_workload *workload = work->workload;
    bool is_plain =
        strcmp(work->answers->source->facts.format, "mfir") == 0 && !workload->region.start_at;
    if (workload->program.argv || work->spooled || work->todo.count < 2 || is_plain) return LP_OK;
    lp_status status = lp_workload_open_input(workload, source, err);
    if (status == LP_OK) status = lp_spool(source, &work->spooled, err);
    for (const lp_batch *batch; status == LP_OK;) {
        status = poll_progress(work, 0) ? lp_source_next(*source, &batch, err)
                                        : lp_fail(err, LP_INTERRUPTED, "interrupted");
        if (status == LP_OK && !batch) break;
    }
    return status;
}

static void warn_of_the_rest(const retiming *work, const char *cause)
{
    size_t left = 0;
    const lp_answer *example = NULL;
    for (size_t i = work->todo.count; i--;)
        if (work->todo.items[i]) left++, example = work->todo.items[i];
    if (example)
        lp_names_printf(&work->answers->warnings,
                        "the figures of '%s'%s may be far off, since they needed a second pass: %s",
                        example->scenario->name, left > 1 ? " and others" : "", cause);
}

void lp_retime(const lp_workload *workload, const char *spooled, lp_answers *answers,
               const lp_graph_options *options)
{
    retiming work = {workload, spooled,  answers,
                     options,  *options, .lock = PTHREAD_MUTEX_INITIALIZER};
    work.options.sink = NULL;
    work.options.progress = poll_progress;
    work.options.progress_context = &work;
    lp_error err;
    lp_status status = answers->interrupted ? lp_fail(&err, LP_INTERRUPTED, "interrupted") : LP_OK;
    bool records_paths =
        workload->program.argv && answers->items->scenario->machine.wrong_path_depth;
    for (lp_answer *answer = answers->items;
         records_paths && answer < answers->items + answers->count; answer++)
        if (may_retime(&work, answer) && lacks_own_paths(&work, answer)) LP_PUSH(work.todo, answer);
    for (size_t i = 0; status == LP_OK && i < work.todo.count; i++)
        if (work.todo.items[i]) status = record_own_paths(&work, i, &err);
    if (status == LP_OK) work.todo.count = 0;

    for (lp_answer *answer = answers->items; answer < answers->items + answers->count; answer++)
        if (may_retime(&work, answer) && lp_is_doubtful(&answers->graph->lanes[answer->lane]))
            LP_PUSH(work.todo, answer);
    lp_source *copy = NULL;
    if (status == LP_OK) status = spool_input(&work, &copy, &err);
    if (status == LP_OK)
        status = lp_parallel_for(work.todo.count, options->threads, time_in_order, &work, &err);
    if (status != LP_OK) warn_of_the_rest(&work, err.message);
    lp_source_close(copy);
    free(work.todo.items);
}
