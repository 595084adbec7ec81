/* Rename and dispatch: moves slots from the fetch queue into the ROB and the other queues. */
#include "sim/core/trace.h"

#define NO_STALL LP_STALL_COUNT

static bool is_throttled(lp_core *core)
{
    uint64_t distance = core->machine.wp_throttle_limit + 1;
    if (core->dispatched - core->committed < distance) return false;
    const lp_slot *branch = lp_slot_at(core, core->dispatched - distance);
    return branch->gated && (branch->unissued || !lp_core_reached(core, branch->complete));
}

static bool serializes(const lp_core *core, const lp_slot *slot)
{
    return slot->plan->serializes &&
           !lp_rules_remove(lp_flow_at(core, slot->flow)->site->rules, LP_EDGE_SERIALIZE);
}

static lp_stall find_stall(lp_core *core)
{
    if (!lp_core_reached(core, core->recovered)) return LP_STALL_RECOVERY;
    const lp_slot *slot = lp_slot_at(core, core->dispatched);
    if (core->dispatched == core->fetched || !lp_core_reached(core, slot->decoded))
        return LP_STALL_FRONTEND;
    const lp_needs *needs = &slot->plan->needs;
    if (core->serializing >= core->committed ||
        (core->dispatched != core->committed && serializes(core, slot)))
        return LP_STALL_SERIALIZE;
    if (core->dispatched - core->committed == core->machine.core_rob) return LP_STALL_ROB;
    if (needs->iq > core->free.iq) return LP_STALL_IQ;
    if (needs->lq > core->free.lq) return LP_STALL_LQ;
    if (needs->sq && core->stores.end - core->stores.first == core->machine.core_sq) {
        lp_core_wake_at(core, lp_store_at(core, core->stores.first)->leaves);
        return LP_STALL_SQ;
    }
    if (needs->int_regs > core->free.int_regs || needs->fp_regs > core->free.fp_regs)
        return LP_STALL_REGISTERS;
    return is_throttled(core) ? LP_STALL_THROTTLE : NO_STALL;
}

static bool is_gated(const lp_core *core, const lp_flow *flow)
{
    const lp_machine *machine = &core->machine;
    const lp_rules *rules = flow->site->rules;
    if (!lp_rules_have(rules, LP_EDIT_WP_THROTTLE) || lp_rules_remove(rules, LP_EDGE_THROTTLE))
        return false;
    if (machine->wp_throttle_gate == LP_GATE_ORACLE) return flow->mispredicted;
    if (machine->wp_throttle_gate == LP_GATE_CONFIDENCE) return flow->low_confidence;
    return flow->site->instruction->branch == LP_BRANCH_CONDITIONAL &&
           core->last_squash != LP_NEVER &&
           core->now - core->last_squash <= machine->wp_throttle_recent &&
           machine->core_iq - core->free.iq >= machine->wp_throttle_occupancy * machine->core_iq;
}

static void rename_registers(lp_core *core, lp_dynamic_uop *uop)
{
    const lp_op *op = uop->op;
    uint64_t result = 0;
    if (op->issues) {
        if (!lp_rules_remove(uop->flow->site->rules, LP_EDGE_DATA))
            for (unsigned i = 0; i < op->source_count; i++)
                lp_add_producer(core, uop, core->producers[op->sources[i]]);
        if (uop->value != LP_VALUE_RIGHT) result = uop->number;
    } else if (op->copies) {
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
    uop->state = op->issues ? LP_UOP_WAITING : LP_UOP_ISSUED;
    rename_registers(core, uop);
    if (op->op_class == LP_OP_LOAD || op->op_class == LP_OP_STORE || op->finishes_store)
        lp_dispatch_access(core, uop);
    if (op->issues) lp_await_producers(core, uop);
}

static void dispatch_slot(lp_core *core)
{
    uint64_t number = core->dispatched++;
    lp_slot *slot = lp_slot_at(core, number);
    const lp_slot_plan *plan = slot->plan;
    slot->gated = slot->ends_flow && is_gated(core, lp_flow_at(core, slot->flow));
    slot->unissued = plan->needs.iq;
    slot->complete = core->now + 1;
    if (serializes(core, slot)) core->serializing = number;
    core->free.iq -= plan->needs.iq;
    core->free.lq -= plan->needs.lq;
    core->free.int_regs -= plan->needs.int_regs;
    core->free.fp_regs -= plan->needs.fp_regs;
    for (unsigned i = 0; i < plan->op_count; i++)
        dispatch_uop(core, lp_uop_at(core, number * LP_SLOT_OPS + i));
    LP_TRACE(core, lp_trace_dispatch(core, number));
}

uint32_t lp_dispatch_stage(lp_core *core)
{
    uint32_t count = 0;
    for (; count < core->machine.core_dispatch_width; count++) {
        lp_stall stall = find_stall(core);
        if (stall != NO_STALL) {
            if (stall != core->stall) LP_TRACE(core, lp_trace_stall(core, stall));
            core->stall = stall;
            break;
        }
        dispatch_slot(core);
    }
    if (count) lp_core_wake_at(core, core->now + 1);
    return count;
}
