/* Fetch: moves slots from the FTQ's blocks into the fetch queue. */
#include "sim/core/trace.h"

static void finish_flow(lp_core *core, lp_flow *flow, const lp_slot *slot)
{
    if (flow->depth && !(flow->site->instruction->flags & LP_INSTRUCTION_CONTINUATION))
        core->counters.wrong_path_instructions +=
            1U + lp_op_is(&slot->ops[slot->op_count - 1], LP_FUSED);
    core->held[LP_RESOURCE_TAKEN_BRANCHES] += flow->taken;
    if (!flow->btb_miss) return;
    flow->btb_miss = false; /* A replay finds it in the BTB. */
    if (!flow->resolved) core->front.resumes = core->now + slot->weights->btb_penalty;
}

/* For a slot that has room. False if the micro-op cache or the decoders cannot give it in this
 * cycle. */
static bool read_block(lp_core *core, lp_fetch_block *block, const lp_weights *weights)
{
    lp_front_end *front = &core->front;
    uint32_t fetched = core->held[LP_RESOURCE_FETCH_WIDTH];
    bool starts = core->fetched == block->first_slot && !block->is_rest,
         opens = starts && !block->continues;
    if (fetched && opens && front->blocks_read >= weights->fetch_blocks) return false;
    if (block->decoded && fetched >= weights->decode_width) return false;
    if (block->decoded && !front->decoding) block->switched = core->now + weights->decode_switch;
    front->decoding = block->decoded;
    if (!lp_core_reached(core, block->switched)) return false;
    bool counts = lp_op_is(lp_slot_at(core, core->fetched)->ops, LP_OPENS_FLOW);
    bool meets_gap = !starts && counts && weights->fetch_gap && !block->decoded &&
                     front->block_slots >= weights->size[LP_RESOURCE_FETCH_WIDTH];
    if (meets_gap && !lp_core_reached(core, front->last_fetch + 1 + weights->fetch_gap))
        return false;
    if (starts) front->block_slots = 0;
    if (opens && block->after_taken) front->entry_slots = 0;
    /* An instruction that fills up an entry of the line before does not count for its own. */
    if (counts && (front->block_slots || !front->entry_slots))
        front->block_slots = meets_gap ? 1 : front->block_slots + 1;
    if (counts && ++front->entry_slots >= weights->entry_slots) front->entry_slots = 0;
    front->last_fetch = core->now;
    front->blocks_read = meets_gap ? LP_UNLIMITED : fetched ? front->blocks_read + opens : 1;
    return true;
}

static bool fetch_slot(lp_core *core, lp_fetch_block *block)
{
    lp_slot *slot = lp_slot_at(core, core->fetched);
    lp_flow *flow = lp_flow_at(core, slot->flow);
    if (lp_find_full(core, slot, LP_STAGE_FETCH) != LP_RESOURCE_COUNT ||
        (slot->ends_flow && flow->taken && !lp_has_room(core, slot, LP_RESOURCE_TAKEN_BRANCHES)))
        return false;
    if (!read_block(core, block, slot->weights)) return false;
    LP_TRACE(core, lp_trace_fetch(core, block));
    if (slot->ends_flow) finish_flow(core, flow, slot);
    slot->decoded = core->now + slot->weights->decode_depth;
    lp_take_entries(core, slot, LP_STAGE_FETCH);
    core->fetched++;
    return true;
}

bool lp_fetch_stage(lp_core *core)
{
    lp_front_end *front = &core->front;
    uint64_t first_block = front->first_block, first_slot = core->fetched;
    while (front->first_block != front->end_block) {
        lp_fetch_block *block = &front->blocks[front->first_block & front->block_mask];
        if (!lp_core_reached(core, block->ready)) break;
        while (core->fetched < block->end_slot && fetch_slot(core, block)) continue;
        if (core->fetched < block->end_slot) break;
        front->first_block++;
    }
    return front->first_block != first_block || core->fetched != first_slot;
}
