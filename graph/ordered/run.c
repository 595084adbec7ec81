/* Builds a lane, steps it from one cycle with a vertex to the next, and traces each tile. */
#include "graph/ordered/lane.h"

#include "graph/kernel/rebase.h"
#include "graph/kernel/traceback.h"
#include "graph/parts.h"
#include "graph/timing.h"

/* The predictor runs ahead by whole blocks, but a `rep` string makes a block without end. */
enum { NODES_PER_BLOCK = 48, LOOKAHEAD_MARGIN = 384 };

static void point_at_hand(ordered_lane *lane)
{
    tile_of_one *hand = &lane->hand;
    lp_group *group = lane->group;
    hand->tile.flows = (lp_batch){.instructions = &hand->instruction,
                                  .fetch_cycles = &hand->fetch_cycles,
                                  .addresses = &hand->address,
                                  .access_cycles = &hand->access_cycles};
    hand->tile.ordinals.items = hand->ordinals;
    group->tile = &hand->tile;
    group->wired = &lane->wired;
    group->fetch_costs = group->access_costs = group->lanes->costs.fetches =
        group->lanes->costs.accesses = &hand->cost;
    group->lanes->matches = hand->matches;
}

static void allocate(ordered_lane *lane)
{
    const lp_model *model = &lane->model;
    lane->lookahead =
        lp_model_capacity(model, LP_RESOURCE_FTQ) * NODES_PER_BLOCK + LOOKAHEAD_MARGIN;
    uint64_t slots = lp_model_capacity(model, LP_RESOURCE_ROB) +
                     lp_model_capacity(model, LP_RESOURCE_FETCH_QUEUE);
    uint64_t most = LP_SLOT_OPS * slots + lane->lookahead + LP_MAX_PLAN_OPS, size = 64;
    while (size < 2 * most) size *= 2; /* A fused node has two flows. */
    lane->last_index = size - 1;
    lane->nodes = LP_NEW_ARRAY(node_in_flight, size);
    lane->flows = LP_NEW_ARRAY(lp_flow, size);
    lane->gates = LP_NEW_ARRAY(uint64_t, size);
    lane->store_addresses = LP_NEW_ARRAY(uint64_t, size);
    lane->ready = LP_NEW_ARRAY(uint64_t, size / 64);
    lane->stores = lp_store_index_new();
    LP_RESERVE(lane->wired.nodes, LP_OVERLAP + LP_TILE_UOPS + size);
    lane->rules->records = LP_NEW_ARRAY(record, lane->wired.nodes.capacity);
    lp_wait_log_slide(&lane->group->waits, 0, 0, (uint32_t)lane->wired.nodes.capacity);
}

static ordered_lane *new_lane(const lp_feed *feed, const lp_scenario *scenario)
{
    ordered_lane *lane = LP_NEW(ordered_lane);
    lp_model_compile(scenario, feed->facts, &lane->model);
    lane->group = lp_group_new(1, feed->code, true);
    lp_group_add_lane(lane->group, &lane->model, 0, feed->facts, &lane->result);
    lane->group->with_throttle = 0; /* window.c finds the gates. */
    lane->rules = lp_kernel_scalar.create(lane->group);
    lane->rules->path.stores = 1; /* The store in hand. */
    lane->wired.first_number = lane->committed = lane->dispatched = lane->fetched =
        lane->predicted = lane->supplied = LP_MAX_DISTANCE + 2;
    allocate(lane);
    point_at_hand(lane);
    return lane;
}

static void free_lane(ordered_lane *lane)
{
    void *owned[] = {lane->nodes,
                     lane->flows,
                     lane->gates,
                     lane->store_addresses,
                     lane->ready,
                     lane->alarms.items,
                     lane->checkpoints.items,
                     lane->wired.nodes.items,
                     lane->wired.stacks.items,
                     lane->rules->records};
    for (size_t i = 0; i < LP_COUNT_OF(owned); i++) free(owned[i]);
    lp_occupancy_free(&lane->writes);
    lp_store_index_free(lane->stores);
    lp_stack_cycles_free(lane->group->lanes->stacks);
    lp_supply_free(&lane->supply);
    lp_kernel_scalar.destroy(lane->rules);
    lp_group_free(lane->group);
    free(lane);
}

/* Brings the result up to the latest commit, and forgets the nodes that no later path can reach. */
static void end_tile(ordered_lane *lane, bool traces, bool is_last)
{
    pipeline *rules = lane->rules;
    lp_wired_tile *wired = &lane->wired;
    lane->result.cycles = cycle_of(lane, now(rules, LP_STAGE_COMMIT));
    lane->result.counts = lp_supply_counts(&lane->supply);
    memset(lane->result.doubtful_cycles, 0, sizeof lane->result.doubtful_cycles);
    lane->result.counts.loads = lane->loads;
    lane->result.useful_wrong_path_misses = lane->result.counts.useful_wrong_path_lines;
    lane->result.mispredictions_without_path = lane->supply.mispredictions_without_path;
    lane->group->too_slow |= traces && lane->result.cycles - lane->group->lanes->traced > INT32_MAX;
    lane->hand.tile.last = is_last;
    wired->nodes.count = lane->committed - wired->first_number;
    if (traces && !lane->group->too_slow) trace_back(rules);
    uint32_t dropped = (uint32_t)(wired->nodes.count - lp_wired_overlap(wired));
    wired->first_number += dropped;
    uint32_t kept = (uint32_t)(lane->supplied - wired->first_number);
    memmove(wired->nodes.items, wired->nodes.items + dropped, kept * sizeof(lp_node));
    if (wired->stacks.items)
        memmove(wired->stacks.items, wired->stacks.items + dropped, kept * sizeof(uint32_t));
    memmove(rules->records, rules->records + dropped, kept * sizeof(record));
    lp_wait_log_slide(&lane->group->waits, dropped, kept, (uint32_t)wired->nodes.capacity);
}

/* The kernel takes the predictor's time for one before which nothing more can happen. */
static void advance_clock(ordered_lane *lane)
{
    pipeline *rules = lane->rules;
    if (lane->alarms.count) look_again_at(lane, lane->alarms.items->cycle);
    assert(lane->next_cycle != NEVER);
    lane->now = lane->next_cycle;
    if (time_at(lane, lane->now) > LP_REBASE_CYCLES * LP_CYCLE) {
        rules->path.predict.time = lane->committed < lane->fetched
                                       ? time_of(*vertex_of(lane, lane->committed, LP_STAGE_FETCH))
                                       : now(rules, LP_STAGE_FETCH);
        rebase(rules, visit_of(lane, lane->fetched).position);
    }
    rules->path.predict.time = now(rules, LP_STAGE_FETCH);
}

static bool has_finished(const ordered_lane *lane)
{
    return lane->supply.status != LP_OK || lane->group->too_slow ||
           (lane->supply.ended && lane->committed == lane->supplied);
}

static lp_status run_lane(ordered_lane *lane, const lp_graph_options *options,
                          lp_stretch_totals *in_stretches, lp_lane_timing *timing, lp_error *err)
{
    lp_weighted_lane weighted = {0};
    size_t part = 0;
    uint64_t part_end = options->part_count > 1 ? options->parts->instructions : NEVER;
    if (options->part_count) lp_place_table_weigh(&lane->group->places, options->parts->weight);
    for (;; advance_clock(lane)) {
        lane->next_cycle = NEVER;
        lp_ordered_ring_alarms(lane);
        for (uint64_t slot = lane->committed; lp_ordered_commit(lane); slot = lane->committed) {
            if (options->sink) lp_ordered_explain(lane, slot);
            bool ends_part = lane->instructions >= part_end;
            if (!ends_part &&
                lane->committed - lane->wired.first_number < LP_OVERLAP + LP_TILE_UOPS)
                continue;
            end_tile(lane, !options->quick, false);
            if (options->progress &&
                !options->progress(options->progress_context, lane->instructions))
                return lp_fail(err, LP_INTERRUPTED, "interrupted");
            if (!ends_part) continue;
            timing->part_cycles[part] =
                lp_weigh_lane(&weighted, &lane->result, options->parts[part].weight);
            if (options->parts[part].opens_stretch && !options->quick)
                lp_weigh_stretch(&timing->stretches, in_stretches, &weighted, lane->group, 0);
            lp_place_table_weigh(&lane->group->places, options->parts[++part].weight);
            part_end = part + 1 < options->part_count ? part_end + options->parts[part].instructions
                                                      : NEVER;
        }
        lp_ordered_issue(lane);
        lp_ordered_front_end(lane);
        if (has_finished(lane)) break;
    }
    end_tile(lane, !options->quick, true);
    if (lane->group->too_slow) return lp_fail_too_slow(err);
    timing->instructions = lane->instructions;
    timing->figures = lane->result;
    if (options->part_count) {
        timing->part_cycles[part] =
            lp_weigh_lane(&weighted, &lane->result, options->parts[part].weight);
        if (timing->stretches.all.count)
            lp_weigh_stretch(&timing->stretches, in_stretches, &weighted, lane->group, 0);
        lp_place_table_weigh(&lane->group->places, 0);
        timing->figures = lp_weighted_total(&weighted, !options->quick);
    }
    lp_timing_add_charges(timing, &lane->group->places, 0, lane->supply.feed->code);
    lp_timing_add_stacks(timing, lane->group->lanes->stacks, lane->supply.feed->code);
    return lane->supply.status;
}

lp_status lp_graph_run_in_order(lp_feed *feed, const lp_scenario *scenario,
                                const lp_graph_options *options, lp_lane_timing *out, lp_error *err)
{
    assert(scenario->machine.core_kind != LP_CORE_EDGE);
    ordered_lane *lane = new_lane(feed, scenario);
    lane->group->sink = options->sink;
    if (options->stack_lanes && feed->facts->holds & LP_COLUMN_STACKS) {
        LP_RESERVE(lane->wired.stacks, lane->wired.nodes.capacity);
        lp_group_trace_stacks(lane->group, 0, lp_stack_cycles_new(1));
    }
    *out = (lp_lane_timing){.part_count = options->part_count,
                            .part_cycles = LP_NEW_ARRAY(uint64_t, options->part_count)};
    lp_status status = lp_supply_init(&lane->supply, feed, &lane->model, err);
    lp_stretch_totals in_stretches = {0};
    if (status == LP_OK) status = run_lane(lane, options, &in_stretches, out, err);
    free(in_stretches.by_id.items);
    if (status != LP_OK) lp_lane_timing_free(out);
    free_lane(lane);
    return status;
}
