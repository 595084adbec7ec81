/* Gives a sink the lane's micro-ops as they commit. */
#include "graph/ordered/lane.h"

#include "graph/kernel/explain.h"

/* 0 if its source is too old to matter. */
static uint64_t arrival_of(const explainer *known, const lp_sink_edge *edge)
{
    uint64_t back = known->uop.number - edge->source_uop;
    if (back >= REMEMBERED) return 0;
    const uint64_t *times =
        back ? known->past[edge->source_uop % REMEMBERED].times : known->uop.times;
    return times[edge->source_stage] + edge->weight;
}

/* In order of time, a load looks for its store, and a divide for its turn, only when it is about to
 * issue. So if those edges arrive after it was ready, they lead to its issue. */
static void move_late_edges(explainer *known)
{
    for (lp_sink_edge *edge = known->edges; edge < known->edges + known->uop.edge_count; edge++)
        if (edge->target_stage == LP_STAGE_READY &&
            arrival_of(known, edge) > known->uop.times[LP_STAGE_READY])
            edge->target_stage = LP_STAGE_ISSUE;
}

void lp_ordered_explain(ordered_lane *lane, uint64_t slot)
{
    for (uint64_t number = slot; number < lane->committed; number++) {
        const node_in_flight *node = in_flight(lane, number);
        visit at = visit_of(lane, number);
        take_in_hand(lane, node->flow);
        explain_node(lane->rules, at.node, at.position);
        move_late_edges(lane->rules->explainer);
        lane->rules->explainer->uop.mispredicted =
            node->flow->mispredicted && node->flow->end == number + 1;
        give_node(lane->rules, at.node, at.position, node->level,
                  node->operand.value == LP_VALUE_RIGHT);
    }
}
