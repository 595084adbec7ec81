/* graph/kernel/execute.h: a node from ready to complete. */
#ifndef LP_GRAPH_KERNEL_EXECUTE_H
#define LP_GRAPH_KERNEL_EXECUTE_H
#include "graph/kernel/edited_edges.h"
#include "graph/kernel/memory.h"
#include "graph/kernel/ports.h"

OUT_OF_LINE vec issue_divide(pipeline *self, visit at, vec ready)
{
    mask lanes = is_on(self->weights.has[lp_unit_kind(at.node->op)]);
    if (at.wrong) lanes &= at.wrong->live;
    port_set ports = ports_of_row(self, at.node->op->port_row);
    vec free_at = ready, wait = splat(0);
    /* The divider that was free may no longer be so once a port is. */
    for (mask seeking = lanes; any(seeking);) {
        vec asked = free_at;
        lp_group_find_divider(self->group, at.node, real_lanes(self, seeking), lanes_of(&free_at));
        wait += free_at - asked;
        seeking &= before_squash(at.wrong, free_at);
        vec port = as_time(find_port(self, ports,
                                     larger(as_cycles(free_at), self->frontiers[ports.number]),
                                     seeking, at.wrong)
                               .cycle);
        seeking &= greater(port, free_at);
        free_at = pick(seeking, port, free_at);
    }
    vec issue = book_port(self, at.node->op, ports, free_at, at.wrong);
    if (at.wrong) lanes &= greater(at.wrong->resolved, issue);
    log_wait(self, at, row_of_unit(at.node->op), wait);
    lp_group_hold_divider(self->group, at.node, real_lanes(self, lanes), lanes_of(&ready),
                          lanes_of(&issue), lanes_of(&self->path.predict.time));
    return issue;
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
    /* What a core runs before it finds out is left out here. */
    if (wrong)
        cast_doubt(self, LP_DOUBT_ORDER, mask_of(wrong), now(self, LP_STAGE_DISPATCH), complete);
    if (wrong)
        redirect(self, mask_of(wrong), complete, as_time(self->weights.value_penalty),
                 LP_ROW_VALUE_SQUASH);
    return only(~mask_of(right), complete);
}

INLINE void write_register(pipeline *self, lp_reg reg, vec time, const wrong_path *wrong)
{
    if (wrong) {
        self->saved_regs[self->saved_count] = reg;
        self->saved_ready[self->saved_count] = self->ready[reg];
        self->saved_count += !self->is_saved[reg];
        self->is_saved[reg] = true;
    }
    self->ready[reg] = time;
}

/* Hands its result to its registers' readers, or to the loads after its store. */
INLINE void write_back(pipeline *self, visit at, vec time)
{
    const lp_op *op = at.node->op;
#pragma GCC unroll 3
    for (unsigned i = 0; i < LP_MAX_OP_DESTS - 1; i++)
        write_register(self, op->dests[i], time, at.wrong);
    if (RARELY(op->dest_count == LP_MAX_OP_DESTS))
        write_register(self, op->dests[LP_MAX_OP_DESTS - 1], time, at.wrong);
    if (!(at.node->flags & (LP_OPENS_STORE | LP_CLOSES_STORE))) return;
    store_operands *stored = &self->operands[self->path.stores & self->last_operands];
    if (at.node->flags & LP_OPENS_STORE) {
        stored->address_known = time;
        self->path.addresses_known = larger(self->path.addresses_known, time);
    }
    stored->data_known = time;
    self->path.stores += !!(at.node->flags & LP_CLOSES_STORE);
}

/* Returns when it completes, or on a wrong path when it issues. */
INLINE vec execute_node(pipeline *self, visit at, vec entered)
{
    const lp_node *node = at.node;
    vec ready = entered + LP_CYCLE, issue = ready, complete = ready, result;
    if (RARELY(self->edges))
        ready = follow_edited_edges(self, at, entered);
    else if (node->flags & LP_ISSUES)
        ready = ready_vertex(self, at, entered);
    if (node->flags & LP_ISSUES) {
        issue = RARELY(node->flags & LP_DIVIDES)
                    ? issue_divide(self, at, time_of(ready))
                    : book_port(self, node->op, ports_of(self, at), time_of(ready), at.wrong);
        self->path.last_issue = larger(self->path.last_issue, issue);
        if (node->flags & LP_LOADS)
            complete = complete_load(
                self, at, issue,
                is_queued(self, node->stores_back,
                          pick(is_on(self->weights.posted_stores), entered, issue), at.wrong),
                is_queued(self, node->alias_back, issue, at.wrong));
        else
            complete = issue + latency_of(self, node);
        result = time_of(complete);
        if (!at.wrong && RARELY(self->group->with_values) && node->flags & LP_LOADS)
            result = predict_value(self, node, result);
    } else {
        result = self->ready[node->flags & LP_COPIES ? node->op->sources[0] : LP_NO_REG];
    }
    record_vertex(self, at, LP_STAGE_READY, ready);
    record_vertex(self, at, LP_STAGE_ISSUE, issue);
    record_vertex(self, at, LP_STAGE_COMPLETE, complete);
    write_back(self, at, result);
    if (at.wrong) at.wrong->completed = time_of(complete);
    return at.wrong ? issue : time_of(complete);
}
#endif
