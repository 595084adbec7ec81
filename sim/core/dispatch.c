/* Rename and dispatch: moves slots from the fetch queue into the ROB and the other queues. */
#include "sim/core/trace.h"

#define NO_STALL LP_STALL_COUNT

static bool is_throttled(lp_core *core, const lp_slot *slot)
{
    uint64_t distance = slot->weights->size[LP_RESOURCE_GATES];
    if (core->dispatched - core->committed < distance) return false;
    const lp_slot *branch = lp_slot_at(core, core->dispatched - distance);
    return branch->gated && (branch->unissued || !lp_core_reached(core, branch->complete));
}

static bool fits_schedulers(const lp_core *core, const lp_slot *slot)
{
    for (lp_scheduler_id id = 0; id < LP_SCHEDULER_COUNT; id++) {
        uint32_t waiting = core->scheduler.waiting[id];
        for (unsigned i = 0; i < slot->op_count; i++)
            waiting += lp_enters_scheduler(slot->weights, &slot->ops[i], id);
        if (waiting > lp_scheduler_size(slot->weights, id)) return false;
    }
    return true;
}

static lp_stall find_stall(lp_core *core)
{
    if (!lp_core_reached(core, core->recovered)) return LP_STALL_RECOVERY;
    const lp_slot *slot = lp_slot_at(core, core->dispatched);
    if (core->dispatched == core->fetched || !lp_core_reached(core, slot->decoded))
        return LP_STALL_FRONTEND;
    if (slot->weights->has[LP_EDGE_SERIALIZE] && core->dispatched != core->committed &&
        (lp_op_is(slot->ops, LP_SERIALIZES) ||
         lp_op_is(lp_slot_at(core, core->dispatched - 1)->ops, LP_SERIALIZES)))
        return LP_STALL_SERIALIZE;
    lp_resource_id full = lp_find_full(core, slot, LP_STAGE_DISPATCH);
    if (full != LP_RESOURCE_ROB && !fits_schedulers(core, slot)) full = LP_RESOURCE_SCHEDULER;
    if (full == LP_RESOURCE_SQ)
        lp_core_wake_at(core, lp_store_at(core, core->stores.first)->leaves);
    if (full != LP_RESOURCE_COUNT) return lp_resources[full].stall;
    return is_throttled(core, slot) ? LP_STALL_THROTTLE : NO_STALL;
}

static bool is_gated(const lp_core *core, const lp_flow *flow)
{
    const lp_machine *machine = core->machine;
    if (!flow->site->weights->has[LP_EDGE_THROTTLE]) return false;
    if (machine->wp_throttle_gate == LP_GATE_ORACLE) return flow->mispredicted;
    if (machine->wp_throttle_gate == LP_GATE_CONFIDENCE) return flow->low_confidence;
    return flow->site->instruction->branch == LP_BRANCH_CONDITIONAL &&
           core->last_squash != LP_NEVER &&
           core->now - core->last_squash <= machine->wp_throttle_recent &&
           core->scheduler.waiting[LP_WHOLE_QUEUE] >= core->model.crowded_scheduler;
}

static void rename_registers(lp_core *core, lp_dynamic_uop *uop)
{
    const lp_op *op = uop->op;
    uint64_t result = 0;
    if (lp_op_is(op, LP_ISSUES)) {
        if (uop->flow->site->weights->has[LP_EDGE_DATA])
            for (unsigned i = 0; i < op->source_count; i++)
                lp_add_producer(core, uop, core->producers[op->sources[i]]);
        if (uop->value != LP_VALUE_RIGHT) result = uop->number;
    } else if (lp_op_is(op, LP_COPIES)) {
        result = core->producers[op->sources[0]];
    }
    for (unsigned i = 0; i < op->dest_count; i++) {
        uint64_t *producer = &core->producers[op->dests[i]];
        uop->replaced[i] =
            lp_uop_in_flight(core, *producer) ? (uint16_t)(uop->number - *producer) : 0;
        *producer = result;
    }
}

static void dispatch_uop(lp_core *core, lp_dynamic_uop *uop)
{
    const lp_op *op = uop->op;
    uop->due = core->now + 1;
    uop->producer_count = 0;
    uop->link = NULL;
    uop->waiters = NULL;
    uop->state = lp_op_is(op, LP_ISSUES) ? LP_UOP_WAITING : LP_UOP_ISSUED;
    lp_count_waiting(core, op, 1);
    rename_registers(core, uop);
    if (lp_op_is(op, LP_LOADS | LP_OPENS_STORE | LP_CLOSES_STORE)) lp_dispatch_access(core, uop);
    if (lp_op_is(op, LP_ISSUES)) lp_await_producers(core, uop);
}

static void dispatch_slot(lp_core *core)
{
    uint64_t number = core->dispatched++;
    lp_slot *slot = lp_slot_at(core, number);
    slot->gated = slot->ends_flow && is_gated(core, lp_flow_at(core, slot->flow));
    slot->unissued = slot->ops->slot_issues;
    slot->complete = core->now + 1;
    lp_free_entries(core, slot, lp_freed_at(LP_STAGE_DISPATCH));
    lp_take_entries(core, slot, LP_STAGE_DISPATCH);
    for (unsigned i = 0; i < slot->op_count; i++)
        dispatch_uop(core, lp_uop_at(core, number * LP_SLOT_OPS + i));
    LP_TRACE(core, lp_trace_dispatch(core, number));
}

void lp_dispatch_stage(lp_core *core)
{
    for (;;) {
        const lp_weights *weights = core->dispatched < core->fetched
                                        ? lp_slot_at(core, core->dispatched)->weights
                                        : core->model.weights;
        if (core->held[LP_RESOURCE_DISPATCH_WIDTH] >= weights->size[LP_RESOURCE_DISPATCH_WIDTH])
            return;
        lp_stall stall = find_stall(core);
        if (stall != NO_STALL) {
            if (stall != core->stall) LP_TRACE(core, lp_trace_stall(core, stall));
            core->stall = stall;
            return;
        }
        dispatch_slot(core);
        lp_core_wake_at(core, core->now + 1);
    }
}
