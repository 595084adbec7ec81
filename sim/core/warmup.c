/* Warm-up flows train the caches and the predictors, in program order, and take no time. */
#include "sim/core/core.h"

static void touch(lp_core *core, lp_access_kind kind, uint64_t pc, uint64_t address)
{
    lp_access access = {kind, false, pc, address, core->supply.correct_flows};
    lp_hierarchy_access(core->memory.tags, &access);
}

static void warm_accesses(lp_core *core, const lp_site *site)
{
    lp_supply *supply = &core->supply;
    const lp_run *run = &supply->stretch.run;
    const lp_instruction *instruction = site->instruction;
    for (unsigned i = 0, access = 0; access < instruction->access_count; i++) {
        if (!lp_uop_accesses_memory(&instruction->uops[i])) continue;
        bool loads = instruction->uops[i].op_class == LP_OP_LOAD;
        touch(core, loads ? LP_ACCESS_LOAD : LP_ACCESS_STORE, instruction->pc,
              run->addresses[supply->access]);
        if (loads && supply->values)
            lp_value_predictor_load(supply->values, instruction->pc, access,
                                    run->values ? run->values[supply->access] : 0,
                                    site->weights->predicts_values);
        access++;
        supply->access++;
    }
}

static void warm_branch(lp_supply *supply, const lp_instruction *instruction)
{
    lp_branch_site site = lp_branch_site_of(instruction);
    lp_branch_unit_resolve(supply->branches, &site, lp_stretch_flags(&supply->stretch),
                           supply->stretch.run.next_pc);
    lp_follow_clean_returns(supply, instruction);
    if (supply->stretch.run.taken) supply->warmup_line = 0;
}

void lp_warm_up(lp_core *core)
{
    lp_supply *supply = &core->supply;
    for (; supply->flow < supply->stretch.run.count; supply->flow++) {
        lp_site *site = lp_site_of(&core->sites, supply->stretch.run.instructions[supply->flow]);
        const lp_instruction *instruction = site->instruction;
        uint64_t line = instruction->pc / LP_LINE_BYTES + 1;
        if (line != supply->warmup_line)
            touch(core, LP_ACCESS_FETCH, instruction->pc, instruction->pc);
        supply->warmup_line = line;
        warm_accesses(core, site);
        site->waits_for_stores = true;
        if (instruction->branch) warm_branch(supply, instruction);
        supply->correct_flows++;
        core->counters.warmup_instructions += !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
    }
}
