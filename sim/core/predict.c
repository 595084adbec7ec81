/* The predictor: puts fetch blocks in the FTQ, and asks for their lines. */
#include "sim/core/trace.h"

static uint64_t line_ready(lp_core *core, const lp_flow *flow)
{
    lp_demand demand =
        lp_flow_demand(flow, LP_ACCESS_FETCH, flow->site->instruction->pc, core->now);
    lp_reply reply = lp_memory_system_access(&core->memory, &demand);
    uint64_t delay = LP_MAX(reply.translated, reply.arrival) - core->now;
    delay = lp_demand_latency(&demand, LP_EDGE_ICACHE, (uint32_t)delay);
    LP_TRACE(core, lp_trace_line(core, flow, delay));
    return core->now + delay;
}

/* `flow` is the block's first, or NULL to ask whether any could start. */
static bool may_start_block(lp_core *core, const lp_flow *flow)
{
    const lp_front_end *front = &core->front;
    uint32_t most_taken = flow ? flow->site->weights->size[LP_RESOURCE_TAKEN_BRANCHES]
                               : lp_model_capacity(&core->model, LP_RESOURCE_TAKEN_BRANCHES);
    if (front->end_block - front->first_block >= lp_model_capacity(&core->model, LP_RESOURCE_FTQ))
        return false;
    return !front->after_taken || front->passed_taken < most_taken;
}

static void push_block(lp_core *core, const lp_flow *flow, uint64_t ready, bool continues,
                       bool is_rest)
{
    lp_front_end *front = &core->front;
    uint64_t first_slot = front->first_block == front->end_block
                              ? core->fetched
                              : front->blocks[(front->end_block - 1) & front->block_mask].end_slot;
    front->blocks[front->end_block++ & front->block_mask] =
        (lp_fetch_block){first_slot, first_slot,    core->now,          ready,  0,
                         continues,  flow->decoded, front->after_taken, is_rest};
}

/* False if the flow needs a block, and none can start in this cycle. */
static bool find_block(lp_core *core, const lp_flow *flow)
{
    lp_front_end *front = &core->front;
    uint64_t line = flow->site->instruction->pc / LP_LINE_BYTES;
    if (front->block_open && line == front->line) {
        /* Fetch can catch up with a block that is longer than the lookahead. */
        if (front->first_block == front->end_block) push_block(core, flow, core->now, true, true);
        return true;
    }
    front->block_open = false;
    if (!may_start_block(core, flow)) return false;
    front->passed_taken += front->after_taken;
    front->block_open = true;
    push_block(core, flow,
               line_ready(core, flow) +
                   (line == front->line ? 0 : flow->site->weights->line_latency),
               !front->after_taken && flow->site->weights->fetch_across_lines, false);
    front->after_taken = false;
    front->line = line;
    return true;
}

static void add_to_block(lp_core *core, const lp_flow *flow)
{
    lp_front_end *front = &core->front;
    lp_fetch_block *block = &front->blocks[(front->end_block - 1) & front->block_mask];
    block->end_slot = flow->end;
    if (core->model.gates_fetch && !flow->fused)
        lp_slot_at(core, flow->end - 1)->gated = lp_is_gated(core, flow);
    if (flow->fetch_cycles && core->machine->l1i_model == LP_MODEL_RECORDED &&
        !flow->site->weights->ideal_fetch)
        block->ready += lp_flow_latency(flow, LP_EDGE_ICACHE, flow->fetch_cycles);
    if (flow->taken) {
        front->block_open = false;
        front->after_taken = true;
    }
    uint32_t bubbles = flow->site->weights->bubble[flow->bubble];
    if (bubbles) front->resumes = core->now + 1 + bubbles;
    /* Fetch restarts it after a BTB miss, and the branch itself after a replay. */
    if (flow->btb_miss || flow->resolved) front->resumes = LP_NEVER;
}

bool lp_predict_stage(lp_core *core)
{
    lp_front_end *front = &core->front;
    uint64_t first = front->next_flow;
    while (lp_core_reached(core, front->resumes)) {
        if (!front->block_open && !may_start_block(core, NULL)) break;
        if (core->model.gates_fetch && lp_gate_stops_predictor(core)) break;
        if (front->next_flow == core->supplied_flows &&
            (core->supplied - core->fetched >= core->lookahead || !lp_supply_flow(core)))
            break;
        const lp_flow *flow = lp_flow_at(core, front->next_flow);
        if (!find_block(core, flow)) break;
        add_to_block(core, flow);
        front->next_flow++;
    }
    return front->next_flow != first;
}
