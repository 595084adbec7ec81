/* graph/kernel/branch.h: the edges that leave a branch. */
#ifndef LP_GRAPH_KERNEL_BRANCH_H
#define LP_GRAPH_KERNEL_BRANCH_H
#include "graph/kernel/wrong_path.h"

/*   complete(branch) -- squashed slots / squash width --> dispatch(next) */
static void recover(pipeline *self, uint32_t lanes, vec resolved, vec squashed)
{
    self->wrong_slots += squashed;
    vec cycles = splat(0);
    LP_FOR_LANES (lane, lanes & self->group->with_slow_recovery) {
        uint32_t width = lanes_of(&self->weights.squash_width)[lane];
        lanes_of(&cycles)[lane] = (lanes_of(&squashed)[lane] + width - 1) / width;
        self->recovering = true;
    }
    cycles = (cycles * self->weights.recovery_keep + LP_KEEP_ALL / 2) >> LP_KEEP_BITS;
    self->recovered = only(mask_of(lanes), resolved + as_time(cycles));
}

/* After Calipers, Figure 4. `resolved` already includes the branch's own latency.
 *   mispredicted: complete(branch) -- penalty -----> fetch(next)
 *   BTB miss:     fetch(branch)    -- BTB penalty -> fetch(next) */
OUT_OF_LINE void resolve_branch(pipeline *self, const lp_node *branch, const lp_fork *fork,
                                vec resolved)
{
    lp_group *group = self->group;
    lp_verdicts verdicts = lp_group_verdicts(group, branch, fork);
    if (group->with_throttle) close_gates(self, branch, lp_group_all(group), verdicts, resolved);
    if (verdicts.on_wrong_path) {
        vec squashed = run_wrong_path(self, fork, verdicts.on_wrong_path, resolved);
        select_weights(self, branch);
        lp_group_squash(group, branch, verdicts.on_wrong_path & group->with_return_stack);
        recover(self, verdicts.on_wrong_path, resolved, squashed);
    }
    arm_gates(self, verdicts.mispredicted, resolved);
    if (verdicts.mispredicted)
        redirect(self, mask_of(verdicts.mispredicted), resolved,
                 as_time(self->weights.branch_penalty), LP_FETCH_MISPREDICT);
    if (verdicts.btb_missed)
        redirect(self, mask_of(verdicts.btb_missed), self->path.fetch.time,
                 as_time(self->weights.btb_penalty), LP_FETCH_BTB);
}

INLINE bool branch_matters(const lp_group *group, const lp_node *branch)
{
    uint8_t costs = LP_COST_MISPREDICTED | LP_COST_BTB_MISS |
                    (group->with_confidence_gate ? LP_COST_LOW_CONFIDENCE : 0);
    if (group->branch_costs[lp_node_last_flow(branch)] & costs || group->with_occupancy_gate)
        return true;
    if (!group->with_return_stack) return false;
    lp_branch_kind kind = lp_code_at(group->code, branch->instruction)->branch;
    return lp_branch_is_call(kind) || kind == LP_BRANCH_RETURN;
}
#endif
