/* Squashes: takes younger slots back out of every queue, and restarts the predictor. */
#include "sim/core/trace.h"

static void undo_uop(lp_core *core, lp_dynamic_uop *uop)
{
    const lp_op *op = uop->op;
    if (uop->state < LP_UOP_EXECUTING) lp_count_waiting(core, op, -1U);
    lp_withdraw(core, uop);
    for (unsigned i = 0; i < op->dest_count; i++)
        core->producers[op->dests[i]] = uop->replaced[i] ? uop->number - uop->replaced[i] : 0;
    if (lp_op_is(op, LP_OPENS_STORE)) lp_cancel_store(core);
}

/* Returns how many entries of the ROB that frees. */
static uint32_t undo_youngest_slot(lp_core *core)
{
    uint64_t number = --core->dispatched;
    lp_slot *slot = lp_slot_at(core, number);
    uint32_t entries = 1 + slot->squashed_behind;
    core->squashed_entries -= slot->squashed_behind;
    slot->squashed_behind = 0;
    for (unsigned i = slot->op_count; i-- > 0;)
        undo_uop(core, lp_uop_at(core, number * LP_SLOT_OPS + i));
    lp_free_entries(core, slot, lp_freed_at(LP_STAGE_COMMIT) | lp_freed_at(LP_STAGE_DRAIN));
    core->counters.squashed_slots++;
    return entries;
}

static void cut_ftq(lp_front_end *front, uint64_t first_slot)
{
    while (front->end_block != front->first_block) {
        lp_fetch_block *block = &front->blocks[(front->end_block - 1) & front->block_mask];
        if (block->first_slot < first_slot) {
            block->end_slot = LP_MIN(block->end_slot, first_slot);
            return;
        }
        front->end_block--;
    }
}

/* Squashes from a slot on, which `flow` owns. Returns how many slots had been dispatched. */
static uint64_t squash_from(lp_core *core, uint64_t slot, uint64_t flow, uint64_t penalty)
{
    uint64_t squashed = 0;
    LP_TRACE(core, lp_trace_victims(core, slot));
    for (; core->fetched > LP_MAX(slot, core->dispatched); core->fetched--)
        lp_free_entries(core, lp_slot_at(core, core->fetched - 1), lp_freed_at(LP_STAGE_DISPATCH));
    while (core->dispatched > slot) squashed += undo_youngest_slot(core);
    core->scheduler.oldest_unissued = LP_MIN(core->scheduler.oldest_unissued, slot * LP_SLOT_OPS);
    core->fetched = LP_MIN(core->fetched, slot);
    lp_front_end *front = &core->front;
    cut_ftq(front, slot);
    front->next_gate = LP_MIN(front->next_gate, slot);
    front->next_flow = LP_MIN(front->next_flow, flow);
    front->block_open = front->after_taken = front->decoding = false;
    front->resumes = core->now + penalty;
    return squashed;
}

/* Squashes what follows a flow, or the pair that it is fused into. */
static uint64_t squash_after_flow(lp_core *core, const lp_flow *flow, uint32_t penalty)
{
    uint64_t slot = flow->end + flow->fused;
    return squash_from(core, slot, lp_slot_at(core, slot - 1)->flow + 1, penalty);
}

static void resolve_branch(lp_core *core, lp_flow *branch)
{
    uint64_t squashed = squash_after_flow(core, branch, branch->site->weights->branch_penalty);
    uint32_t recovery = lp_recovery_cycles(branch->site->weights, (uint32_t)squashed);
    core->recovered = LP_MAX(core->recovered, core->now + recovery);
    core->last_squash = core->now;
    if (core->model.holds_squashed) {
        lp_slot_at(core, core->dispatched - 1)->squashed_behind += (uint32_t)squashed;
        core->squashed_entries += (uint32_t)squashed;
    }
    if (branch->resolved) return;
    core->supplied = branch->end;
    core->supplied_flows = lp_slot_at(core, branch->end - 1)->flow + 1;
    lp_supply_resolve(&core->supply, branch);
}

void lp_squash_after(lp_core *core, lp_dynamic_uop *cause)
{
    if (cause->state == LP_UOP_VIOLATING) {
        uint64_t slot = cause->number / LP_SLOT_OPS;
        core->counters.memory_order_squashes++;
        lp_learn_to_wait(&core->supply, cause->flow, lp_store_at(core, cause->overtaken)->flow);
        LP_TRACE(core, lp_trace_squash(core, lp_store_at(core, cause->overtaken)->address_uop,
                                       LP_SQUASH_MEMORY_ORDER));
        squash_from(core, slot, lp_slot_at(core, slot)->flow,
                    cause->flow->site->weights->replay_penalty);
    } else if (lp_op_is(cause->op, LP_RESOLVES) && cause->flow->mispredicted) {
        LP_TRACE(core, lp_trace_squash(core, cause->number,
                                       cause->flow->by_damage ? LP_SQUASH_RETURN_STACK
                                                              : LP_SQUASH_BRANCH));
        resolve_branch(core, cause->flow);
    } else {
        core->counters.value_squashes++;
        LP_TRACE(core, lp_trace_squash(core, cause->number, LP_SQUASH_VALUE));
        squash_after_flow(core, cause->flow, cause->flow->site->weights->value_penalty);
    }
    lp_core_wake_at(core, core->now + 1);
}
