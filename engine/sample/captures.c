#include "engine/sample/captures.h"
#include "engine/sample/capture.h"
#include "engine/sample/predictions.h"

static void forget_windows(lp_captures *captures)
{
    while (captures->all.count) lp_windows_release(captures->all.items[--captures->all.count]);
}

void lp_captures_free(lp_captures *captures)
{
    if (!captures) return;
    forget_windows(captures);
    free(captures->all.items);
    lp_source_close(captures->pipe);
    free(captures);
}

static bool has_predictions_of(const lp_windows *windows, const lp_machine *machine)
{
    return !machine || !windows->facts.predictor ||
           windows->facts.predictor == lp_predictor_digest(machine);
}

lp_windows *lp_captured_for(const lp_captures *captures, const lp_machine *machine)
{
    if (!captures || !captures->all.count) return NULL;
    for (size_t i = 0; i < captures->all.count; i++)
        if (has_predictions_of(captures->all.items[i], machine)) return captures->all.items[i];
    return *captures->all.items;
}

/* Reads the source until it has had more than `most` instructions, or has ended, or the caller has
 * had enough. */
static lp_status read_on(const lp_workload *workload, lp_source *source, uint64_t most,
                         uint64_t *count, bool *interrupted, lp_error *err)
{
    const lp_batch *batch;
    lp_status status = LP_OK;
    while (*count <= most && !*interrupted &&
           (status = lp_source_next(source, &batch, err)) == LP_OK && batch) {
        for (size_t i = 0; i < batch->count && !batch->warmup; i++)
            *count += !(batch->flags[i] & LP_FLOW_WRONG_PATH);
        *interrupted = !lp_capture_goes_on(workload, *count);
    }
    return status;
}

/* A pipe is first copied, as a recording, which is far smaller than most traces. */
static lp_status find_length(const lp_workload *workload, bool *is_long, lp_error *err)
{
    lp_captures *captures = workload->captures;
    const uint64_t most = lp_plan_for(workload->sample_size).whole_flows;
    const bool is_pipe = !lp_workload_can_reopen(workload);
    uint64_t count = 0;
    bool interrupted = false;
    lp_source *source = NULL;
    lp_status status = lp_workload_open_input(workload, &source, err);
    if (status != LP_OK) return status;
    /* Windows would lose the predictions and the cycles that another simulator recorded. */
    const bool may_sample = !source->facts.windows.count &&
                            !(source->facts.holds & (LP_HOLDS_BLOCKS | LP_HOLDS_FOREIGN_TIMES));
    lp_spool *spool = is_pipe ? lp_spool_source(&source) : NULL;
    if (may_sample || is_pipe)
        status = read_on(workload, source, is_pipe ? UINT64_MAX : most, &count, &interrupted, err);
    if (status == LP_OK && is_pipe) lp_spool_finish(spool);
    *is_long = may_sample && (count > most || (is_pipe && interrupted));
    if (status == LP_OK && is_pipe) {
        source->facts.interrupted = interrupted;
        captures->pipe = source;
        captures->spool = spool;
    } else {
        lp_source_close(source);
    }
    return status;
}

static lp_status capture(lp_workload *workload, lp_capture_request request, lp_windows **out,
                         lp_error *err)
{
    if (workload->program.argv) return lp_capture_program(workload, &request, out, err);
    bool is_long = workload->captures->all.count;
    lp_source *trace;
    lp_status status = is_long ? LP_OK : find_length(workload, &is_long, err);
    if (status != LP_OK || !is_long) return status;
    lp_workload reader = *workload;
    if (request.stacks && !reader.input.stacks) reader.input.stacks = LP_STACKS_ANY;
    if ((status = lp_workload_open_input(&reader, &trace, err)) != LP_OK) return status;
    request.is_interrupted = trace->facts.interrupted;
    return lp_capture_trace(workload, trace, &request, out, err);
}

static bool is_same_region(const lp_region *a, const lp_region *b)
{
    return a->skip == b->skip && a->start_at == b->start_at && a->warmup == b->warmup;
}

lp_status lp_open_captured(lp_workload *workload, const lp_machine *machine, bool values,
                           lp_source **out, lp_error *err)
{
    if (!workload->captures) workload->captures = LP_NEW(lp_captures);
    lp_captures *captures = workload->captures;
    if (!is_same_region(&captures->region, &workload->region)) forget_windows(captures);
    captures->region = workload->region;
    if (captures->streams) return LP_OK;

    lp_windows *windows = lp_captured_for(captures, machine);
    const unsigned held = windows ? windows->facts.holds : 0;
    const unsigned wanted = (values && workload->program.argv ? LP_COLUMN_VALUES : 0) |
                            (workload->guest.stacks ? LP_COLUMN_STACKS : 0);
    const lp_capture_request request = {machine, (wanted | held) & LP_COLUMN_VALUES,
                                        (wanted | held) & LP_COLUMN_STACKS,
                                        LP_MAX(workload->window_lines, LP_WARM_LINES), false};
    const bool is_outgrown =
        windows && (wanted & ~held || (windows->facts.whole_instructions &&
                                       windows->facts.warm_lines < request.warm_lines));
    if (!windows || (lp_workload_can_capture_again(workload) &&
                     (is_outgrown || !has_predictions_of(windows, machine)))) {
        windows = NULL;
        lp_status status = capture(workload, request, &windows, err);
        if (status != LP_OK) return status;
        if (is_outgrown) forget_windows(captures);
        /* A replay gives each pass its own wrong paths. */
        captures->streams = !windows || (workload->program.argv && !windows->facts.windows.count &&
                                         !windows->facts.log_error && !captures->all.count);
        if (windows) LP_PUSH(captures->all, windows);
    }
    if (windows) *out = lp_windows_open(windows);
    if (captures->streams) forget_windows(captures);
    return LP_OK;
}
