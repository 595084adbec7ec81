/* graph/kernel/wrong_path.h: a recorded wrong path, which each lane follows until it resolves the
 * branch. It obeys the same rules as the correct path, under a mask that only ever loses lanes. */
#ifndef LP_GRAPH_KERNEL_WRONG_PATH_H
#define LP_GRAPH_KERNEL_WRONG_PATH_H
#include "graph/kernel/dispatch.h"
#include "graph/kernel/execute.h"
#include "graph/kernel/fetch.h"
#include "graph/kernel/selection.h"
#include "graph/kernel/throttle.h"

/* Older work has priority at the ports and younger work starts after the squash, so a wrong path
 * costs cycles only through its misses, its divides and the time to undo it. This gives each lane
 * the access from which the rest of the path can do none of those. */
static vec harmless_from(const pipeline *self, const lp_fork *fork, uint32_t lanes)
{
    const lp_group *group = self->group;
    if (fork->divides) return splat(INT32_MAX);
    vec bound = only(mask_of(group->with_slow_recovery), splat(INT32_MAX));
    lanes &= ~group->with_slow_recovery;
    for (uint32_t access = fork->end_access; lanes && access-- > fork->first_access;) {
        if (!(group->access_costs[access] & LP_COST_LEVEL)) continue;
        uint32_t missing = 0;
        LP_FOR_LANES (lane, lanes) {
            missing |= (uint32_t) !!(group->lanes[lane].costs.accesses[access] & LP_COST_LEVEL)
                       << lane;
        }
        bound = pick(mask_of(missing), splat(access + 1), bound);
        lanes &= ~missing;
    }
    return bound;
}

static bool may_miss_fetch(const lp_group *group, const lp_fork *fork)
{
    uint8_t costs = 0;
    for (uint32_t flow = fork->first_flow; flow < fork->end_flow; flow++)
        costs |= group->fetch_costs[flow];
    return costs & LP_COST_LEVEL;
}

/* The slots that still dispatch, at full width, once a lane's timing no longer matters. */
INLINE vec slots_before_squash(const pipeline *self, const wrong_path *wrong, uint32_t slots_left,
                               vec dispatched)
{
    vec cycles = smaller(as_cycles(excess(wrong->resolved, self->path.dispatch.time + LP_CYCLE)),
                         splat(slots_left));
    vec width = smaller(smaller(self->weights.dispatch_width, self->weights.fetch_width),
                        splat(slots_left));
    vec room = excess(self->weights.window[LP_WINDOW_ROB], dispatched + 1);
    mask gated = ~greater(wrong->resolved, self->path.gate_opens);
    room = pick(gated, excess(self->weights.window[LP_WINDOW_THROTTLE], dispatched + 1), room);
    return smaller(smaller(cycles * width, splat(slots_left)), room);
}

/* Returns how many of its micro-ops enter the issue queue and never leave it. */
INLINE vec run_wrong_slot(pipeline *self, const lp_node *slot, vec arrival, wrong_path *wrong)
{
    fetch_slot(self, slot, arrival, 0, wrong);
    dispatch_slot(self, slot, 0, wrong);
    wrong->live &= greater(wrong->resolved, self->path.dispatch.time);
    vec stranded = splat(0);
    if (!any(wrong->live)) return stranded;
    enter_issue_queue(self, only(wrong->live, splat(slot->slot_issues)));
    for (const lp_node *node = slot;; node++) {
        vec issue = execute_node(self, node, self->path.dispatch.time, 0, wrong);
        if (node->flags & LP_NODE_ISSUES)
            stranded += only(wrong->live & ~greater(wrong->resolved, issue), splat(1));
        self->path.entries[LP_WINDOW_SQ] += !!(node->flags & LP_NODE_ENDS_STORE);
        if (node->flags & LP_NODE_CLOSES_SLOT) break;
    }
    uint32_t *entries = self->path.entries;
    entries[LP_WINDOW_ROB]++;
    if (RARELY(self->group->with_throttle)) pass_gates_wrongly(self, wrong);
    entries[LP_WINDOW_LQ] += !!(slot->flags & LP_SLOT_LOAD);
    entries[LP_WINDOW_INT_REGS] += !!(slot->flags & LP_SLOT_INT);
    entries[LP_WINDOW_FP_REGS] += !!(slot->flags & LP_SLOT_FP);
    return stranded;
}

/* When the slot in hand is fetched. That is worked out only for live lanes, and bounded for others.
 */
INLINE vec fetch_time(const pipeline *self, const wrong_path *wrong)
{
    return pick(wrong->live, self->path.fetch.time,
                larger(self->path.predict.time, wrong->arrived));
}

static void stop_predictor(pipeline *self, mask lanes, vec until, wrong_path *wrong)
{
    pace *predict = &self->path.predict;
    lanes &= wrong->fetching;
    *predict =
        (pace){pick(lanes, until, predict->time), pick(lanes, splat(UINT32_MAX), predict->count)};
    wrong->fetching &= greater(wrong->resolved, predict->time);
}

/* A misprediction within the wrong path, which was recorded as it goes on after that resolves. */
static void await_correction(pipeline *self, wrong_path *wrong)
{
    const lane_weights *weights = &self->weights;
    vec soonest = fetch_time(self, wrong) +
                  as_time(weights->decode_depth + 1 + weights->latency[LP_OP_BRANCH]);
    vec completed =
        pick(wrong->live, value_time(self, 1), pick(wrong->untimed, soonest, wrong->resolved));
    arm_gates(self, bits_of(wrong->live & greater(wrong->resolved, completed)), completed);
    stop_predictor(self, wrong->fetching, completed + as_time(weights->branch_penalty), wrong);
}

static uint32_t lanes_with_cost(const lp_group *group, uint32_t lanes, uint32_t flow, uint8_t cost)
{
    uint32_t found = 0;
    LP_FOR_LANES (lane, lanes) {
        found |= (uint32_t) !!(group->lanes[lane].costs.branches[flow] & cost) << lane;
    }
    return found;
}

static void await_decode(pipeline *self, uint32_t flow, wrong_path *wrong)
{
    uint32_t missed =
        lanes_with_cost(self->group, real_lanes(self, wrong->fetching), flow, LP_COST_BTB_MISS);
    stop_predictor(self, mask_of(missed),
                   fetch_time(self, wrong) + as_time(self->weights.btb_penalty), wrong);
}

static void gate_wrong_branch(pipeline *self, const lp_node *branch, const wrong_path *wrong)
{
    const lp_group *group = self->group;
    uint32_t lanes = bits_of(wrong->live) & group->with_throttle;
    if (!lanes) return;
    lp_verdicts verdicts = {.low_confidence = lanes_with_cost(
                                group, lanes, lp_node_last_flow(branch), LP_COST_LOW_CONFIDENCE)};
    close_gates(self, branch, lanes, verdicts, value_time(self, 1));
}

INLINE void leave_wrong_branch(pipeline *self, const lp_node *branch, wrong_path *wrong)
{
    lp_group *group = self->group;
    uint32_t flow = lp_node_last_flow(branch);
    uint32_t with_stack = bits_of(wrong->fetching) & group->with_return_stack;
    if (RARELY(group->with_throttle)) gate_wrong_branch(self, branch, wrong);
    if (RARELY(with_stack)) lp_group_speculate(group, branch, with_stack);
    if (RARELY(group->branch_costs[flow] & LP_COST_BTB_MISS)) await_decode(self, flow, wrong);
    if (RARELY(group->tile->flows.flags[flow] & LP_FLOW_MISPREDICTED))
        await_correction(self, wrong);
}

/* Returns the slots that each lane has to squash. */
OUT_OF_LINE vec run_wrong_path(pipeline *self, const lp_fork *fork, uint32_t lanes, vec resolved)
{
    lp_group *group = self->group;
    const path_state at_branch = self->path;
    wrong_path wrong = {.at_branch = &at_branch,
                        .resolved = resolved,
                        .arrived = at_branch.fetch.time,
                        .fetching = mask_of(lanes),
                        .live = mask_of(lanes)};
    vec harmless = harmless_from(self, fork, lanes), dispatched = splat(0), stranded = splat(0);
    bool predictor_matters = lanes & group->with_return_stack || may_miss_fetch(group, fork);

    const lp_node *slot = group->wired->wrong_nodes.items + fork->first_node;
    for (uint32_t left = fork->slot_count; left; left--) {
        const lp_node *last = slot + !(slot->flags & LP_NODE_CLOSES_SLOT);
        mask finished = wrong.live & ~greater(harmless, splat(slot->access));
        if (any(finished)) {
            dispatched += only(finished, slots_before_squash(self, &wrong, left, dispatched));
            wrong.live &= ~finished;
            wrong.untimed |= finished;
        }
        if (!any(wrong.live) && !(predictor_matters && any(wrong.fetching))) break;
        select_weights(self, last);
        vec arrival = predict_slot(self, slot, &wrong);
        wrong.arrived = larger(wrong.arrived, arrival);
        if (any(wrong.live)) {
            stranded += run_wrong_slot(self, slot, arrival, &wrong);
            dispatched += only(wrong.live, splat(1));
        }
        if (last->flags & LP_NODE_BRANCH) leave_wrong_branch(self, last, &wrong);
        slot = last + 1;
    }
    enter_issue_queue(self, -stranded);
    if (group->with_throttle) restore_gates(self, &wrong);
    self->path = at_branch;
    return dispatched;
}
#endif
