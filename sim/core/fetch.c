/* Fetch: moves slots from the FTQ's blocks into the fetch queue. */
#include "sim/core/trace.h"

static void finish_flow(lp_core *core, lp_flow *flow, const lp_slot_plan *plan)
{
    if (flow->depth && !(flow->site->instruction->flags & LP_INSTRUCTION_CONTINUATION))
        core->counters.wrong_path_instructions += 1U + plan->ops[plan->op_count - 1].merged;
    core->front.fetched_taken += flow->taken;
    if (!flow->btb_miss) return;
    flow->btb_miss = false; /* A replay finds it in the BTB. */
    if (!flow->resolved)
        core->front.resumes = core->now + lp_rules_delay(flow->site->rules, LP_EDGE_BTB,
                                                         core->machine.branch_btb_miss_penalty);
}

static bool fetch_slot(lp_core *core, const lp_block *block)
{
    const lp_machine *machine = &core->machine;
    lp_front_end *front = &core->front;
    if (front->fetched_slots == machine->core_fetch_width ||
        core->fetched - core->dispatched >= machine->core_fetch_queue)
        return false;
    lp_slot *slot = lp_slot_at(core, core->fetched);
    lp_flow *flow = lp_flow_at(core, slot->flow);
    if (slot->ends_flow && flow->taken && front->fetched_taken == machine->core_taken_branches)
        return false;
    LP_TRACE(core, lp_trace_fetch(core, block));
    if (slot->ends_flow) finish_flow(core, flow, slot->plan);
    slot->decoded = core->now + lp_rules_delay(flow->site->rules, LP_EDGE_DECODE,
                                               machine->core_decode_depth + machine->l1i_latency);
    core->fetched++;
    front->fetched_slots++;
    return true;
}

bool lp_fetch_stage(lp_core *core)
{
    lp_front_end *front = &core->front;
    uint64_t first_block = front->first_block, first_slot = core->fetched;
    while (front->first_block != front->end_block) {
        const lp_block *block = &front->blocks[front->first_block & front->block_mask];
        if (!lp_core_reached(core, block->ready)) break;
        while (core->fetched < block->end_slot && fetch_slot(core, block)) continue;
        if (core->fetched < block->end_slot) break;
        front->first_block++;
    }
    return front->first_block != first_block || core->fetched != first_slot;
}
