/* Issue: gives ports to the oldest ready micro-ops, and settles when each completes. */
#include "sim/core/trace.h"

typedef struct {
    uint32_t busy_ports, issued;
    bool closed; /* The issue width is used up. */
} issue_cycle;

static bool take_divider(lp_core *core, const lp_dynamic_uop *uop)
{
    uint64_t *dividers = core->scheduler.dividers[uop->op->divider];
    for (uint32_t i = 0; i < core->model.dividers[uop->op->divider]; i++) {
        if (!lp_core_reached(core, dividers[i])) continue;
        dividers[i] = core->now +
                      lp_divider_interval(uop->flow->site->weights, uop->op, uop->flow->execution);
        LP_TRACE(core, lp_trace_divide(core, uop, i, dividers[i]));
        return true;
    }
    LP_TRACE(core, lp_trace_divider_wait(core, uop));
    return false;
}

uint64_t lp_write_back(lp_core *core, const lp_dynamic_uop *uop, uint64_t cycle)
{
    const lp_weights *weights = uop->flow->site->weights;
    if (weights->writeback_width == LP_UNLIMITED || !lp_op_writes_back(uop->op)) return cycle;
    lp_scheduler *scheduler = &core->scheduler;
    for (; scheduler->writes.count && scheduler->written_until < core->now;
         scheduler->written_until++)
        lp_map_remove(&scheduler->writes, scheduler->written_until);
    scheduler->written_until = core->now;
    while (*lp_map_at(&scheduler->writes, cycle) >= weights->writeback_width) cycle++;
    ++*lp_map_at(&scheduler->writes, cycle);
    return cycle;
}

/* Its completion is settled. */
static void announce(lp_core *core, lp_dynamic_uop *uop)
{
    lp_slot *slot = lp_slot_at(core, uop->number / LP_SLOT_OPS);
    uop->state = LP_UOP_ISSUED;
    slot->unissued--;
    slot->complete = LP_MAX(slot->complete, uop->due);
    lp_wake_consumers(core, uop);
    if ((lp_op_is(uop->op, LP_RESOLVES) && uop->flow->mispredicted) || uop->value == LP_VALUE_WRONG)
        lp_await_completion(core, uop);
}

void lp_finish_execution(lp_core *core, lp_dynamic_uop *uop)
{
    uop->due = lp_write_back(core, uop, uop->due);
    LP_TRACE(core, lp_trace_completion(core, uop));
    announce(core, uop);
    lp_core_wake_at(core, core->now + 1);
}

static void execute(lp_core *core, lp_dynamic_uop *uop, unsigned port)
{
    const lp_op *op = uop->op;
    const lp_weights *weights = uop->flow->site->weights;
    lp_withdraw(core, uop);
    if (lp_op_is(op, LP_LOADS)) {
        uop->due = lp_issue_load(core, uop);
    } else {
        uint32_t latency = lp_flow_latency(uop->flow, op->kind,
                                           weights->latency[op->latency_row] + op->extra_latency);
        uop->due = core->now + latency;
        if (lp_writes_back_late(weights, op, latency))
            uop->state = LP_UOP_EXECUTING;
        else
            uop->due = lp_write_back(core, uop, uop->due);
    }
    LP_TRACE(core, lp_trace_issue(core, uop, port));
    lp_count_waiting(core, op, -1U);
    if (uop->state == LP_UOP_EXECUTING)
        lp_await_completion(core, uop);
    else
        announce(core, uop);
    if (core->scheduler.squash_due) lp_wakeup_stage(core);
}

static bool is_oldest_unissued(lp_core *core, const lp_dynamic_uop *uop)
{
    uint64_t *oldest = &core->scheduler.oldest_unissued;
    for (*oldest = LP_MAX(*oldest, core->committed * LP_SLOT_OPS); *oldest < uop->number; ++*oldest)
        if (*oldest % LP_SLOT_OPS < lp_slot_at(core, *oldest / LP_SLOT_OPS)->op_count &&
            lp_uop_at(core, *oldest)->state < LP_UOP_EXECUTING)
            return false;
    return true;
}

static bool try_issue(lp_core *core, issue_cycle *cycle, lp_dynamic_uop *uop)
{
    const lp_op *op = uop->op;
    const lp_weights *weights = uop->flow->site->weights;
    uint32_t free_ports = uop->ports & ~cycle->busy_ports;
    if (weights->has[LP_EDGE_IN_ORDER] && !is_oldest_unissued(core, uop)) {
        cycle->closed = core->model.weights[true].has[LP_EDGE_IN_ORDER];
        return false;
    }
    if (!free_ports) return false;
    if (lp_op_is(op, LP_LOADS) && !lp_load_may_issue(core, uop)) return false;
    if (lp_op_is(op, LP_LOADS) && uop->flow->depth && !lp_wrong_path_load_may_issue(core, uop))
        return false;
    if (lp_op_is(op, LP_DIVIDES) && weights->has[lp_unit_kind(op)] && !take_divider(core, uop))
        return false;
    cycle->busy_ports |= free_ports & -free_ports & weights->has[LP_EDGE_PORT];
    cycle->closed = ++cycle->issued >= weights->issue_width;
    execute(core, uop, (unsigned)__builtin_ctz(free_ports));
    return true;
}

/* The ready set is read afresh at each step, as a micro-op of no latency adds to it. */
void lp_issue_stage(lp_core *core)
{
    const lp_scheduler *scheduler = &core->scheduler;
    issue_cycle cycle = {0};
    uint64_t number = core->committed * LP_SLOT_OPS;
    uint32_t passed_over = 0;
    while (scheduler->ready_count > passed_over && number < core->dispatched * LP_SLOT_OPS &&
           !cycle.closed) {
        uint64_t index = number & core->uop_mask;
        uint64_t word = scheduler->ready[index / LP_WORD_BITS] >> index % LP_WORD_BITS;
        if (!word) {
            number += LP_WORD_BITS - index % LP_WORD_BITS;
            continue;
        }
        number += (uint64_t)__builtin_ctzll(word);
        lp_dynamic_uop *uop = lp_uop_at(core, number++);
        if (!try_issue(core, &cycle, uop)) passed_over += uop->state == LP_UOP_READY;
    }
    if (cycle.issued) lp_core_wake_at(core, core->now + 1);
}
