/* Commit: retires completed slots from the head of the ROB. */
#include "sim/core/trace.h"

static void retire_flows(lp_core *core, uint64_t last)
{
    for (; core->committed_flows <= last; core->committed_flows++) {
        const lp_flow *flow = lp_flow_at(core, core->committed_flows);
        core->counters.instructions +=
            !(flow->site->instruction->flags & LP_INSTRUCTION_CONTINUATION);
    }
}

static void commit_slot(lp_core *core, const lp_slot *slot)
{
    const lp_slot_plan *plan = slot->plan;
    LP_TRACE(core, lp_trace_commit(core));
    core->free.lq += plan->needs.lq;
    core->free.int_regs += plan->needs.int_regs;
    core->free.fp_regs += plan->needs.fp_regs;
    core->counters.costs.loads += plan->needs.lq;
    for (unsigned i = 0; i < plan->op_count; i++)
        if (plan->ops[i].finishes_store) lp_commit_store(core);
    if (slot->ends_flow) retire_flows(core, slot->flow);
    core->counters.committed_slots++;
    core->committed++;
}

void lp_commit_stage(lp_core *core)
{
    for (uint32_t count = 0; count < core->machine.core_commit_width; count++) {
        const lp_slot *slot = lp_slot_at(core, core->committed);
        if (core->committed == core->dispatched || slot->unissued ||
            !lp_core_reached(core, slot->complete + 1))
            return;
        commit_slot(core, slot);
        core->last_commit = core->now;
        lp_core_wake_at(core, core->now + 1);
    }
}
