#include "graph/parts.h"
#include <math.h>

typedef struct {
    lp_cost_counts costs; /* The replay starts its own again with each part. */
    lp_weighted_lane weighted;
} lane_totals;

struct lp_parts {
    const lp_graph_part *part, *first, *last;
    uint64_t end; /* The measured instructions after which the part is over. */
    lp_tile_feed *feed;
    lp_graph_result *result;
    LP_ARRAY(lp_group *) groups;
    lane_totals *lanes;
    lp_weighted instructions, wrong_path_instructions, micro_ops;
    LP_ARRAY(lp_weighted) executions;
    lp_stretch_totals in_stretches;
};

static void advance_to(lp_weighted *counter, uint64_t now, double weight)
{
    counter->sum += weight * (double)(int64_t)(now - counter->seen);
    counter->seen = now;
}

static uint64_t total_of(const lp_weighted *counter)
{
    return (uint64_t)llround(fmax(counter->sum, 0));
}

lp_parts *lp_parts_new(const lp_graph_options *options, lp_tile_feed *feed, lp_graph_result *result)
{
    lp_parts *parts = LP_NEW(lp_parts);
    parts->part = parts->first = options->parts;
    parts->last = &options->parts[options->part_count - 1];
    parts->end = parts->part->instructions;
    parts->feed = feed;
    parts->result = result;
    parts->lanes = LP_NEW_ARRAY(lane_totals, result->lane_count);
    result->part_count = options->part_count;
    result->part_cycles = LP_NEW_ARRAY(uint64_t, result->lane_count * result->part_count);
    lp_feed_begin_part(feed, parts->end);
    return parts;
}

void lp_parts_add_group(lp_parts *parts, lp_group *group)
{
    LP_PUSH(parts->groups, group);
    lp_place_table_weigh(&group->places, parts->part->weight);
}

void lp_parts_free(lp_parts *parts)
{
    if (!parts) return;
    free(parts->groups.items);
    free(parts->lanes);
    free(parts->executions.items);
    free(parts->in_stretches.by_id.items);
    free(parts);
}

bool lp_parts_take_tile(lp_parts *parts, const lp_tile *tile)
{
    const lp_tiler *tiler = lp_feed_tiler(parts->feed);
    bool reaches_end = parts->part < parts->last && tiler->instructions == parts->end;
    if (!tile->last && !reaches_end) return false;
    double weight = parts->part->weight;
    advance_to(&parts->instructions, tiler->instructions, weight);
    advance_to(&parts->wrong_path_instructions, tiler->wrong_path_instructions, weight);
    advance_to(&parts->micro_ops, tiler->micro_ops, weight);
    LP_RESERVE(parts->executions, tiler->executions.capacity);
    for (size_t id = 0; id < tiler->executions.capacity; id++)
        advance_to(&parts->executions.items[id], tiler->executions.items[id], weight);
    for (size_t lane = 0; lane < parts->result->lane_count; lane++) {
        lp_cost_counts counts = lp_replay_counts(lp_feed_replay(parts->feed), lane);
        lp_add_cost_counts(&parts->lanes[lane].costs, &counts);
    }
    if (parts->part < parts->last)
        lp_feed_begin_part(parts->feed, parts->end += parts->part[1].instructions);
    return true;
}

uint64_t lp_weigh_lane(lp_weighted_lane *lane, const lp_lane_result *so_far, double weight)
{
    uint64_t counters[LP_COUNT_OF(lane->counters)];
    uint64_t cycles =
        so_far->cycles - lane->counters[offsetof(lp_lane_result, cycles) / sizeof(uint64_t)].seen;
    memcpy(counters, so_far, sizeof counters);
    for (size_t i = 0; i < LP_COUNT_OF(counters); i++)
        advance_to(&lane->counters[i], counters[i], weight);
    return cycles;
}

static void weigh_lane(lp_parts *parts, const lp_lane *lane)
{
    lane_totals *totals = &parts->lanes[lane->number];
    lp_lane_result now = *lane->result;
    now.counts = totals->costs;
    now.counts.mispredictions += (uint64_t)lane->extra_mispredictions;
    size_t cell = lane->number * parts->result->part_count + (size_t)(parts->part - parts->first);
    parts->result->part_cycles[cell] = lp_weigh_lane(&totals->weighted, &now, parts->part->weight);
}

void lp_weigh_stretch(lp_stretches *stretches, lp_stretch_totals *before,
                      const lp_weighted_lane *lane, const lp_group *group, unsigned column)
{
    const size_t first = offsetof(lp_lane_result, by_kind) / sizeof(uint64_t);
    double by_kind[LP_EDGE_KIND_COUNT];
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        by_kind[kind] = lane->counters[first + kind].sum;
    lp_end_stretch(stretches, before, by_kind, &group->places, column, group->code);
}

static void end_stretch(lp_parts *parts)
{
    for (size_t i = 0; i < parts->groups.count; i++) {
        const lp_group *group = parts->groups.items[i];
        for (unsigned column = 0; column < group->lane_count; column++)
            if (group->lanes[column].number == 0)
                lp_weigh_stretch(&parts->result->stretches, &parts->in_stretches,
                                 &parts->lanes->weighted, group, column);
    }
}

void lp_parts_end_last_stretch(lp_parts *parts)
{
    if (parts->result->stretches.all.count) end_stretch(parts);
}

void lp_parts_end_part(lp_parts *parts)
{
    const lp_graph_part *next = LP_MIN(parts->part + 1, parts->last);
    for (size_t i = 0; i < parts->groups.count; i++) {
        lp_group *group = parts->groups.items[i];
        for (unsigned column = 0; column < group->lane_count; column++)
            weigh_lane(parts, &group->lanes[column]);
        lp_place_table_weigh(&group->places, next->weight);
        group->open_calls = 0; /* Those calls may have returned between the parts. */
    }
    if (parts->part->opens_stretch && parts->result->traced) end_stretch(parts);
    parts->part = next;
}

/* The traceback lags by its overlap, so the end of each part's path took the next one's weight. */
static void fit_path_to_cycles(lp_lane_result *lane)
{
    uint64_t traced = 0, left = lane->cycles, *largest = lane->by_kind;
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) traced += lane->by_kind[kind];
    for (uint64_t *cycles = lane->by_kind; traced && cycles < lane->by_kind + LP_EDGE_KIND_COUNT;
         cycles++) {
        *cycles = (uint64_t)((unsigned __int128)*cycles * lane->cycles / traced);
        left -= *cycles;
        if (*cycles > *largest) largest = cycles;
    }
    *largest += left;
}

lp_lane_result lp_weighted_total(const lp_weighted_lane *lane, bool traced)
{
    uint64_t counters[LP_COUNT_OF(lane->counters)];
    for (size_t i = 0; i < LP_COUNT_OF(counters); i++) counters[i] = total_of(&lane->counters[i]);
    lp_lane_result total;
    memcpy(&total, counters, sizeof total);
    if (traced) fit_path_to_cycles(&total);
    return total;
}

void lp_parts_finish(lp_parts *parts)
{
    lp_graph_result *result = parts->result;
    result->modelled_instructions = parts->instructions.seen;
    result->instructions = total_of(&parts->instructions);
    result->wrong_path_instructions = total_of(&parts->wrong_path_instructions);
    result->micro_ops = total_of(&parts->micro_ops);
    for (size_t id = 0; id < LP_MIN(result->static_count, parts->executions.capacity); id++)
        result->executions[id] = total_of(&parts->executions.items[id]);
    for (size_t lane = 0; lane < result->lane_count; lane++)
        result->lanes[lane] = lp_weighted_total(&parts->lanes[lane].weighted, result->traced);
}
