#include "graph/verdicts.h"

/* Where a trace has no lengths, a return goes to just past its call, however long that was. */
static bool returns_to(const lp_instruction *instruction, uint64_t predicted, uint64_t target)
{
    return instruction->length ? predicted == target
                               : target - predicted <= LP_MAX_INSTRUCTION_BYTES;
}

/* Replaces the replay's verdict on a return with that of the lane's own stack. */
static unsigned judge_return(const lp_group *group, lp_lane *lane, const lp_node *branch,
                             const lp_fork *fork, unsigned cost)
{
    const lp_instruction *instruction = lp_code_at(group->code, branch->op->instruction);
    uint64_t predicted = lp_return_stack_pop(&lane->return_stack);
    /* No call is known for it, so the lane's stack can say nothing. */
    if (!group->open_calls) return cost;
    bool wrong = !returns_to(instruction, predicted, fork->target) &&
                 !lp_lane_weights(lane, lp_node_last_flow(branch))->ideal_branch;
    lane->extra_mispredictions += wrong - !!(cost & LP_COST_MISPREDICTED);
    cost &= LP_COST_LOW_CONFIDENCE;
    if (!wrong) return cost;
    const uint32_t *ids = group->tile->flows.instructions;
    bool recorded =
        fork->node_count && lp_code_at(group->code, ids[fork->first_flow])->pc == predicted;
    return cost | LP_COST_MISPREDICTED | (recorded ? LP_COST_PATH_RECORDED : 0);
}

lp_verdicts lp_group_verdicts(lp_group *group, const lp_node *branch, const lp_fork *fork)
{
    const lp_instruction *instruction = lp_code_at(group->code, branch->op->instruction);
    bool calls = lp_branch_is_call(instruction->branch);
    bool returns = instruction->branch == LP_BRANCH_RETURN;
    uint32_t flow = lp_node_last_flow(branch);
    lp_verdicts verdicts = {0};
    for (unsigned column = 0; column < group->lane_count; column++) {
        lp_lane *lane = &group->lanes[column];
        uint32_t bit = 1U << column;
        unsigned cost = lane->costs.branches[flow];
        if (group->with_return_stack & bit) {
            if (calls)
                lp_return_stack_push(&lane->return_stack, instruction->pc + instruction->length);
            if (returns) cost = judge_return(group, lane, branch, fork, cost);
        }
        if (cost & LP_COST_BTB_MISS) verdicts.btb_missed |= bit;
        if (cost & LP_COST_LOW_CONFIDENCE) verdicts.low_confidence |= bit;
        if (!(cost & LP_COST_MISPREDICTED)) continue;
        verdicts.mispredicted |= bit;
        if (!(lane->costs.branches[flow] & LP_COST_MISPREDICTED)) verdicts.by_damage |= bit;
        if (!lp_lane_weights(lane, flow)->wrong_path) continue;
        if (cost & LP_COST_PATH_RECORDED && fork->node_count)
            verdicts.on_wrong_path |= bit;
        else
            lane->result->mispredictions_without_path++;
    }
    if (group->sink && verdicts.mispredicted) LP_PUSH(group->mispredicted_flows, flow);
    group->open_calls += calls - (returns && group->open_calls);
    LP_FOR_LANES (column, verdicts.on_wrong_path & group->with_return_stack) {
        lp_return_stack_checkpoint(&group->lanes[column].return_stack);
    }
    return verdicts;
}

void lp_group_speculate(lp_group *group, const lp_node *branch, uint32_t lanes)
{
    const lp_instruction *instruction = lp_code_at(group->code, branch->op->instruction);
    LP_FOR_LANES (column, lanes) {
        lp_return_stack *stack = &group->lanes[column].return_stack;
        if (lp_branch_is_call(instruction->branch))
            lp_return_stack_push(stack, instruction->pc + instruction->length);
        else if (instruction->branch == LP_BRANCH_RETURN)
            lp_return_stack_pop(stack);
    }
}

void lp_group_squash(lp_group *group, const lp_node *branch, uint32_t lanes)
{
    LP_FOR_LANES (column, lanes) {
        lp_lane *lane = &group->lanes[column];
        bool fixed = lp_lane_weights(lane, lp_node_last_flow(branch))->ras_fix;
        lp_return_stack_repair(&lane->return_stack,
                               fixed ? LP_REPAIR_FULL
                                     : lane->model->scenario->machine.branch_ras_repair);
    }
}
