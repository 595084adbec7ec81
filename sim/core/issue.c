/* Issue: gives ports to the oldest ready micro-ops, and settles when each completes. */
#include "sim/core/trace.h"

typedef struct {
    uint32_t busy_ports, issued;
    bool unlimited_ports;
} issue_cycle;

static bool is_divide(const lp_dynamic_uop *uop)
{
    return (uop->op->op_class == LP_OP_INT_DIV || uop->op->op_class == LP_OP_FP_DIV) &&
           !lp_rules_remove(uop->flow->site->rules, LP_EDGE_DIVIDER);
}

static bool take_divider(lp_core *core, const lp_dynamic_uop *uop)
{
    lp_op_class op_class = uop->op->op_class;
    uint64_t *dividers = core->scheduler.dividers[op_class == LP_OP_FP_DIV];
    int count = __builtin_popcount(core->machine.ports[op_class]);
    for (int i = 0; i < count; i++) {
        if (!lp_core_reached(core, dividers[i])) continue;
        dividers[i] = core->now + lp_shrink(lp_divider_interval(&core->machine, op_class,
                                                                uop->op->extra_latency),
                                            uop->flow->site->rules->faster, uop->flow->execution);
        LP_TRACE(core, lp_trace_divide(core, uop, (uint32_t)i, dividers[i]));
        return true;
    }
    LP_TRACE(core, lp_trace_divider_wait(core, uop));
    return false;
}

static void execute(lp_core *core, lp_dynamic_uop *uop, unsigned port)
{
    const lp_op *op = uop->op;
    lp_withdraw(core, uop);
    uop->state = LP_UOP_ISSUED;
    if (op->op_class == LP_OP_LOAD)
        uop->due = lp_issue_load(core, uop);
    else
        uop->due =
            core->now + lp_flow_latency(uop->flow, op->latency_kind,
                                        core->machine.latency[op->op_class] + op->extra_latency);
    LP_TRACE(core, lp_trace_issue(core, uop, port));
    lp_slot *slot = lp_slot_at(core, uop->number / LP_SLOT_OPS);
    slot->unissued--;
    slot->complete = LP_MAX(slot->complete, uop->due);
    core->free.iq++;
    lp_wake_consumers(core, uop);
    if ((op->resolves && uop->flow->mispredicted) || uop->value == LP_VALUE_WRONG)
        lp_await_completion(core, uop);
    if (core->scheduler.squash_due) lp_wakeup_stage(core);
}

static bool try_issue(lp_core *core, issue_cycle *cycle, lp_dynamic_uop *uop)
{
    const lp_op *op = uop->op;
    uint32_t free_ports = core->machine.ports[op->op_class] & ~cycle->busy_ports;
    if (!free_ports) return false;
    if (op->op_class == LP_OP_LOAD && uop->store && !lp_load_may_issue(core, uop)) return false;
    if (op->op_class == LP_OP_LOAD && uop->flow->depth && !lp_wrong_path_load_may_issue(core, uop))
        return false;
    if (is_divide(uop) && !take_divider(core, uop)) return false;
    if (!cycle->unlimited_ports) cycle->busy_ports |= free_ports & -free_ports;
    cycle->issued++;
    execute(core, uop, (unsigned)__builtin_ctz(free_ports));
    return true;
}

/* The ready set is read afresh at each step, as a micro-op of no latency adds to it. */
static void issue_oldest_first(lp_core *core, issue_cycle *cycle)
{
    const lp_scheduler *scheduler = &core->scheduler;
    uint64_t number = core->committed * LP_SLOT_OPS;
    uint32_t passed_over = 0;
    while (scheduler->ready_count > passed_over && number < core->dispatched * LP_SLOT_OPS &&
           cycle->issued < core->machine.core_issue_width) {
        uint64_t index = number & core->uop_mask;
        uint64_t word = scheduler->ready[index / LP_WORD_BITS] >> index % LP_WORD_BITS;
        if (!word) {
            number += LP_WORD_BITS - index % LP_WORD_BITS;
            continue;
        }
        number += (uint64_t)__builtin_ctzll(word);
        lp_dynamic_uop *uop = lp_uop_at(core, number++);
        if (!try_issue(core, cycle, uop)) passed_over += uop->state == LP_UOP_READY;
    }
}

static void issue_in_order(lp_core *core, issue_cycle *cycle)
{
    uint64_t *next = &core->scheduler.next_in_order;
    *next = LP_MAX(*next, core->committed * LP_SLOT_OPS);
    while (*next < core->dispatched * LP_SLOT_OPS) {
        lp_dynamic_uop *uop = lp_uop_at(core, *next);
        bool exists = *next % LP_SLOT_OPS < lp_slot_at(core, *next / LP_SLOT_OPS)->plan->op_count;
        if (!exists || uop->state == LP_UOP_ISSUED)
            ++*next;
        else if (uop->state != LP_UOP_READY || cycle->issued == core->machine.core_issue_width ||
                 !try_issue(core, cycle, uop))
            return;
    }
}

void lp_issue_stage(lp_core *core)
{
    if (core->scheduler.ready_count == 0) return;
    issue_cycle cycle = {.unlimited_ports = lp_rules_remove(&core->decoder.selected, LP_EDGE_PORT)};
    if (core->machine.core_kind == LP_CORE_INORDER)
        issue_in_order(core, &cycle);
    else
        issue_oldest_first(core, &cycle);
    if (cycle.issued) lp_core_wake_at(core, core->now + 1);
}
