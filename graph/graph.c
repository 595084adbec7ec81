#include "graph/graph.h"
#include "base/parallel.h"
#include "graph/feed.h"
#include "graph/kernel.h"
#include "graph/parts.h"
#include "graph/schedule.h"
#include <stdatomic.h>

typedef struct {
    lp_group *group;
    const lp_kernel *kernel;
    lp_pipeline *pipeline;
} runner;

/* Records for one thread. Groups take turns with them, which keeps them in its cache. */
typedef struct {
    atomic_bool taken;
    uint32_t *records;
    size_t nodes; /* That they have room for. */
} workspace;

typedef struct {
    lp_source *source;
    const lp_graph_options *options;
    const lp_kernel *widest;
    lp_model *models; /* By lane. */
    lp_tile_feed *feed;
    lp_parts *parts; /* NULL without any. */
    LP_ARRAY(runner) runners;
    workspace *workspaces;
    unsigned threads;
    bool part_ends; /* With the latest tile. */
} graph_run;

/* Lanes that agree in these take their slow paths together. The first must be equal. */
typedef struct {
    uint32_t keys[6];
    size_t number;
} lane_order;

static int compare_lanes(const void *left, const void *right)
{
    const lane_order *a = left, *b = right;
    for (size_t i = 0; i < LP_COUNT_OF(a->keys); i++)
        if (a->keys[i] != b->keys[i]) return a->keys[i] < b->keys[i] ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static bool has_sink(const graph_run *run, size_t lane)
{
    return run->options->sink && lane == run->options->sink_lane;
}

static lane_order *sort_lanes(const graph_run *run, size_t count)
{
    lane_order *order = LP_NEW_ARRAY(lane_order, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *size = run->models[i].weights[true].size;
        order[i] = (lane_order){{has_sink(run, i) ? UINT32_MAX : lp_feed_wiring(run->feed, i),
                                 lp_replay_model_set(lp_feed_replay(run->feed), i),
                                 run->models[i].scenario->edits, size[LP_RESOURCE_DISPATCH_WIDTH],
                                 size[LP_RESOURCE_SCHEDULER], size[LP_RESOURCE_ROB]},
                                i};
    }
    qsort(order, count, sizeof *order, compare_lanes);
    return order;
}

static void form_groups(graph_run *run, lp_graph_result *result)
{
    const lp_graph_options *options = run->options;
    lane_order *order = sort_lanes(run, result->lane_count);
    for (size_t first = 0, count; first < result->lane_count; first += count) {
        count = 1;
        while (count < run->widest->width && first + count < result->lane_count &&
               order[first + count].keys[0] == order[first].keys[0])
            count++;
        bool explained = has_sink(run, order[first].number);
        bool forced = options->simd && *options->simd && !explained;
        runner next = {.kernel = forced ? run->widest : lp_kernel_narrow(run->widest, count)};
        next.group =
            lp_group_new(next.kernel->width, run->source->code, !options->quick || explained);
        next.group->least_depth = run->models->scenario->machine.wrong_path_depth;
        next.group->sink = explained ? options->sink : NULL;
        for (size_t i = first; i < first + count; i++)
            lp_group_add_lane(next.group, &run->models[order[i].number], order[i].number,
                              &run->source->facts, &result->lanes[order[i].number]);
        for (unsigned column = 0; column < count; column++)
            if (order[first + column].number < result->stack_lanes)
                lp_group_trace_stacks(next.group, column,
                                      result->stacks[order[first + column].number]);
        next.pipeline = next.kernel->create(next.group);
        if (run->parts) lp_parts_add_group(run->parts, next.group);
        LP_PUSH(run->runners, next);
    }
    free(order);
}

static workspace *take_workspace(graph_run *run, size_t nodes)
{
    workspace *space = run->workspaces;
    while (atomic_exchange(&space->taken, true))
        if (++space == run->workspaces + run->threads) space = run->workspaces;
    if (nodes > space->nodes) {
        free(space->records);
        space->nodes = LP_MAX(nodes, (size_t)LP_OVERLAP + LP_TILE_UOPS + LP_MAX_BLOCK_OPS);
        space->records = lp_alloc_aligned(space->nodes * LP_RECORD_VECTORS,
                                          run->widest->width * sizeof(uint32_t));
    }
    return space;
}

static lp_status time_group(void *context, uint64_t number, size_t index, lp_error *err)
{
    graph_run *run = context;
    const runner *job = &run->runners.items[index];
    lp_group *group = job->group;
    const lp_tile *tile = lp_feed_tile(run->feed, number);
    if (tile->flows.warmup && !tile->last) return LP_OK;
    lp_feed_give(run->feed, number, group);
    workspace *space = take_workspace(run, group->traces ? group->wired->nodes.count : 0);
    job->kernel->time_tile(job->pipeline, space->records);
    atomic_store(&space->taken, false);
    return group->too_slow ? lp_fail_too_slow(err) : LP_OK;
}

static bool is_told_to_stop(const graph_run *run)
{
    const lp_graph_options *options = run->options;
    const lp_tiler *tiler = lp_feed_tiler(run->feed);
    return options->progress &&
           !options->progress(options->progress_context,
                              tiler->warmup_instructions + tiler->instructions);
}

static lp_status prepare_tile(void *context, uint64_t number, lp_tile_sequel *sequel, lp_error *err)
{
    graph_run *run = context;
    if (run->part_ends) lp_parts_end_part(run->parts);
    lp_status status = lp_feed_prepare(run->feed, number, number && is_told_to_stop(run), err);
    if (status != LP_OK) return status;
    const lp_tile *tile = lp_feed_tile(run->feed, number);
    run->part_ends = run->parts && lp_parts_take_tile(run->parts, tile);
    *sequel = tile->last ? LP_TILE_ENDS : run->part_ends ? LP_TILE_PAUSES : LP_TILE_GOES_ON;
    return LP_OK;
}

static void collect_results(graph_run *run, lp_graph_result *result)
{
    const lp_tiler *tiler = lp_feed_tiler(run->feed);
    result->instructions = tiler->instructions;
    result->warmup_instructions = tiler->warmup_instructions;
    result->wrong_path_instructions = tiler->wrong_path_instructions;
    result->micro_ops = tiler->micro_ops;
    result->kernel = run->runners.items[0].kernel->name;
    result->static_count = run->source->code->count;
    result->executions = LP_NEW_ARRAY(uint64_t, result->static_count);
    for (size_t id = 0; id < LP_MIN(result->static_count, tiler->executions.capacity); id++)
        result->executions[id] = tiler->executions.items[id];

    lp_place_cycles *places = result->places;
    places->lanes = lp_alloc(result->lane_count, sizeof *places->lanes);
    for (uint32_t i = 0; i < run->runners.count; i++) {
        lp_group *group = run->runners.items[i].group;
        LP_PUSH(places->tables, group->places);
        group->places = (lp_place_table){0};
        for (unsigned column = 0; column < group->lane_count; column++) {
            const lp_lane *lane = &group->lanes[column];
            lane->result->counts = lp_replay_counts(lp_feed_replay(run->feed), lane->number);
            lane->result->counts.mispredictions += (uint64_t)lane->extra_mispredictions;
            places->lanes[lane->number].table = i;
            places->lanes[lane->number].column = column;
        }
    }
}

static void free_run(graph_run *run)
{
    for (size_t i = 0; i < run->runners.count; i++) {
        runner *job = &run->runners.items[i];
        job->kernel->destroy(job->pipeline);
        lp_group_free(job->group);
    }
    for (unsigned i = 0; i < run->threads; i++) free(run->workspaces[i].records);
    free(run->workspaces);
    free(run->runners.items);
    lp_parts_free(run->parts);
    lp_feed_free(run->feed);
    free(run->models);
}

lp_status lp_graph_run(lp_source *source, const lp_scenario *lanes, size_t lane_count,
                       const lp_graph_options *options, lp_graph_result **out, lp_error *err)
{
    if (lane_count < 1 || lane_count > LP_MAX_LANES)
        return lp_fail(err, LP_BAD_USAGE, "one pass takes 1 to %d scenarios, not %zu", LP_MAX_LANES,
                       lane_count);
    for (size_t i = 0; i < lane_count; i++)
        if (lanes[i].machine.core_kind == LP_CORE_EDGE && !(source->facts.holds & LP_HOLDS_BLOCKS))
            return lp_fail(err, LP_BAD_INPUT, "core.kind = edge needs an EDGE trace");
    graph_run run = {.source = source, .options = options};
    lp_status status;
    if ((status = lp_kernel_choose(options->simd, &run.widest, err)) != LP_OK) return status;
    run.models = lp_models_compile(lanes, lane_count, &source->facts);
    bool traces = !options->quick || options->sink;
    if ((status = lp_feed_new(source, run.models, lane_count, traces, &run.feed, err)) != LP_OK) {
        free(run.models);
        return status;
    }

    lp_graph_result *result = LP_NEW(lp_graph_result);
    result->lane_count = lane_count;
    result->lanes = LP_NEW_ARRAY(lp_lane_result, lane_count);
    result->traced = !options->quick;
    result->places = LP_NEW(lp_place_cycles);
    if (source->facts.holds & LP_COLUMN_STACKS)
        result->stack_lanes = LP_MIN(options->stack_lanes, lane_count);
    result->stacks = LP_NEW_ARRAY(lp_stack_cycles *, result->stack_lanes);
    for (size_t i = 0; i < result->stack_lanes; i++)
        result->stacks[i] = lp_stack_cycles_new(result->stack_lanes);
    if (options->part_count) run.parts = lp_parts_new(options, run.feed, result);
    form_groups(&run, result);
    run.threads = options->threads ? options->threads : lp_processor_count();
    lp_replay_use_threads(lp_feed_replay(run.feed), run.threads);
    run.threads = (unsigned)LP_MIN(run.threads, run.runners.count + 1);
    run.workspaces = LP_NEW_ARRAY(workspace, run.threads);
    lp_tile_work work = {prepare_tile, time_group, &run, run.runners.count};
    if ((status = lp_schedule_tiles(&work, run.threads, err)) == LP_OK) {
        if (run.part_ends) lp_parts_end_part(run.parts);
        if (run.parts) lp_parts_end_last_stretch(run.parts);
        collect_results(&run, result);
        if (run.parts) lp_parts_finish(run.parts);
        *out = result;
        result = NULL;
    }
    lp_graph_result_free(result);
    free_run(&run);
    return status;
}

void lp_graph_result_free(lp_graph_result *result)
{
    if (!result) return;
    for (size_t i = 0; i < result->places->tables.count; i++)
        lp_place_table_free(&result->places->tables.items[i]);
    free(result->places->tables.items);
    free(result->places->lanes);
    free(result->places);
    for (size_t i = 0; i < result->stack_lanes; i++) lp_stack_cycles_free(result->stacks[i]);
    free(result->stacks);
    free(result->executions);
    free(result->part_cycles);
    lp_stretches_free(&result->stretches);
    free(result->lanes);
    free(result);
}
