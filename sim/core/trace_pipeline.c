/* The events of micro-ops. */
#include "sim/core/trace_state.h"

enum { HOLDS_ROB = 1 << 0, HOLDS_IQ = 1 << 1, HOLDS_LQ = 1 << 2, HOLDS_SQ = 1 << 3 };
enum { DISPATCH_PRODUCERS = 3 };

static uint64_t key_of(uint64_t uop)
{
    return 2 * uop + 1;
}

/* The core has one micro-op for a macro-fused pair, where a recording has both instructions. */
static uint64_t first_half(uint64_t uop)
{
    return 2 * uop;
}

void lp_trace_prediction(void *context, const lp_flow *branch, const lp_prediction *prediction)
{
    lp_core *core = context;
    lp_trace *trace = core->trace;
    const lp_instruction *instruction = branch->site->instruction;
    if (lp_branch_is_call(instruction->branch))
        EVENT("ras_push", core->now, instruction->pc, instruction->pc + instruction->length,
              branch->depth > 0);
    else if (instruction->branch == LP_BRANCH_RETURN)
        EVENT("ras_pop", core->now, instruction->pc, prediction->next_pc, branch->depth > 0);
    if (prediction->mispredicted && !branch->depth) lp_log_wrong_path(core, prediction->next_pc);
}

void lp_trace_line(lp_core *core, const lp_flow *flow, uint64_t delay)
{
    lp_trace_transfers(core, MTRACE_NONE, LP_L1I);
    if (delay && !flow->depth) lp_log_fetch_cycles(&core->trace->flows, flow, delay);
}

static unsigned branch_marks(const lp_flow *branch)
{
    return (branch->taken ? MTRACE_TAKEN : 0) | (branch->mispredicted ? MTRACE_MISPREDICTED : 0) |
           (branch->btb_miss ? MTRACE_BTB_MISS : 0);
}

void lp_trace_fetch(lp_core *core, const lp_fetch_block *block)
{
    lp_trace *trace = core->trace;
    const lp_slot *slot = lp_slot_at(core, core->fetched);
    uint64_t line = block->ready > block->entered ? block->ready : MTRACE_NONE;
    for (unsigned i = 0; i < slot->op_count; i++) {
        const lp_dynamic_uop *uop = lp_uop_at(core, core->fetched * LP_SLOT_OPS + i);
        const lp_op *op = uop->op;
        unsigned marks =
            (lp_op_is(op, LP_OPENS_FLOW) ? 0 : MTRACE_MICRO_OP) | (i ? MTRACE_FUSED : 0);
        if (lp_op_is(op, LP_FUSED)) {
            EVENT("fetch", core->now, first_half(uop->number),
                  lp_flow_at(core, slot->flow - 1)->site->id, op->fused_class, marks,
                  block->entered, line);
            marks = MTRACE_FUSED;
        }
        if (lp_op_is(op, LP_RESOLVES)) marks |= branch_marks(uop->flow);
        EVENT("fetch", core->now, key_of(uop->number), uop->flow->site->id, op->op_class, marks,
              block->entered, line);
    }
}

void lp_trace_stall(lp_core *core, lp_stall stall)
{
    lp_trace *trace = core->trace;
    EVENT("dispatch_stall", core->now, stall);
}

static unsigned queues_of(const lp_op *op)
{
    if (!lp_op_is(op, LP_ISSUES)) return 0;
    return HOLDS_IQ | (lp_op_is(op, LP_LOADS) ? HOLDS_LQ : 0) |
           (lp_op_is(op, LP_OPENS_STORE) ? HOLDS_SQ : 0);
}

static uint64_t producer_of(const lp_dynamic_uop *uop, unsigned index)
{
    return index < uop->producer_count ? key_of(uop->number - uop->producers[index]) : MTRACE_NONE;
}

static void trace_more_producers(lp_core *core, const lp_dynamic_uop *uop)
{
    lp_trace *trace = core->trace;
    for (unsigned i = DISPATCH_PRODUCERS; i < uop->producer_count; i++)
        EVENT("depend", core->now, key_of(uop->number), producer_of(uop, i));
    if (!lp_op_is(uop->op, LP_LOADS) || uop->store < core->stores.uncommitted) return;
    const lp_sq_entry *store = lp_store_at(core, uop->store);
    EVENT("depend", core->now, key_of(uop->number), key_of(store->address_uop));
    if (store->data_uop != store->address_uop)
        EVENT("depend", core->now, key_of(uop->number), key_of(store->data_uop));
}

void lp_trace_dispatch(lp_core *core, uint64_t slot)
{
    lp_trace *trace = core->trace;
    unsigned rob = HOLDS_ROB; /* The slot's first flow holds its entry. */
    for (unsigned i = 0; i < lp_slot_at(core, slot)->op_count; i++, rob = 0) {
        const lp_dynamic_uop *uop = lp_uop_at(core, slot * LP_SLOT_OPS + i);
        if (lp_op_is(uop->op, LP_FUSED)) {
            EVENT("dispatch", core->now, first_half(uop->number), rob, MTRACE_NONE, MTRACE_NONE,
                  MTRACE_NONE);
            rob = 0;
        }
        EVENT("dispatch", core->now, key_of(uop->number), rob | queues_of(uop->op),
              producer_of(uop, 0), producer_of(uop, 1), producer_of(uop, 2));
        trace_more_producers(core, uop);
        trace->divider_waits[uop->number & core->uop_mask] = MTRACE_NONE;
    }
}

void lp_trace_divider_wait(lp_core *core, const lp_dynamic_uop *uop)
{
    uint64_t *since = &core->trace->divider_waits[uop->number & core->uop_mask];
    *since = LP_MIN(*since, core->now);
}

void lp_trace_divide(lp_core *core, const lp_dynamic_uop *uop, uint32_t divider, uint64_t until)
{
    lp_trace *trace = core->trace;
    if (uop->op->divider == LP_FP_DIVIDER) divider += core->model.dividers[LP_INT_DIVIDER];
    EVENT("divide", core->now, key_of(uop->number), divider,
          trace->divider_waits[uop->number & core->uop_mask], until);
}

void lp_trace_issue(lp_core *core, const lp_dynamic_uop *uop, unsigned port)
{
    lp_trace *trace = core->trace;
    EVENT("issue", core->now, key_of(uop->number), port,
          lp_op_is(uop->op, LP_LOADS) || uop->state == LP_UOP_EXECUTING ? MTRACE_NONE : uop->due);
}

void lp_trace_completion(lp_core *core, const lp_dynamic_uop *uop)
{
    lp_trace *trace = core->trace;
    EVENT("complete", uop->due, key_of(uop->number), MTRACE_NONE, MTRACE_NONE, MTRACE_NONE);
}

void lp_trace_load(lp_core *core, const lp_dynamic_uop *load, const lp_reply *reply,
                   lp_load_source source, uint64_t complete)
{
    lp_trace *trace = core->trace;
    unsigned served = source == LP_LOAD_FORWARDED ? LP_SERVED_STORE : LP_SERVED_L1;
    if (source == LP_LOAD_WAITED)
        served = reply->level == LP_LEVEL_L1
                     ? lp_trace_join(core, key_of(load->number), load->address)
                     : reply->level;
    if (source == LP_LOAD_HIT && core->machine->l1d_model == LP_MODEL_RECORDED)
        served = lp_level_of_latency(&core->model, load->recorded_cycles);
    lp_trace_transfers(core, key_of(load->number), LP_L1D);
    bool was_translated = reply->translated > core->now && source != LP_LOAD_FORWARDED &&
                          !lp_op_is(load->op, LP_PREFETCHES);
    EVENT("complete", complete, key_of(load->number), load->address, served,
          was_translated ? reply->translated : MTRACE_NONE);
    if (!load->flow->depth) lp_log_access_cycles(&trace->flows, load, complete - core->now);
}

void lp_trace_commit(lp_core *core)
{
    lp_trace *trace = core->trace;
    const lp_slot *slot = lp_slot_at(core, core->committed);
    for (unsigned i = 0; i < slot->op_count; i++) {
        const lp_dynamic_uop *uop = lp_uop_at(core, core->committed * LP_SLOT_OPS + i);
        if (lp_op_is(uop->op, LP_FUSED)) EVENT("commit", core->now, first_half(uop->number));
        if (lp_op_is(uop->op, LP_OPENS_STORE))
            EVENT("store_commit", core->now, key_of(uop->number), uop->address);
        else
            EVENT("commit", core->now, key_of(uop->number));
    }
    if (slot->ends_flow) trace->committed_flows = lp_flow_at(core, slot->flow)->number + 1;
}

void lp_trace_store(lp_core *core, const lp_sq_entry *store, const lp_reply *reply)
{
    lp_trace *trace = core->trace;
    if (reply->level == LP_LEVEL_L1 && reply->arrival)
        lp_trace_join(core, key_of(store->address_uop), store->address);
    lp_trace_transfers(core, key_of(store->address_uop), LP_L1D);
    EVENT("store_done", store->leaves, key_of(store->address_uop));
}

void lp_trace_squash(lp_core *core, uint64_t cause, lp_squash_reason reason)
{
    lp_trace *trace = core->trace;
    EVENT("squash", core->now, key_of(cause), reason);
}

void lp_trace_victims(lp_core *core, uint64_t first_slot)
{
    lp_trace *trace = core->trace;
    for (uint64_t slot = first_slot; slot < core->fetched; slot++) {
        const lp_slot *victim = lp_slot_at(core, slot);
        for (unsigned i = 0; i < victim->op_count; i++) {
            if (lp_op_is(&victim->ops[i], LP_FUSED))
                EVENT("squashed", core->now, first_half(slot * LP_SLOT_OPS + i));
            EVENT("squashed", core->now, key_of(slot * LP_SLOT_OPS + i));
        }
    }
}
