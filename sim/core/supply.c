/* Flows are executed and predicted here, as the predictor reaches them, and cut into slots. */
#include "sim/core/trace.h"

/* A flow's operands, which outlast the stretch that they came in. */
typedef struct {
    uint64_t address;
    uint16_t recorded_cycles;
    uint8_t value; /* lp_value_outcome */
} operand;

static void start_measuring(lp_core *core)
{
    core->supply.measuring = true;
    lp_hierarchy_reset_counts(core->memory.tags);
    LP_TRACE(core, lp_trace_measure(core));
}

static bool next_stretch(lp_core *core)
{
    lp_supply *supply = &core->supply;
    while (!supply->dead_end && !supply->ended) {
        supply->flow = supply->access = 0;
        core->status = supply->feed->step(supply->feed, &supply->stretch, core->err);
        if (core->status == LP_OK) LP_TRACE(core, lp_trace_stretch(core));
        if (core->status != LP_OK || supply->stretch.run.count == 0) {
            supply->dead_end = supply->depth > 0;
            supply->ended = supply->depth == 0 || core->status != LP_OK;
        } else if (supply->stretch.run.warmup) {
            lp_warm_up(core);
        } else {
            if (!supply->measuring) start_measuring(core);
            return true;
        }
    }
    supply->stretch.run.count = supply->flow = 0;
    return false;
}

/* The next flow's static instruction, or NULL. */
static inline lp_site *peek(lp_core *core)
{
    lp_supply *supply = &core->supply;
    if (supply->flow == supply->stretch.run.count && !next_stretch(core)) return NULL;
    return lp_site_of(&core->sites, supply->stretch.run.instructions[supply->flow]);
}

static void leave_path(lp_core *core, lp_flow *branch, uint64_t predicted_pc)
{
    lp_supply *supply = &core->supply;
    branch->mispredicted = true;
    branch->forked = branch->site->weights->wrong_path &&
                     (supply->feed->executes || !branch->depth) &&
                     supply->feed->fork(supply->feed, predicted_pc);
    supply->dead_end = !branch->forked;
    if (supply->depth++ > 0) return;
    core->counters.costs.mispredictions++;
    core->counters.mispredictions_without_path += !branch->forked;
    if (branch->forked) lp_branch_unit_enter_wrong_path(supply->branches);
}

bool lp_follow_clean_returns(lp_supply *supply, const lp_instruction *branch)
{
    if (lp_branch_is_call(branch->branch))
        lp_return_stack_push(&supply->clean_returns, branch->pc + branch->length);
    return branch->branch == LP_BRANCH_RETURN &&
           lp_return_stack_pop(&supply->clean_returns) == supply->stretch.run.next_pc;
}

static lp_prediction predict_correct_path(lp_core *core, lp_flow *branch)
{
    const lp_stretch *stretch = &core->supply.stretch;
    lp_branch_site site = lp_branch_site_of(branch->site->instruction);
    lp_prediction prediction = lp_branch_unit_resolve(
        core->supply.branches, &site, lp_stretch_flags(stretch), stretch->run.next_pc);
    if (branch->site->weights->ideal_branch)
        prediction = (lp_prediction){.next_pc = branch->next_pc, .taken = branch->really_taken};
    branch->by_damage = lp_follow_clean_returns(&core->supply, branch->site->instruction) &&
                        prediction.mispredicted && lp_branch_uses_tables(core->machine);
    core->counters.return_stack_mispredictions += branch->by_damage;
    core->counters.costs.branches++;
    core->counters.costs.btb_misses += prediction.btb_miss;
    return prediction;
}

static lp_prediction predict_wrong_path(lp_core *core, lp_flow *branch)
{
    lp_branch_site site = lp_branch_site_of(branch->site->instruction);
    lp_prediction prediction = lp_branch_unit_speculate(core->supply.branches, &site);
    branch->speculated = lp_branch_unit_speculated(core->supply.branches);
    if (core->supply.feed->executes) {
        prediction.mispredicted = prediction.next_pc != branch->next_pc;
    } else { /* A recorded path goes where it went. */
        prediction.mispredicted = core->supply.stretch.mispredicted;
        prediction.taken = branch->really_taken;
        prediction.btb_miss &= prediction.taken;
    }
    return prediction;
}

static void predict_branch(lp_core *core, lp_flow *branch)
{
    branch->next_pc = core->supply.stretch.run.next_pc;
    branch->really_taken = core->supply.stretch.run.taken;
    lp_prediction prediction =
        branch->depth ? predict_wrong_path(core, branch) : predict_correct_path(core, branch);
    branch->taken = prediction.taken;
    branch->btb_miss = prediction.btb_miss;
    branch->low_confidence = prediction.low_confidence;
    LP_TRACE(core, lp_trace_prediction(core, branch, &prediction));
    if (prediction.mispredicted) leave_path(core, branch, prediction.next_pc);
}

static void predict_values(lp_core *core, const lp_site *site, operand *operands)
{
    const lp_supply *supply = &core->supply;
    const lp_instruction *instruction = site->instruction;
    const uint64_t *values = supply->stretch.run.values;
    unsigned access = 0;
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        if (instruction->uops[i].op_class == LP_OP_LOAD) {
            lp_value_outcome outcome = lp_value_predictor_load(
                supply->values, instruction->pc, access,
                values ? values[supply->access + access] : 0, site->weights->predicts_values);
            operands[access].value = outcome;
            core->counters.costs.values_right += outcome == LP_VALUE_RIGHT;
            core->counters.costs.values_wrong += outcome == LP_VALUE_WRONG;
        }
        access += lp_uop_accesses_memory(&instruction->uops[i]);
    }
}

static inline lp_flow *take_flow(lp_core *core, lp_site *site, operand *operands)
{
    lp_supply *supply = &core->supply;
    const lp_stretch *stretch = &supply->stretch;
    lp_flow *flow = lp_flow_at(core, core->supplied_flows++);
    *flow = (lp_flow){.site = site,
                      .number = supply->correct_flows,
                      .execution = site->executions,
                      .depth = supply->depth};
    if (stretch->fetch_cycles) flow->fetch_cycles = stretch->fetch_cycles[supply->flow];
    unsigned access_count = site->instruction->access_count;
    for (unsigned i = 0; i < access_count; i++)
        operands[i] =
            (operand){stretch->run.addresses[supply->access + i],
                      stretch->access_cycles ? stretch->access_cycles[supply->access + i] : 0,
                      LP_VALUE_NOT_PREDICTED};
    if (flow->depth == 0) {
        supply->correct_flows++;
        site->executions++;
        if (supply->values) predict_values(core, site, operands);
    }
    supply->flow++;
    supply->access += access_count;
    if (site->instruction->branch) predict_branch(core, flow);
    return flow;
}

/* Returns the micro-op after the slot. */
static inline const lp_op *add_slot(lp_core *core, const lp_op *op, uint64_t first_flow,
                                    const operand *operands)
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
        if (!lp_op_is(op, LP_LOADS | LP_OPENS_STORE)) continue;
        uop->address = operands[op->access].address;
        uop->recorded_cycles = operands[op->access].recorded_cycles;
        uop->value = operands[op->access].value;
    }
    return op;
}

bool lp_supply_flow(lp_core *core)
{
    lp_site *site = peek(core);
    if (!site) return false;
    operand operands[LP_MAX_UOPS + 1];
    uint64_t first_number = core->supplied_flows;
    lp_flow *first = take_flow(core, site, operands), *last = first;
    lp_site *next = site->may_fuse ? peek(core) : NULL;
    if (next && !(site->pair.ops && site->pair_id == next->id)) {
        site->pair = lp_plan_pair(core->sites.planner, site->id, next->id);
        site->pair_id = next->id;
    }
    lp_plan plan = next ? site->pair : site->alone;
    first->fused = plan.flow_count == 2;
    if (first->fused) last = take_flow(core, next, operands + site->instruction->access_count);
    for (const lp_op *op = plan.ops; op < plan.ops + plan.op_count;)
        op = add_slot(core, op, first_number, operands);
    lp_slot_at(core, core->supplied - 1)->ends_flow = true;
    first->end_slot = core->supplied - first->fused;
    last->end_slot = core->supplied;
    return true;
}

void lp_supply_resolve(lp_core *core, lp_flow *branch)
{
    lp_supply *supply = &core->supply;
    core->supplied = branch->end_slot;
    core->supplied_flows = lp_slot_at(core, branch->end_slot - 1)->flow + 1;
    supply->stretch.run.count = supply->flow = 0;
    supply->depth = branch->depth;
    supply->dead_end = false;
    branch->resolved = true;
    core->counters.nested_mispredictions += branch->depth > 0;
    if (branch->forked) supply->feed->undo(supply->feed, branch->depth);
    bool fixed = branch->site->weights->ras_fix;
    lp_ras_repair repair = fixed ? LP_REPAIR_FULL : core->machine->branch_ras_repair;
    if (branch->depth > 0)
        lp_branch_unit_correct(supply->branches, branch->speculated, branch->really_taken,
                               branch->next_pc, repair);
    else if (branch->forked)
        lp_branch_unit_leave_wrong_path(supply->branches, repair);
}
