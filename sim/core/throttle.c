/* The gates of wp_throttle: at dispatch, or where the predictor hands flows to fetch. */
#include "sim/core/core.h"

bool lp_is_gated(const lp_core *core, const lp_flow *flow)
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

static bool is_closed(lp_core *core, uint64_t number)
{
    const lp_slot *branch = lp_slot_at(core, number);
    return branch->gated && (number >= core->dispatched || branch->unissued ||
                             !lp_core_reached(core, branch->complete));
}

bool lp_gate_stops_dispatch(lp_core *core, const lp_slot *slot)
{
    uint64_t distance = slot->weights->size[LP_RESOURCE_GATES];
    return core->dispatched - core->committed >= distance && !core->model.gates_fetch &&
           is_closed(core, core->dispatched - distance);
}

bool lp_gate_stops_predictor(lp_core *core)
{
    lp_front_end *front = &core->front;
    if (front->next_flow == core->committed_flows) return false;
    const lp_flow *last = lp_flow_at(core, front->next_flow - 1);
    if (last->fused) return false;
    front->next_gate = LP_MAX(front->next_gate, core->committed);
    for (; front->next_gate + core->model.weights->size[LP_RESOURCE_GATES] <= last->end;
         front->next_gate++)
        if (is_closed(core, front->next_gate)) return true;
    return false;
}
