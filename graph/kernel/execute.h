/* graph/kernel/execute.h: a node from ready to complete. */
#ifndef LP_GRAPH_KERNEL_EXECUTE_H
#define LP_GRAPH_KERNEL_EXECUTE_H
#include "graph/kernel/memory.h"
#include "graph/kernel/ports.h"

/*   dispatch           -- 1 --> ready
 *   complete(producer) -- 0 --> ready
 *   issue(previous)    -- 0 --> ready, on an in-order core */
INLINE vec ready_edges(const pipeline *self, const lp_node *node, vec entered)
{
    const lane_weights *weights = &self->weights;
    vec vertex = entered + LP_CYCLE + LP_READY_DISPATCH;
    vertex = edge(vertex, self->path.last_issue & weights->in_order, LP_READY_IN_ORDER);
    /* Two are always read, since a branch on their number would be mispredicted. */
    for (uint32_t i = 0; i < 2 || i < node->producer_count; i++)
        vertex = edge(vertex, value_time(self, node->producers[i]) & weights->data_edges,
                      LP_READY_PRODUCER + i);
    return vertex;
}

INLINE vec issue_node(pipeline *self, const lp_node *node, vec ready, const wrong_path *wrong)
{
    if (!wrong && RARELY(self->group->quick)) return book_port_quickly(self, node->op_class, ready);
    return book_port(self, node->op_class, ready, wrong);
}

OUT_OF_LINE vec issue_divide(pipeline *self, const lp_node *node, vec ready, uint32_t position,
                             const wrong_path *wrong)
{
    mask lanes = is_on(self->weights.limits_dividers);
    if (wrong) lanes &= wrong->live;
    vec free_at = ready;
    lp_group_find_divider(self->group, node, real_lanes(self, lanes), lanes_of(&free_at));
    vec issue = issue_node(self, node, free_at, wrong);
    if (wrong)
        lanes &= greater(wrong->resolved, issue);
    else
        log_wait(self, position, LP_WAIT_DIVIDER, free_at - ready);
    lp_group_hold_divider(self->group, node, real_lanes(self, lanes), lanes_of(&issue),
                          lanes_of(&self->path.predict.time));
    return issue + LP_WAITED;
}

/* Returns when the load's consumers may issue: at once, where its value was predicted right. */
OUT_OF_LINE vec predict_value(pipeline *self, const lp_node *node, vec complete)
{
    uint32_t right = 0, wrong = 0;
    LP_FOR_LANES (lane, self->group->with_values) {
        uint8_t cost = self->group->lanes[lane].costs.values[node->access];
        right |= (uint32_t) !!(cost & LP_COST_VALUE_RIGHT) << lane;
        wrong |= (uint32_t) !!(cost & LP_COST_VALUE_WRONG) << lane;
    }
    if (wrong)
        redirect(self, mask_of(wrong), complete, as_time(self->weights.value_penalty),
                 LP_FETCH_VALUE);
    return only(~mask_of(right), complete);
}

/* Returns when it completes, or on a wrong path when it issues. */
INLINE vec execute_node(pipeline *self, const lp_node *node, vec entered, uint32_t position,
                        const wrong_path *wrong)
{
    vec ready = entered + LP_CYCLE, issue = ready, complete = ready;
    bool loads = node->op_class == LP_OP_LOAD;
    if (node->flags & LP_NODE_ISSUES) {
        ready = ready_edges(self, node, entered);
        if (node->stores_back) ready = store_edges(self, node, ready, position, wrong);
        if (RARELY(node->op_class == LP_OP_INT_DIV || node->op_class == LP_OP_FP_DIV))
            issue = issue_divide(self, node, time_of(ready), position, wrong);
        else
            issue = issue_node(self, node, time_of(ready), wrong);
        self->path.last_issue = larger(self->path.last_issue, time_of(issue));
        if (loads) {
            complete = complete_load(self, node, issue, position, wrong);
        } else {
            vec cycles = self->weights.latency[node->op_class] + node->extra_latency;
            complete = time_of(issue) + as_time(shrunk(self, node, cycles, node->op_class));
        }
    }
    vec value = time_of(complete);
    if (!wrong) {
        record *out = &self->records[position];
        out->at[LP_AT_READY] = ready;
        out->at[LP_AT_ISSUE] = issue;
        out->at[LP_AT_COMPLETE] = complete;
        if (RARELY(self->group->with_values) && loads) value = predict_value(self, node, value);
    }
    self->values[self->path.nodes++ & self->last_value] = value;
    return wrong ? time_of(issue) : time_of(complete);
}
#endif
