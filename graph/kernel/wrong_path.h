/* graph/kernel/wrong_path.h: a recorded wrong path, which each lane follows until it resolves the
 * branch. It obeys the same rules as the correct path, under a mask that only ever loses lanes. */
#ifndef LP_GRAPH_KERNEL_WRONG_PATH_H
#define LP_GRAPH_KERNEL_WRONG_PATH_H
#include "graph/kernel/execute.h"
#include "graph/kernel/front_end.h"
#include "graph/kernel/selection.h"
#include "graph/kernel/throttle.h"

/* The lanes in which undoing the path may take longer than the front end does to refill. */
INLINE uint32_t may_recover_late(pipeline *self, const lp_fork *fork, vec resolved)
{
    vec slots = splat(fork->slot_count);
    vec cycles = smaller(as_cycles(excess(resolved, now(self, LP_STAGE_DISPATCH))), slots);
    vec width = larger(self->variants[false].size[LP_RESOURCE_DISPATCH_WIDTH],
                       self->variants[true].size[LP_RESOURCE_DISPATCH_WIDTH]);
    return bits_of(~greater(self->slow_squash, smaller(slots, cycles * smaller(width, slots))));
}

/* Older work has priority at the ports and younger work starts after the squash, so a wrong path
 * costs cycles only through its misses, its divides and the time to undo it. This gives each lane
 * the access from which the rest of the path can do none of those. */
static vec harmless_from(pipeline *self, const lp_fork *fork, uint32_t lanes, vec resolved)
{
    const lp_group *group = self->group;
    if (fork->divides) return splat(INT32_MAX);
    uint32_t late = may_recover_late(self, fork, resolved);
    vec bound = only(mask_of(late), splat(INT32_MAX));
    lanes &= ~late;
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

#define LEAST_WIDTH(unused, name, key, takers, taken_at, ...) \
    if (takers == LP_BY_EVERY_SLOT && LP_STAGE_##taken_at != LP_STAGE_COMMIT) \
        width = smaller(width, self->weights.size[LP_RESOURCE_##name]);
#define LEAST_ROOM(unused, name, key, takers, ...) \
    if (takers == LP_BY_EVERY_SLOT) room = smaller(room, self->weights.size[LP_RESOURCE_##name]);

/* The slots that still dispatch, at full width, once a lane's timing no longer matters. This is
 * only counted, and no time depends on it. */
INLINE vec slots_before_squash(pipeline *self, const wrong_path *wrong, uint32_t slots_left,
                               vec dispatched)
{
    vec width = splat(slots_left), room = splat(LP_MAX_WINDOW);
    vec cycles =
        smaller(as_cycles(excess(wrong->resolved, now(self, LP_STAGE_DISPATCH) + LP_CYCLE)), width);
    LP_WIDTHS(LEAST_WIDTH, )
    LP_DISPATCH_WINDOWS(LEAST_ROOM, )
    room = pick(greater(wrong->resolved, self->path.gate_opens), room,
                self->weights.size[LP_RESOURCE_GATES]);
    return smaller(smaller(cycles * width, splat(slots_left)), excess(room, dispatched + 1));
}

/* Takes from `stranded` its micro-ops that enter the issue queue and never leave it. */
INLINE void run_wrong_slot(pipeline *self, const lp_node *slot, vec arrival, wrong_path *wrong,
                           scheduler_sums *stranded)
{
    visit at = {.node = slot, .wrong = wrong};
    fetch_slot(self, at, arrival);
    dispatch_slot(self, at);
    wrong->live &= greater(wrong->resolved, now(self, LP_STAGE_DISPATCH));
    if (!any(wrong->live)) return;
    enter_issue_queue(self, only(wrong->live, entries_of_slot(self, slot)));
    for (;; at.node++) {
        vec issue = execute_node(self, at, now(self, LP_STAGE_DISPATCH));
        *stranded = less_entries(*stranded, only(wrong->live & ~greater(wrong->resolved, issue),
                                                 entries_of(self, at.node->op)));
        self->path.entries[LP_RESOURCE_SQ] += !!(at.node->flags & LP_CLOSES_STORE);
        if (at.node->flags & LP_CLOSES_SLOT) break;
    }
    /* It never commits: this only counts the entries that it holds. */
    pass_stage(self, slot, LP_STAGE_COMMIT, splat(0), wrong);
    if (RARELY(self->group->with_throttle)) pass_gates_wrongly(self, wrong);
}

/* When the slot in hand is fetched. That is worked out only for live lanes, and bounded for others.
 */
INLINE vec fetch_time(pipeline *self, const wrong_path *wrong)
{
    return pick(wrong->live, now(self, LP_STAGE_FETCH),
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
        pick(wrong->live, wrong->completed, pick(wrong->untimed, soonest, wrong->resolved));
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
    close_gates(self, branch, lanes, verdicts, wrong->completed);
}

INLINE void leave_wrong_branch(pipeline *self, const lp_node *branch, wrong_path *wrong)
{
    lp_group *group = self->group;
    uint32_t flow = lp_node_last_flow(branch);
    uint32_t with_stack = bits_of(wrong->fetching) & group->with_return_stack;
    if (RARELY(group->with_throttle)) gate_wrong_branch(self, branch, wrong);
    if (RARELY(with_stack)) lp_group_speculate(group, branch, with_stack);
    leave_bubbles(self, flow);
    if (RARELY(group->branch_costs[flow] & LP_COST_BTB_MISS)) await_decode(self, flow, wrong);
    if (RARELY(group->tile->flows.flags[flow] & LP_FLOW_MISPREDICTED))
        await_correction(self, wrong);
}

/* Returns the slots that each lane has to squash. */
OUT_OF_LINE vec run_wrong_path(pipeline *self, const lp_fork *fork, uint32_t lanes, vec resolved)
{
    lp_group *group = self->group;
    path_state at_branch = self->path;
    if (RARELY(self->edges))
        memcpy(self->edges->saved_registers, self->edges->registers, sizeof self->edges->registers);
    wrong_path wrong = {.at_branch = &at_branch,
                        .resolved = resolved,
                        .arrived = now(self, LP_STAGE_FETCH),
                        .fetching = mask_of(lanes),
                        .live = mask_of(lanes)};
    vec harmless = harmless_from(self, fork, lanes, resolved), dispatched = splat(0);
    scheduler_sums stranded = {0};
    mask outrun = mask_of(0); /* The lanes that get to its end. */
    bool predictor_matters = lanes & (group->with_return_stack | group->with_fetch_buffer) ||
                             may_miss_fetch(group, fork);

    const lp_node *slot = group->wired->wrong_nodes.items + fork->first_node;
    for (uint32_t left = fork->slot_count; left; left--) {
        const lp_node *last = lp_last_node(slot);
        mask finished = wrong.live & ~greater(harmless, splat(slot->access));
        if (any(finished)) {
            vec rest = slots_before_squash(self, &wrong, left, dispatched);
            outrun |= finished & equal(rest, splat(left));
            dispatched += only(finished, rest);
            wrong.live &= ~finished;
            wrong.untimed |= finished;
        }
        if (!any(wrong.live) && !(predictor_matters && any(wrong.fetching))) break;
        select_weights(self, last);
        vec arrival = predict_slot(self, slot, &wrong);
        wrong.arrived = larger(wrong.arrived, arrival);
        if (any(wrong.live)) {
            run_wrong_slot(self, slot, arrival, &wrong, &stranded);
            dispatched += only(wrong.live, splat(1));
        }
        if (last->flags & LP_RESOLVES) leave_wrong_branch(self, last, &wrong);
        slot = last + 1;
    }
    outrun |= wrong.live;
    if (any(outrun) &&
        fork->end_flow - fork->first_flow >= group->least_depth) /* It was cut short. */
        cast_doubt(self, LP_DOUBT_WRONG_PATH, outrun, now(self, LP_STAGE_DISPATCH), resolved);
    add_waiting(self, stranded);
    if (group->with_throttle) restore_gates(self, &wrong);
    while (self->saved_count) {
        lp_reg reg = self->saved_regs[--self->saved_count];
        self->ready[reg] = self->saved_ready[self->saved_count];
        self->is_saved[reg] = false;
    }
    if (RARELY(self->edges))
        memcpy(self->edges->registers, self->edges->saved_registers, sizeof self->edges->registers);
    at_branch.buffered_line = self->path.buffered_line;
    self->path = at_branch;
    return dispatched;
}
#endif
