/* Commit: retires completed slots from the head of the ROB. */
#include "sim/core/trace.h"

static void retire_flows(lp_core *core, uint64_t last)
{
    for (; core->committed_flows <= last; core->committed_flows++)
        core->counters.instructions += lp_flow_at(core, core->committed_flows)->instructions;
}

static void commit_slot(lp_core *core, const lp_slot *slot)
{
    core->squashed_entries -= slot->squashed_behind;
    LP_TRACE(core, lp_trace_commit(core));
    lp_take_entries(core, slot, LP_STAGE_COMMIT);
    lp_free_entries(core, slot, lp_freed_at(LP_STAGE_COMMIT));
    for (unsigned i = 0; i < slot->op_count; i++) {
        core->counters.costs.loads += lp_op_is(&slot->ops[i], LP_LOADS);
        if (lp_op_is(&slot->ops[i], LP_CLOSES_STORE)) lp_commit_store(core);
    }
    if (slot->ends_flow) retire_flows(core, slot->flow);
    core->counters.committed_slots++;
    core->committed++;
}

void lp_commit_stage(lp_core *core)
{
    for (;;) {
        const lp_slot *slot = lp_slot_at(core, core->committed);
        if (core->committed == core->dispatched || slot->unissued ||
            lp_find_full(core, slot, LP_STAGE_COMMIT) != LP_RESOURCE_COUNT ||
            !lp_core_reached(core, slot->complete + slot->weights->retire_cycles))
            return;
        commit_slot(core, slot);
        core->last_commit = core->now;
        lp_core_wake_at(core, core->now + 1);
    }
}
