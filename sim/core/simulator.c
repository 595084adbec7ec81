/* Builds a core, and steps it from cycle to cycle. */
#include "scenarios/where.h"
#include "sim/core/trace.h"

/* The predictor runs ahead by whole blocks, but a `rep` string makes a block without end. */
enum { LOOKAHEAD_PER_BLOCK = 32, LOOKAHEAD_MARGIN = 256 };
enum { PROGRESS_INTERVAL = 1 << 16, KEPT_SLOTS = 4096 };

static uint64_t ring_size(uint64_t entries)
{
    uint64_t size = LP_WORD_BITS;
    while (size < entries) size *= 2;
    return size;
}

static void allocate_queues(lp_core *core)
{
    const lp_model *model = &core->model;
    uint64_t ftq = lp_model_capacity(model, LP_RESOURCE_FTQ);
    core->lookahead = ftq * LOOKAHEAD_PER_BLOCK + LOOKAHEAD_MARGIN;
    core->kept_uops = model->edits_edges ? LP_SLOT_OPS * KEPT_SLOTS : 0;
    uint64_t slots = ring_size(
        core->kept_uops / LP_SLOT_OPS + lp_model_capacity(model, LP_RESOURCE_ROB) +
        lp_model_capacity(model, LP_RESOURCE_FETCH_QUEUE) + core->lookahead + LP_MAX_PLAN_OPS + 1);
    core->slot_mask = slots - 1;
    core->flow_mask = 2 * slots - 1; /* A fused pair is two flows. */
    core->uop_mask = LP_SLOT_OPS * slots - 1;
    core->slots = LP_NEW_ARRAY(lp_slot, slots);
    core->flows = LP_NEW_ARRAY(lp_flow, core->flow_mask + 1);
    core->uops = LP_NEW_ARRAY(lp_dynamic_uop, core->uop_mask + 1);
    core->scheduler.ready = LP_NEW_ARRAY(uint64_t, (core->uop_mask + 1) / LP_WORD_BITS);
    core->front.block_mask = ring_size(ftq) - 1;
    core->front.blocks = LP_NEW_ARRAY(lp_fetch_block, core->front.block_mask + 1);
    core->stores.mask = ring_size(lp_model_capacity(model, LP_RESOURCE_SQ)) - 1;
    core->stores.entries = LP_NEW_ARRAY(lp_sq_entry, core->stores.mask + 1);
    core->committed = core->dispatched = core->fetched = core->supplied = 1;
    core->stores.first = core->stores.uncommitted = core->stores.end = 1;
}

lp_status lp_sim_supports(const lp_scenario *scenario, lp_error *err)
{
    if (scenario->machine.core_kind != LP_CORE_EDGE) return LP_OK;
    return lp_fail(err, LP_UNSUPPORTED,
                   "the simulator has no EDGE core; use core.kind = ooo or inorder");
}

static lp_status build_core(lp_core *core, lp_feed *feed, const lp_scenario *scenario,
                            lp_error *err)
{
    core->machine = &scenario->machine;
    lp_model_compile(scenario, feed->facts, &core->model);
    core->last_squash = LP_NEVER;
    core->stand_in.is_needed = !feed->executes && !(feed->facts->holds & LP_HOLDS_WRONG_PATH);
    allocate_queues(core);
    lp_status status = lp_supply_init(&core->supply, feed, &core->model, err);
    lp_memory_system_init(&core->memory, &core->model, core->supply.tags, &core->counters);
    return status;
}

static void free_core(lp_core *core)
{
    lp_memory_system_free(&core->memory);
    lp_supply_free(&core->supply);
    lp_map_free(&core->scheduler.writes);
    free(core->stores.entries);
    free(core->front.blocks);
    free(core->scheduler.ready);
    free(core->uops);
    free(core->flows);
    free(core->slots);
    free(core);
}

/* A block can be fetched in the cycle in which it enters the FTQ, and make room for another.
 * Returns whether it did anything. */
static bool run_front_end(lp_core *core)
{
    bool acted = lp_predict_stage(core);
    while (lp_fetch_stage(core)) {
        acted = true;
        if (!lp_predict_stage(core)) break;
    }
    if (acted) lp_core_wake_at(core, core->now + 1);
    return acted;
}

static bool has_finished(const lp_core *core)
{
    return core->supply.status != LP_OK ||
           (core->supply.ended && core->committed == core->supplied);
}

/* Runs one cycle, and skips those after it in which no stage could act. */
static void step(lp_core *core)
{
    core->next_cycle = LP_NEVER;
    LP_FOR_RESOURCES (width, LP_WIDTH_BITS) core->held[width] = 0;
    lp_drain_stores(core);
    lp_wakeup_stage(core);
    lp_commit_stage(core);
    lp_issue_stage(core);
    core->front.passed_taken = 0;
    /* Where a scenario has removed decode, a slot dispatches in the cycle of its fetch. */
    do lp_dispatch_stage(core);
    while (run_front_end(core) && !core->model.weights[true].decode_depth);
    if (has_finished(core)) return;
    lp_wakeup_look_ahead(core);
    LP_TRACE(core, lp_trace_cycle(core));
    assert(core->next_cycle > core->now);
    const uint64_t empty = (core->next_cycle - core->now) * lp_top_down_width(&core->model) -
                           core->held[LP_RESOURCE_DISPATCH_WIDTH];
    core->counters.empty_slots[core->stall] += empty;
    if (core->stand_in.is_needed) lp_note_missing_path(core, empty);
    core->now = core->next_cycle;
}

static void count_supply(const lp_supply *supply, lp_sim_counters *counters)
{
    lp_cost_counts costs = lp_supply_counts(supply);
    lp_add_cost_counts(&counters->costs, &costs);
    counters->warmup_instructions = supply->warmup_instructions;
    counters->nested_mispredictions = supply->nested_mispredictions;
    counters->mispredictions_without_path = supply->mispredictions_without_path;
    counters->return_stack_mispredictions = supply->return_stack_mispredictions;
}

static lp_status run_core(lp_core *core, const lp_sim_options *options)
{
    uint64_t patience = options->stuck_cycles ? options->stuck_cycles : LP_DEFAULT_STUCK_CYCLES;
    uint64_t next_report = PROGRESS_INTERVAL;
    while (!has_finished(core)) {
        if (core->now - core->last_commit > patience)
            return lp_core_fail_stuck(core, core->supply.err);
        step(core);
        if (core->committed < next_report) continue;
        next_report += PROGRESS_INTERVAL;
        if (options->progress &&
            !options->progress(options->progress_context, core->counters.instructions))
            return lp_fail(core->supply.err, LP_INTERRUPTED, "the simulation was interrupted");
    }
    core->counters.cycles = core->now;
    count_supply(&core->supply, &core->counters);
    return core->supply.status;
}

/* A run that measured nothing, or whose edits touched nothing, would pass for an answer. */
static lp_status check_coverage(const lp_core *core, const lp_where *where)
{
    if (!core->counters.instructions)
        return lp_fail(core->supply.err, LP_BAD_INPUT,
                       "no instruction was measured: the execution is empty, or ended before the "
                       "region began");
    if (!where || lp_scenario_rewrites(core->model.scenario))
        return LP_OK; /* The rewriter checks. */
    const lp_sites *sites = &core->supply.sites;
    size_t count = LP_MIN(sites->code->count, sites->by_id.capacity);
    uint64_t *executions = LP_NEW_ARRAY(uint64_t, count);
    for (size_t id = 0; id < count; id++)
        if (sites->by_id.items[id]) executions[id] = sites->by_id.items[id]->executions;
    lp_names unmatched_items = {0};
    lp_status status =
        lp_where_check(where, sites->code, executions, count, &unmatched_items, core->supply.err);
    lp_names_free(&unmatched_items);
    free(executions);
    return status;
}

lp_status lp_simulate_feed(lp_feed *feed, const lp_scenario *scenario,
                           const lp_sim_options *options, const lp_recorder *recorder,
                           lp_sim_counters *out, lp_error *err)
{
    lp_status status = lp_sim_supports(scenario, err);
    if (status != LP_OK) return status;
    lp_core *core = LP_NEW(lp_core);
    status = build_core(core, feed, scenario, err);
    if (status == LP_OK && recorder) status = lp_trace_open(core, recorder, err);
    if (status == LP_OK) status = run_core(core, options);
    if (status == LP_OK) status = check_coverage(core, scenario->where);
    if (status == LP_OK) status = check_coverage(core, scenario->from);
    if (core->trace) status = lp_trace_close(core, status, err);
    if (status == LP_OK) *out = core->counters;
    free_core(core);
    return status;
}

lp_status lp_simulate_source(lp_source *source, const lp_scenario *scenario,
                             const lp_sim_options *options, lp_sim_counters *out, lp_error *err)
{
    lp_feed *feed = lp_feed_of_source(source, &scenario->machine);
    lp_recorder *recorder = options->recording ? lp_recorder_new(options->recording, source) : NULL;
    lp_status status = lp_simulate_feed(feed, scenario, options, recorder, out, err);
    lp_recorder_free(recorder);
    free(feed);
    return status;
}
