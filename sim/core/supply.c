/* Flows are executed and predicted as the predictor reaches them, and cut into slots here. */
#include "sim/core/core.h"

/* Returns the micro-op after the slot. */
static inline const lp_op *add_slot(lp_core *core, const lp_op *op, uint64_t first_flow,
                                    const lp_operand *operands)
{
    uint64_t number = core->supplied++;
    lp_slot *slot = lp_slot_at(core, number);
    *slot = (lp_slot){.ops = op, .op_count = 1 + !lp_op_is(op, LP_CLOSES_SLOT)};
    for (unsigned i = 0; i < slot->op_count; i++, op++) {
        lp_dynamic_uop *uop = lp_uop_at(core, number * LP_SLOT_OPS + i);
        slot->flow = first_flow + lp_op_is(op, LP_FUSED);
        uop->op = op;
        uop->flow = lp_flow_at(core, slot->flow);
        uop->number = number * LP_SLOT_OPS + i;
        uop->value = LP_VALUE_NOT_PREDICTED;
        slot->weights = uop->flow->site->weights;
        uop->ports = lp_supply_ports(&core->supply, uop->flow, op);
        uop->marks = lp_supply_marks(&core->supply, uop->flow, op);
        if (!lp_op_is(op, LP_LOADS | LP_OPENS_STORE)) continue;
        uop->address = operands[op->access].address;
        uop->recorded_cycles = operands[op->access].recorded_cycles;
        uop->value = operands[op->access].value;
    }
    return op;
}

bool lp_supply_flow(lp_core *core)
{
    uint64_t number = core->supplied_flows;
    lp_flow *first = lp_flow_at(core, number);
    lp_plan plan = lp_supply_next(&core->supply, first, lp_flow_at(core, number + 1));
    if (!plan.op_count) return false;
    core->supplied_flows += plan.flow_count;
    for (const lp_op *op = plan.ops; op < plan.ops + plan.op_count;)
        op = add_slot(core, op, number, core->supply.operands);
    lp_slot_at(core, core->supplied - 1)->ends_flow = true;
    first->end = core->supplied - first->fused;
    lp_flow_at(core, core->supplied_flows - 1)->end = core->supplied;
    return true;
}
