/* graph/kernel/edited_edges.h: dependences whose weight goes by their source, under `from` and
 * add.data. Only a group with such a lane comes here. */
#ifndef LP_GRAPH_KERNEL_EDITED_EDGES_H
#define LP_GRAPH_KERNEL_EDITED_EDGES_H
#include "graph/kernel/memory_order.h"

/* For an edge into the node in hand, from one that is a source in these lanes. */
#define EDGE_WEIGHT(self, sources, field) \
    pick(mask_of((self)->selection), \
         pick(mask_of(sources), (self)->edges->sourced.field, (self)->edges->selected.field), \
         (self)->edges->plain.field)

/* Gives the load in hand the weights of the edge from its store. */
static inline void weigh_forwarding(pipeline *self, uint32_t sources)
{
    self->weights.has[LP_EDGE_STORE_FORWARD] = EDGE_WEIGHT(self, sources, has_forward);
    self->weights.added[LP_EDGE_STORE_FORWARD] = EDGE_WEIGHT(self, sources, added_to_forward);
    self->weights.forward_latency = EDGE_WEIGHT(self, sources, forward_latency);
    self->weights.forward_fail_penalty = EDGE_WEIGHT(self, sources, forward_fail_penalty);
}

/* A time of 0 stands for no producer. */
static inline vec over_data_edge(const pipeline *self, uint32_t sources, vec completed)
{
    return only(greater(completed, splat(0)),
                completed + as_time(EDGE_WEIGHT(self, sources, added_to_data))) &
           EDGE_WEIGHT(self, sources, has_data);
}

static inline void count_edges(pipeline *self, visit at, lp_edge_kind kind, uint32_t sources)
{
    LP_FOR_LANES (column, at.wrong ? 0 : sources & self->selection & self->group->with_from) {
        lp_lane *lane = &self->group->lanes[column];
        const lp_scenario *scenario = lane->model->scenario;
        lane->result->edges_from_sources +=
            (scenario->scaled_edges | scenario->delayed_edges) >> kind & 1;
    }
}

static inline vec ready_over_edited_edges(pipeline *self, visit at, vec entered)
{
    const lp_op *op = at.node->op;
    const edited_edges *edges = self->edges;
    if (at.node->stores_back) {
        uint32_t sources =
            edges->stores[(self->path.stores - at.node->stores_back) % LP_COUNT_OF(edges->stores)];
        weigh_forwarding(self, sources);
        count_edges(self, at, LP_EDGE_STORE_FORWARD, sources);
    }
    vec completed[LP_MAX_OP_SOURCES], wait = splat(0);
    for (unsigned i = 0; i < op->source_count; i++) {
        vec *operand = &self->ready[op->sources[i]];
        completed[i] = *operand;
        *operand = over_data_edge(self, edges->registers[op->sources[i]], *operand);
        count_edges(self, at, LP_EDGE_DATA, edges->registers[op->sources[i]]);
    }
    vec ready = ready_vertex(self, at, entered);
    for (unsigned i = op->source_count; i--;) {
        wait = pick(won(ready, LP_ROW_SOURCE_0 + i), time_of(ready) - completed[i], wait);
        self->ready[op->sources[i]] = completed[i];
    }
    if (any(greater(wait, splat(0)))) log_wait(self, at, LP_ROW_BYPASS, wait);
    return ready;
}

/* Returns the node's ready vertex, and notes whether its results come from a source. */
OUT_OF_LINE vec follow_edited_edges(pipeline *self, visit at, vec entered)
{
    const lp_op *op = at.node->op;
    edited_edges *edges = self->edges;
    bool issues = at.node->flags & LP_ISSUES;
    vec ready = entered + LP_CYCLE;
    if (issues) ready = ready_over_edited_edges(self, at, entered);
    uint16_t sources =
        issues ? (uint16_t)lp_group_sources(self->group, at.node)
               : edges->registers[at.node->flags & LP_COPIES ? op->sources[0] : LP_NO_REG];
    for (unsigned i = 0; i < op->dest_count; i++) edges->registers[op->dests[i]] = sources;
    if (at.node->flags & LP_OPENS_STORE)
        edges->stores[self->path.stores % LP_COUNT_OF(edges->stores)] = sources;
    return ready;
}
#endif
