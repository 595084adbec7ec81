/* Rename and dispatch: moves slots from the fetch queue into the ROB and the other queues. */
#include "sim/core/trace.h"

#define NO_STALL LP_STALL_COUNT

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
    return lp_gate_stops_dispatch(core, slot) ? LP_STALL_THROTTLE : NO_STALL;
}

static void await_edited_edge(const lp_core *core, lp_dynamic_uop *uop, uint64_t producer)
{
    if (!lp_uop_is_kept(core, producer)) return;
    const lp_weights *weights = lp_edge_weights(&core->model, uop->flow->site->weights,
                                                lp_uop_at(core, producer)->flow->is_source);
    if (weights->added[LP_EDGE_DATA]) {
        uop->late_producers |= 1U << uop->producer_count;
        uop->producers[uop->producer_count++] = (uint16_t)(uop->number - producer);
    } else if (weights->has[LP_EDGE_DATA]) {
        lp_add_producer(core, uop, producer);
    }
}

static void rename_registers(lp_core *core, lp_dynamic_uop *uop)
{
    const lp_op *op = uop->op;
    uint64_t result = 0;
    if (lp_op_is(op, LP_ISSUES)) {
        for (unsigned i = 0; i < op->source_count && uop->flow->site->weights->has[LP_EDGE_DATA];
             i++)
            (core->model.edits_edges ? await_edited_edge
                                     : lp_add_producer)(core, uop, core->producers[op->sources[i]]);
        if (uop->value != LP_VALUE_RIGHT) result = uop->number;
    } else if (lp_op_is(op, LP_COPIES)) {
        result = core->producers[op->sources[0]];
    }
    for (unsigned i = 0; i < op->dest_count; i++) {
        uint64_t *producer = &core->producers[op->dests[i]];
        uop->replaced[i] =
            lp_uop_is_kept(core, *producer) ? (uint16_t)(uop->number - *producer) : 0;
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
    if (!core->model.gates_fetch)
        slot->gated = slot->ends_flow && lp_is_gated(core, lp_flow_at(core, slot->flow));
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
