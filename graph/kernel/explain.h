/* graph/kernel/explain.h: gives a group's sink every edge of its one lane, winning or not. */
#ifndef LP_GRAPH_KERNEL_EXPLAIN_H
#define LP_GRAPH_KERNEL_EXPLAIN_H
#include "graph/kernel/edited_edges.h"
#include "graph/kernel/selection.h"
#include "graph/kernel/walk.h"
#include "mfir/schema/block.h"

enum { REMEMBERED = 4 * LP_MAX_WINDOW };

/* A micro-op that took a resource. For the store queue, it is the store that its entry waited for,
 * with the time from that one's commit to its leaving. */
typedef struct {
    uint64_t number;
    uint32_t weight;
} holder;

typedef struct {
    uint64_t times[LP_STAGE_COUNT];
    bool issues, value_predicted, is_source;
} explained_uop;

typedef struct explainer {
    explained_uop past[REMEMBERED];
    holder holders[LP_RESOURCE_COUNT][LP_MAX_WINDOW];
    uint64_t holder_counts[LP_RESOURCE_COUNT];
    holder last_store;
    uint64_t drained, last_issuer, flows; /* The issuer's number is plus one, and 0 for none. */
    bool after_system;
    lp_edge_kind
        fetch_delay; /* One edge has all the delays of a fetch. This is what it is blamed on. */

    /* Recorded times wrap, but each is near the previous commit. */
    uint64_t last_commit;
    lp_sink_uop uop;
    lp_sink_edge edges[LP_ROW_COUNT];
} explainer;

static uint64_t cycle_at(const pipeline *self, uint32_t position, lp_stage stage)
{
    uint64_t near = self->explainer->last_commit;
    uint32_t near_time = (uint32_t)(near - self->group->lanes->base) << LP_RANK_BITS;
    return near +
           (uint64_t)(int64_t)((int32_t)(time_of(*vertex_at(self, position, stage)) - near_time) /
                               LP_CYCLE);
}

/* Fetch's edges go to the vertex before its wait for the line, and a drain is part of an edge. */
static void add_edge(explainer *self, unsigned row, uint64_t source, lp_stage target,
                     lp_edge_kind kind, uint64_t weight)
{
    lp_stage from = LP_MIN(lp_edge_rows[row].source, LP_STAGE_COMMIT);
    if (target == LP_STAGE_FETCH && row != LP_ROW_LINE_WAIT) target = LP_STAGE_PREDICT;
    self->edges[self->uop.edge_count++] =
        (lp_sink_edge){source, from, target, kind, row, (uint32_t)weight};
}

/* Whether the node has an edge from a source that its program alone decides, and which. */
static bool find_source(const pipeline *self, const lp_node *node, unsigned row, arrow taken,
                        holder *out)
{
    const explainer *known = self->explainer;
    const lp_edge_row *edge = &lp_edge_rows[row];
    const lp_node *slot = node - !(node->flags & LP_OPENS_SLOT);
    uint64_t number = known->uop.number,
             count = known->holder_counts[edge->argument % LP_RESOURCE_COUNT] +
                     lp_more_entries(slot->op, edge->argument);
    uint32_t size = self->weights.size[edge->argument % LP_RESOURCE_COUNT];
    bool is_there = edge->weight != LP_WEIGHS_NOTHING || self->weights.has[edge->kind];
    *out = (holder){number - taken.back, 0};
    if (self->edges && (edge->kind == LP_EDGE_DATA || edge->kind == LP_EDGE_STORE_FORWARD) &&
        edge->link != LP_FROM_SELF) {
        uint32_t sources = known->past[out->number % REMEMBERED].is_source;
        is_there = edge->kind == LP_EDGE_DATA ? EDGE_WEIGHT(self, sources, has_data)
                                              : EDGE_WEIGHT(self, sources, has_forward);
        if (edge->kind == LP_EDGE_DATA) out->weight = EDGE_WEIGHT(self, sources, added_to_data);
    }
    if (edge->link != LP_FROM_SELF && edge->source == LP_STAGE_COMPLETE &&
        !(node->flags & LP_ISSUES) && row < LP_ROWS_TO_ISSUE)
        return false;
    switch (edge->link) {
    case LP_FROM_SELF:
        return row != LP_ROW_RETIRE || !self->group->blocks ||
               lp_block_place_of(lp_code_at(self->group->code, node->op->instruction)).output;
    case LP_FROM_PREVIOUS: return number;
    case LP_FROM_PRODUCER:
        return is_there && edge->argument < node->op->source_count &&
               taken.back < LP_MAX_DISTANCE &&
               !known->past[out->number % REMEMBERED].value_predicted;
    case LP_FROM_STORE_DATA:
    case LP_FROM_STORE_ADDRESS:
        return is_there && node->stores_back && edge->weight == LP_WEIGHS_NOTHING;
    case LP_FROM_WIDTH:
    case LP_FROM_WINDOW:
        if (!takes(slot, edge->argument) || size > LP_MIN(count, (uint64_t)LP_MAX_WINDOW))
            return false;
        *out = known->holders[edge->argument][(count - size) % LP_MAX_WINDOW];
        return true;
    case LP_FROM_LAST_ISSUER:
        *out = (holder){known->last_issuer - 1, 0};
        return is_there && known->last_issuer && node->flags & LP_ISSUES;
    case LP_FROM_SERIALIZER:
        out->number--;
        return is_there && number && (node->flags & LP_SERIALIZES || known->after_system);
    default: return false;
    }
}

/* The youngest older micro-op that reached a stage in this cycle. */
static bool seek_source(const explainer *self, lp_stage stage, uint64_t cycle, holder *out)
{
    for (uint64_t back = 1; back <= self->uop.number && back < REMEMBERED; back++) {
        const explained_uop *older = &self->past[(self->uop.number - back) % REMEMBERED];
        *out = (holder){self->uop.number - back, 0};
        if (older->times[stage] == cycle && (stage != LP_STAGE_ISSUE || older->issues)) return true;
    }
    return false;
}

static void explain_vertex(const pipeline *self, const lp_node *node, uint32_t position,
                           lp_stage stage)
{
    explainer *known = self->explainer;
    vec vertex = *vertex_at(self, position, stage), delay = 0;
    uint64_t cycle = known->uop.times[stage] = cycle_at(self, position, stage);
    unsigned delay_row = 0, winner = lp_first_rows[stage] + (vertex & LP_RANK);
    FOR_WAITS (wait, self, position) {
        if (!is_delay_of(wait, stage) || !*wait->times) continue;
        delay += *wait->times;
        delay_row = wait->row;
    }
    if (stage == LP_STAGE_FETCH)
        known->fetch_delay = delay ? lp_edge_rows[delay_row].kind : LP_EDGE_ICACHE;
    if (stage == LP_STAGE_FETCH) known->uop.times[LP_STAGE_PREDICT] = cycle -= as_cycles(delay);
    for (unsigned row = lp_first_rows[stage]; row < lp_first_rows[stage + 1]; row++) {
        lp_edge_weight weighs = lp_edge_rows[row].weight;
        if (weighs == LP_WEIGHS_DELAY || (stage == LP_STAGE_COMPLETE && row != winner)) continue;
        arrow taken = arrow_of(self, node, position, row, time_of(vertex) - delay);
        /* Where the machine says what an edge weighs, the graph does not lean on the times. */
        if (weighs == LP_WEIGHS_DECODE) taken.weight = as_time(self->weights.decode_depth);
        if (weighs == LP_WEIGHS_LATENCY && (node->flags & (LP_ISSUES | LP_LOADS)) == LP_ISSUES)
            taken.weight = latency_of(self, node);
        bool is_delayed =
            delay && row == winner && stage != LP_STAGE_FETCH && delay_row != LP_ROW_BYPASS;
        uint64_t weight = as_cycles(taken.weight + (is_delayed ? delay : 0));
        holder source;
        bool exists = find_source(self, node, row, taken, &source);
        /* Squashed slots may still hold entries, and then a later commit made the room. */
        if (row == winner && row == LP_ROW_ROB)
            exists &= known->past[source.number % REMEMBERED].times[LP_STAGE_COMMIT] == cycle;
        if (!exists && row == winner && known->uop.number)
            exists = !taken.sought ||
                     seek_source(known, lp_edge_rows[row].source, cycle - weight, &source);
        if (exists)
            add_edge(known, row, source.number, stage,
                     is_delayed && stage != LP_STAGE_COMPLETE ? lp_edge_rows[delay_row].kind
                                                              : taken.kind,
                     weight + source.weight);
    }
}

/* Gives the sink what explain_node() found, and remembers it for the edges of later nodes. */
static void give_node(const pipeline *self, const lp_node *node, uint32_t position, lp_level level,
                      bool value_predicted)
{
    explainer *known = self->explainer;
    const lp_node *slot = node - !(node->flags & LP_OPENS_SLOT);
    known->uop.level = node->flags & LP_PREFETCHES ? LP_LEVEL_L1 : level;
    self->group->sink->receive(self->group->sink->context, &known->uop);
    uint64_t number = known->uop.number++;
    explained_uop *past = &known->past[number % REMEMBERED];
    *past = (explained_uop){.issues = node->flags & LP_ISSUES,
                            .is_source = lp_group_sources(self->group, node) & 1,
                            .value_predicted = value_predicted};
    memcpy(past->times, known->uop.times, sizeof past->times);
    if (past->issues) known->last_issuer = number + 1;
    if (!(node->flags & LP_CLOSES_SLOT)) return;
    known->after_system = slot->flags & LP_SERIALIZES;
    known->last_commit = past->times[LP_STAGE_COMMIT];
    bool drains = has_vertex(node, node != slot, LP_STAGE_DRAIN);
    if (drains && cycle_at(self, position, LP_STAGE_DRAIN) >= known->drained) {
        known->drained = cycle_at(self, position, LP_STAGE_DRAIN);
        known->last_store = (holder){number, (uint32_t)(known->drained - known->last_commit)};
    }
    for (lp_resource_id id = 0; id < LP_RESOURCE_COUNT; id++) {
        const bool is_drained = lp_resources[id].freed_at == LP_STAGE_DRAIN;
        if (is_drained ? !drains : !takes(slot, id)) continue;
        for (uint32_t entry = 0; entry <= lp_more_entries(slot->op, id); entry++)
            known->holders[id][known->holder_counts[id]++ % LP_MAX_WINDOW] =
                is_drained ? known->last_store : (holder){number, 0};
    }
}

/* Every micro-op has all the vertices here. One that shares a slot follows its mate through fetch
 * and dispatch, and is followed by it through commit. */
static void explain_node(pipeline *self, const lp_node *node, uint32_t position)
{
    if (!self->explainer) self->explainer = LP_NEW(explainer);
    explainer *known = self->explainer;
    uint64_t number = known->uop.number, *times = known->uop.times;
    known->flows += !!(node->flags & LP_OPENS_FLOW) + !!(node->flags & LP_FUSED);
    known->uop.flow = known->flows - 1;
    known->uop.instruction = node->op->instruction;
    known->uop.op_class = node->op->op_class;
    known->uop.edges = known->edges;
    known->uop.edge_count = 0;
    for (lp_stage stage = LP_STAGE_FETCH; stage < LP_STAGE_COUNT; stage++)
        if (has_vertex(node, false, stage)) explain_vertex(self, node, position, stage);
    if (!(node->flags & LP_OPENS_SLOT)) {
        times[LP_STAGE_PREDICT] = times[LP_STAGE_FETCH];
        add_edge(known, LP_ROW_FETCH_ORDER, number - 1, LP_STAGE_FETCH, LP_EDGE_ORDER, 0);
        add_edge(known, LP_ROW_DISPATCH_ORDER, number - 1, LP_STAGE_DISPATCH, LP_EDGE_ORDER, 0);
    }
    if (!(node->flags & LP_CLOSES_SLOT)) {
        times[LP_STAGE_COMMIT] = LP_MAX(known->last_commit, times[LP_STAGE_COMPLETE] + 1);
        add_edge(known, LP_ROW_RETIRE, number, LP_STAGE_COMMIT, LP_EDGE_PIPELINE, 1);
        if (number)
            add_edge(known, LP_ROW_COMMIT_ORDER, number - 1, LP_STAGE_COMMIT, LP_EDGE_ORDER, 0);
    }
    add_edge(known, LP_ROW_LINE_WAIT, number, LP_STAGE_FETCH, known->fetch_delay,
             times[LP_STAGE_FETCH] - times[LP_STAGE_PREDICT]);
}

static inline void explain_tile(pipeline *self)
{
    const lp_wired_tile *tile = self->group->wired;
    const lp_lane_costs *costs = &self->group->lanes->costs;
    lp_group *group = self->group;
    size_t told = 0; /* Of the mispredictions. */
    for (uint32_t position = (uint32_t)tile->history; position < tile->nodes.count; position++) {
        const lp_node *node = &tile->nodes.items[position];
        bool loads = node->flags & LP_LOADS;
        select_weights(self, lp_last_node(node));
        explain_node(self, node, position);
        self->explainer->uop.mispredicted =
            told < group->mispredicted_flows.count &&
            group->mispredicted_flows.items[told] == lp_node_last_flow(node);
        told += self->explainer->uop.mispredicted;
        give_node(self, node, position,
                  loads ? costs->accesses[node->access] & LP_COST_LEVEL : LP_LEVEL_L1,
                  loads && costs->values && costs->values[node->access] & LP_COST_VALUE_RIGHT);
    }
    group->mispredicted_flows.count = 0;
}
#endif
