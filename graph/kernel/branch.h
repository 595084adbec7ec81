/* graph/kernel/branch.h: the edges that leave a branch. */
#ifndef LP_GRAPH_KERNEL_BRANCH_H
#define LP_GRAPH_KERNEL_BRANCH_H
#include "graph/kernel/wrong_path.h"

static void recover(pipeline *self, const lp_node *branch, mask lanes, vec resolved, vec squashed)
{
    self->wrong_slots += squashed;
    self->recovered = splat(0);
    LP_FOR_LANES (lane, real_lanes(self, ~greater(self->slow_squash, squashed) & lanes)) {
        const lp_weights *weights =
            lp_lane_weights(&self->group->lanes[lane], lp_node_last_flow(branch));
        lanes_of(&self->recovered)[lane] =
            lanes_of(&resolved)[lane] +
            lp_recovery_cycles(weights, lanes_of(&squashed)[lane]) * LP_CYCLE;
        self->recovering = true;
    }
    /* The right path could find the ROB full of them, until the branch commits. */
    if (RARELY(self->group->with_squashed_entries))
        cast_doubt(self, LP_DOUBT_ORDER, lanes & mask_of(self->group->with_squashed_entries),
                   resolved + as_time(self->weights.branch_penalty + self->weights.decode_depth),
                   now(self, LP_STAGE_COMMIT));
    /* What outlasts the refill rests on the exact length of the wrong path. */
    if (self->recovering)
        cast_doubt(self, LP_DOUBT_ORDER, mask_of(UINT32_MAX),
                   resolved + as_time(self->weights.branch_penalty + self->weights.decode_depth),
                   self->recovered);
}

/* After Calipers, Figure 4. `resolved` already includes the branch's own latency. */
OUT_OF_LINE void resolve_branch(pipeline *self, const lp_node *branch, const lp_fork *fork,
                                vec resolved)
{
    lp_group *group = self->group;
    lp_verdicts verdicts = lp_group_verdicts(group, branch, fork);
    if (group->with_throttle) close_gates(self, branch, lp_group_all(group), verdicts, resolved);
    vec squashed = splat(0);
    if (verdicts.on_wrong_path) {
        squashed = run_wrong_path(self, fork, verdicts.on_wrong_path, resolved);
        select_weights(self, branch);
        lp_group_squash(group, branch, verdicts.on_wrong_path & group->with_return_stack);
    }
    if (verdicts.mispredicted)
        recover(self, branch, mask_of(verdicts.mispredicted), resolved, squashed);
    /* Whether a wrong path got as far as the call or return that did the damage is a race. */
    if (verdicts.by_damage)
        cast_doubt(self, LP_DOUBT_ORDER, mask_of(verdicts.by_damage), now(self, LP_STAGE_FETCH),
                   resolved + as_time(self->weights.branch_penalty));
    arm_gates(self, verdicts.mispredicted, resolved);
    if (verdicts.mispredicted)
        redirect(self, mask_of(verdicts.mispredicted), resolved,
                 as_time(self->weights.branch_penalty), LP_ROW_MISPREDICT);
    if (verdicts.btb_missed)
        redirect(self, mask_of(verdicts.btb_missed), now(self, LP_STAGE_FETCH),
                 as_time(self->weights.btb_penalty), LP_ROW_BTB_MISS);
}

INLINE bool branch_matters(const lp_group *group, const lp_node *branch)
{
    uint8_t costs = LP_COST_MISPREDICTED | LP_COST_BTB_MISS |
                    (group->with_confidence_gate ? LP_COST_LOW_CONFIDENCE : 0);
    if (group->branch_costs[lp_node_last_flow(branch)] & costs || group->with_occupancy_gate)
        return true;
    if (!group->with_return_stack) return false;
    lp_branch_kind kind = lp_code_at(group->code, branch->op->instruction)->branch;
    return lp_branch_is_call(kind) || kind == LP_BRANCH_RETURN;
}
#endif
