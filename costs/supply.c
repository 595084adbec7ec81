#include "costs/supply.h"
#include "mfir/schema/new_core.h"
#include <assert.h>

lp_status lp_supply_init(lp_supply *supply, lp_feed *feed, const lp_model *model, lp_error *err)
{
    const lp_machine *machine = &model->scenario->machine;
    *supply = (lp_supply){.machine = machine,
                          .feed = feed,
                          .err = err,
                          .sites = lp_sites_new(model, feed->code),
                          .uop_cache = lp_uop_cache_new(lp_uop_cache_entries(machine)),
                          .clean_returns = lp_return_stack_new(machine->branch_ras)};
    if (model->weights[true].predicts_values) supply->values = lp_value_predictor_new(machine);
    lp_status status = lp_hierarchy_new(machine, feed->facts, &supply->tags, err);
    return status == LP_OK ? lp_branch_unit_new(machine, &supply->branches, err) : status;
}

void lp_supply_free(lp_supply *supply)
{
    lp_value_predictor_free(supply->values);
    lp_branch_unit_free(supply->branches);
    lp_uop_cache_free(supply->uop_cache);
    lp_hierarchy_free(supply->tags);
    lp_return_stack_free(&supply->clean_returns);
    lp_sites_free(&supply->sites);
}

lp_cost_counts lp_supply_counts(const lp_supply *supply)
{
    lp_cost_counts counts = {0};
    if (supply->measuring) lp_hierarchy_counts(supply->tags, &counts);
    lp_add_cost_counts(&counts, &supply->counts);
    return counts;
}

/* Moves the clean stack past a correct-path branch. True for a return that it predicts. */
static bool follow_clean_returns(lp_supply *supply, const lp_instruction *branch)
{
    if (lp_branch_is_call(branch->branch))
        lp_return_stack_push(&supply->clean_returns, branch->pc + branch->length);
    return branch->branch == LP_BRANCH_RETURN &&
           lp_return_stack_pop(&supply->clean_returns) == supply->stretch.run.next_pc;
}

static lp_prediction train_predictor(lp_supply *supply, const lp_instruction *branch)
{
    lp_branch_site site = lp_branch_site_of(branch);
    lp_prediction prediction = lp_branch_unit_resolve(
        supply->branches, &site, lp_stretch_flags(&supply->stretch), supply->stretch.run.next_pc);
    lp_hierarchy_branch(supply->tags, &(lp_plugin_branch){site.pc, prediction.next_pc, site.kind,
                                                          prediction.taken});
    return prediction;
}

static lp_value_outcome predict_value(lp_supply *supply, const lp_site *site, unsigned access)
{
    const uint64_t *values = supply->stretch.run.values;
    return lp_value_predictor_load(supply->values, site->instruction->pc, access,
                                   values ? values[supply->access + access] : 0,
                                   site->weights->predicts_values);
}

static void touch(lp_supply *supply, lp_access_kind kind, uint64_t pc, uint64_t address)
{
    lp_hierarchy_access(supply->tags,
                        &(lp_access){kind, false, pc, address, supply->correct_flows});
}

/* Returns whether the instruction starts a fetch block. */
static inline bool follow_blocks(lp_supply *supply, uint64_t pc)
{
    __auto_type block = &supply->blocks[supply->depth > 0];
    if (block->line == pc / LP_LINE_BYTES + 1) return false;
    block->line = pc / LP_LINE_BYTES + 1;
    block->decoded =
        supply->uop_cache && pc && lp_uop_cache_misses(supply->uop_cache, pc, supply->depth > 0);
    return true;
}

static lp_status take_new_core(lp_supply *supply)
{
    lp_branch_unit *branches;
    lp_status status = lp_branch_unit_new(supply->machine, &branches, supply->err);
    if (status != LP_OK) return status;
    lp_branch_unit_free(supply->branches);
    supply->branches = branches;
    lp_uop_cache_free(supply->uop_cache);
    supply->uop_cache = lp_uop_cache_new(lp_uop_cache_entries(supply->machine));
    return lp_hierarchy_empty(supply->tags, supply->err);
}

static void warm_flow(lp_supply *supply, lp_site *site)
{
    const lp_run *run = &supply->stretch.run;
    const lp_instruction *instruction = site->instruction;
    if (follow_blocks(supply, instruction->pc))
        touch(supply, LP_ACCESS_FETCH, instruction->pc, instruction->pc);
    if (instruction->branch && run->taken) supply->blocks[false].line = 0;
    for (unsigned i = 0, access = 0; access < instruction->access_count; i++) {
        if (!lp_uop_accesses_memory(&instruction->uops[i])) continue;
        bool loads = instruction->uops[i].op_class == LP_OP_LOAD;
        touch(supply, loads ? LP_ACCESS_LOAD : LP_ACCESS_STORE, instruction->pc,
              run->addresses[supply->access + access]);
        if (loads && supply->values) predict_value(supply, site, access);
        access++;
    }
    supply->access += instruction->access_count;
    site->waits_for_stores = true;
    if (instruction->branch) {
        train_predictor(supply, instruction);
        follow_clean_returns(supply, instruction);
    }
    supply->correct_flows++;
    supply->warmup_instructions += !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
}

/* Warm-up flows train the tables in program order, and take no time. */
static void warm_up(lp_supply *supply)
{
    assert(supply->depth == 0);
    if (supply->measuring) supply->counts = lp_supply_counts(supply);
    supply->measuring = false;
    supply->warmup_instructions += supply->stretch.replaced_instructions;
    if (lp_starts_new_core(lp_code_at(supply->feed->code, *supply->stretch.run.instructions)))
        supply->ended = (supply->status = take_new_core(supply)) != LP_OK;
    for (; supply->flow < supply->stretch.run.count; supply->flow++)
        warm_flow(supply,
                  lp_site_of(&supply->sites, supply->stretch.run.instructions[supply->flow]));
}

static void start_measuring(lp_supply *supply)
{
    supply->measuring = true;
    lp_hierarchy_reset_counts(supply->tags);
    if (supply->observer) supply->observer->measure(supply->context);
}

static bool next_stretch(lp_supply *supply)
{
    while (!supply->dead_end && !supply->ended) {
        supply->flow = supply->access = 0;
        supply->status = supply->feed->step(supply->feed, &supply->stretch, supply->err);
        if (supply->status == LP_OK && supply->observer) supply->observer->stretch(supply->context);
        if (supply->status != LP_OK || supply->stretch.run.count == 0) {
            supply->dead_end = supply->depth > 0;
            supply->ended = supply->depth == 0 || supply->status != LP_OK;
        } else if (supply->stretch.run.warmup) {
            warm_up(supply);
        } else {
            if (!supply->measuring) start_measuring(supply);
            return true;
        }
    }
    supply->stretch.run.count = supply->flow = 0;
    return false;
}

/* The next flow's static instruction, or NULL. */
static inline lp_site *peek(lp_supply *supply)
{
    if (supply->flow == supply->stretch.run.count && !next_stretch(supply)) return NULL;
    return lp_site_of(&supply->sites, supply->stretch.run.instructions[supply->flow]);
}

static void leave_path(lp_supply *supply, lp_flow *branch, uint64_t predicted_pc)
{
    assert(branch->depth == supply->depth && !supply->dead_end);
    branch->mispredicted = true;
    branch->forked = branch->site->weights->wrong_path &&
                     (supply->feed->executes || !branch->depth) &&
                     supply->feed->fork(supply->feed, predicted_pc);
    supply->dead_end = !branch->forked;
    if (supply->depth++ > 0) return;
    supply->counts.mispredictions++;
    supply->mispredictions_without_path += !branch->forked;
    if (branch->forked) lp_branch_unit_enter_wrong_path(supply->branches);
}

static lp_prediction predict_correct_path(lp_supply *supply, lp_flow *branch)
{
    lp_prediction prediction = train_predictor(supply, branch->site->instruction);
    if (branch->site->weights->ideal_branch)
        prediction = (lp_prediction){.next_pc = branch->next_pc,
                                     .taken = branch->really_taken,
                                     .target_source = prediction.target_source};
    branch->by_damage = follow_clean_returns(supply, branch->site->instruction) &&
                        prediction.mispredicted && lp_branch_uses_tables(supply->machine) &&
                        supply->machine->branch_ras_repair != LP_REPAIR_FULL;
    supply->return_stack_mispredictions += branch->by_damage;
    supply->counts.branches++;
    supply->counts.btb_misses += prediction.btb_miss;
    return prediction;
}

static lp_prediction predict_wrong_path(lp_supply *supply, lp_flow *branch)
{
    lp_branch_site site = lp_branch_site_of(branch->site->instruction);
    lp_prediction prediction = lp_branch_unit_speculate(supply->branches, &site);
    branch->speculated = lp_branch_unit_speculated(supply->branches);
    if (supply->feed->executes) {
        prediction.mispredicted = prediction.next_pc != branch->next_pc;
    } else { /* A recorded path goes where it went. */
        prediction.mispredicted = supply->stretch.mispredicted;
        prediction.taken = branch->really_taken;
        prediction.btb_miss &= prediction.taken;
    }
    return prediction;
}

static void predict_branch(lp_supply *supply, lp_flow *branch)
{
    branch->next_pc = supply->stretch.run.next_pc;
    branch->really_taken = supply->stretch.run.taken;
    lp_prediction prediction =
        branch->depth ? predict_wrong_path(supply, branch) : predict_correct_path(supply, branch);
    branch->taken = prediction.taken;
    branch->btb_miss = prediction.btb_miss;
    branch->low_confidence = prediction.low_confidence;
    branch->bubble =
        prediction.taken ? lp_bubble_of(prediction, branch->site->instruction->branch) : 0;
    if (branch->really_taken && !branch->depth) supply->blocks[false].line = 0;
    supply->blocks[true].line = 0;
    if (supply->observer) supply->observer->prediction(supply->context, branch, &prediction);
    if (prediction.mispredicted) leave_path(supply, branch, prediction.next_pc);
}

static void predict_values(lp_supply *supply, const lp_site *site, lp_operand *operands)
{
    const lp_instruction *instruction = site->instruction;
    for (unsigned i = 0, access = 0; i < instruction->uop_count; i++) {
        if (instruction->uops[i].op_class == LP_OP_LOAD) {
            operands[access].value = predict_value(supply, site, access);
            supply->counts.values_right += operands[access].value == LP_VALUE_RIGHT;
            supply->counts.values_wrong += operands[access].value == LP_VALUE_WRONG;
        }
        access += lp_uop_accesses_memory(&instruction->uops[i]);
    }
}

static inline void take_flow(lp_supply *supply, lp_site *site, lp_flow *flow, lp_operand *operands)
{
    const lp_stretch *stretch = &supply->stretch;
    *flow = (lp_flow){.site = site,
                      .number = supply->correct_flows,
                      .execution = site->executions,
                      .stack = stretch->run.stack,
                      .instructions = !(site->instruction->flags & LP_INSTRUCTION_CONTINUATION) +
                                      (supply->flow ? 0 : stretch->replaced_instructions),
                      .is_source = site->is_source,
                      .depth = supply->depth};
    follow_blocks(supply, site->instruction->pc);
    flow->decoded = supply->blocks[flow->depth > 0].decoded;
    if (stretch->fetch_cycles) flow->fetch_cycles = stretch->fetch_cycles[supply->flow];
    unsigned access_count = site->instruction->access_count;
    for (unsigned i = 0; i < access_count; i++)
        operands[i] =
            (lp_operand){stretch->run.addresses[supply->access + i],
                         stretch->access_cycles ? stretch->access_cycles[supply->access + i] : 0,
                         LP_VALUE_NOT_PREDICTED};
    if (flow->depth == 0) {
        supply->correct_flows++;
        site->executions++;
        if (supply->values) predict_values(supply, site, operands);
    }
    supply->flow++;
    supply->access += access_count;
    if (site->instruction->branch) predict_branch(supply, flow);
}

lp_plan lp_supply_next(lp_supply *supply, lp_flow *first, lp_flow *second)
{
    lp_site *site = peek(supply);
    if (!site) return (lp_plan){0};
    take_flow(supply, site, first, supply->operands);
    lp_site *next = site->may_fuse ? peek(supply) : NULL;
    if (!next) return site->alone;
    if (!site->pair.ops || site->pair_id != next->id) {
        site->pair = lp_plan_pair(supply->sites.planner, site->id, next->id);
        site->pair_id = next->id;
    }
    first->fused = site->pair.flow_count == 2;
    if (!first->fused) return site->pair;
    take_flow(supply, next, second, supply->operands + site->instruction->access_count);
    second->is_source |= first->is_source;
    return site->pair;
}

void lp_supply_resolve(lp_supply *supply, lp_flow *branch)
{
    assert(branch->mispredicted && !branch->resolved && branch->depth < supply->depth);
    supply->stretch.run.count = supply->flow = 0;
    supply->depth = branch->depth;
    supply->dead_end = false;
    branch->resolved = true;
    supply->nested_mispredictions += branch->depth > 0;
    if (branch->forked) supply->feed->undo(supply->feed, branch->depth);
    lp_ras_repair repair =
        branch->site->weights->ras_fix ? LP_REPAIR_FULL : supply->machine->branch_ras_repair;
    if (branch->depth > 0)
        lp_branch_unit_correct(supply->branches, branch->speculated, branch->really_taken,
                               branch->next_pc, repair);
    else if (branch->forked)
        lp_branch_unit_leave_wrong_path(supply->branches, repair);
}
