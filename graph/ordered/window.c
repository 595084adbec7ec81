/* Slots enter the window at dispatch, and leave it at commit or in a squash. */
#include "graph/ordered/lane.h"

#include "graph/kernel/front_end.h"
#include "graph/kernel/memory.h"

static uint64_t *gate_at(const ordered_lane *lane, uint32_t slots_back)
{
    uint32_t slot =
        lane->rules->path.entries[LP_RESOURCE_ROB] + lane->held[LP_RESOURCE_ROB] - slots_back;
    return &lane->gates[slot & lane->last_index];
}

bool lp_ordered_is_gated(const ordered_lane *lane, const lp_flow *flow)
{
    lp_throttle_gate gate = lane->supply.machine->wp_throttle_gate;
    if (!flow->site->weights->has[LP_EDGE_THROTTLE]) return false;
    if (gate != LP_GATE_OCCUPANCY)
        return gate == LP_GATE_ORACLE ? flow->mispredicted : flow->low_confidence;
    return flow->site->instruction->branch == LP_BRANCH_CONDITIONAL &&
           lane->now < lane->gate_armed_until &&
           lane->waiting[LP_WHOLE_QUEUE] >= lane->model.crowded_scheduler;
}

/* The edges into a slot's dispatch whose sources the kernel finds by looking ahead in time. */
static vec held_back_until(ordered_lane *lane, uint64_t slot)
{
    pipeline *rules = lane->rules;
    const lane_weights *weights = &rules->weights;
    const lp_node *node = visit_of(lane, slot).node;
    vec entries = entries_of_slot(rules, node);
    for (lp_scheduler_id id = 0; id < LP_SCHEDULER_COUNT; id++)
        if (lane->waiting[id] + (entries >> 8 * id & UINT8_MAX) >
            lp_scheduler_size(in_flight(lane, last_of_slot(lane, slot))->flow->site->weights, id))
            return NOT_YET;
    vec vertex = edge(0, rules->path.last_issue, LP_ROW_SCHEDULER);
    if (lane->squashed_entries &&
        lane->held[LP_RESOURCE_ROB] + lane->squashed_entries >= weights->size[LP_RESOURCE_ROB]) {
        lane->awaited_squashed = true;
        return NOT_YET;
    }
    if (lane->awaited_squashed) vertex = edge(vertex, now(rules, LP_STAGE_COMMIT), LP_ROW_ROB);
    rules->path.after_system = slot > lane->wired.first_number &&
                               node[-1 - !(node[-1].flags & LP_OPENS_SLOT)].flags & LP_SERIALIZES;
    if ((rules->path.after_system || node->flags & LP_SERIALIZES) &&
        weights->has[LP_EDGE_SERIALIZE] && lane->committed < slot)
        return NOT_YET;
    uint32_t distance = weights->size[LP_RESOURCE_GATES];
    uint64_t gate = distance <= lane->held[LP_RESOURCE_ROB] ? *gate_at(lane, distance) : 0;
    if (!gate) return vertex;
    return has_issued(lane, gate)
               ? edge(vertex, time_of(*vertex_of(lane, gate, LP_STAGE_COMPLETE)), LP_ROW_GATE)
               : NOT_YET;
}

bool lp_ordered_dispatch(ordered_lane *lane)
{
    if (lane->dispatched == lane->fetched) return false;
    pipeline *rules = lane->rules;
    uint64_t slot = lane->dispatched, last = last_of_slot(lane, slot);
    const lp_flow *flow = in_flight(lane, last)->flow;
    visit at = visit_of(lane, slot);
    take_in_hand(lane, flow);
    vec fetched = time_of(*vertex_of(lane, slot, LP_STAGE_FETCH)),
        wait = recovery_wait(rules, fetched);
    vec vertex =
        join_DISPATCH(rules, at, held_back_until(lane, slot), (own_times){.own = fetched + wait});
    if (!is_due(lane, vertex)) return false;
    lane->awaited_squashed = false;
    if (wait && won(vertex, LP_ROW_DECODE)) log_wait(rules, at, LP_ROW_RECOVERY, wait);
    record_vertex(rules, at, LP_STAGE_DISPATCH, vertex);
    pass_stage(rules, at.node, LP_STAGE_DISPATCH, time_of(vertex), NULL);
    *gate_at(lane, 0) =
        last + 1 == flow->end && !lane->model.gates_fetch && lp_ordered_is_gated(lane, flow) ? last
                                                                                             : 0;
    count_entries(lane, slot, lp_freed_at(LP_STAGE_DISPATCH), -1U);
    count_entries(lane, slot, lp_taken_at(LP_STAGE_DISPATCH), 1);
    for (; lane->dispatched <= last; lane->dispatched++) {
        node_in_flight *node = in_flight(lane, lane->dispatched);
        bool issues = flags_of(lane, lane->dispatched) & LP_ISSUES;
        node->state = issues ? NODE_WAITING : NODE_ISSUED;
        node->waiters = node->awaited = node->refused = node->squashed_behind = 0;
        node->minds_store = node->minds_all_stores = false;
        count_waiting(lane, visit_of(lane, lane->dispatched).node->op, 1);
        for (lp_stage stage = LP_STAGE_READY; stage <= LP_STAGE_COMPLETE; stage++)
            *vertex_of(lane, lane->dispatched, stage) = time_of(vertex) + LP_CYCLE;
        if (issues) lp_ordered_await(lane, lane->dispatched);
    }
    look_again_at(lane, lane->now + 1);
    return true;
}

static void commit_store(ordered_lane *lane, uint64_t number, uint32_t slot_end)
{
    const node_in_flight *store = in_flight(lane, number);
    take_in_hand(lane, store->flow);
    lp_ordered_look_up(lane, store->flow, LP_ACCESS_STORE, store->operand);
    lane->group->stores.count = 0; /* No younger load can ask for its line before it has. */
    drain_store(lane->rules, (visit){.node = visit_of(lane, number).node, .position = slot_end});
    lane->held[LP_RESOURCE_SQ]--;
}

bool lp_ordered_commit(ordered_lane *lane)
{
    if (lane->committed == lane->dispatched) return false;
    pipeline *rules = lane->rules;
    uint64_t slot = lane->committed, last = last_of_slot(lane, slot);
    if (!has_issued(lane, slot) || !has_issued(lane, last)) return false;
    take_in_hand(lane, in_flight(lane, last)->flow);
    own_times completed = {time_of(*vertex_of(lane, last, LP_STAGE_COMPLETE)),
                           last == slot ? 0 : time_of(*vertex_of(lane, slot, LP_STAGE_COMPLETE))};
    vec vertex = join_COMMIT(rules, visit_of(lane, slot), 0, completed);
    if (!is_due(lane, vertex)) return false;
    *vertex_of(lane, last, LP_STAGE_COMMIT) = vertex;
    pass_stage(rules, visit_of(lane, slot).node, LP_STAGE_COMMIT, time_of(vertex), NULL);
    count_entries(lane, slot, lp_freed_at(LP_STAGE_COMMIT), -1U);
    for (; lane->committed <= last; lane->committed++) {
        uint32_t flags = flags_of(lane, lane->committed);
        if (flags & LP_CLOSES_STORE)
            commit_store(lane, lane->committed, visit_of(lane, last).position);
        lane->squashed_entries -= in_flight(lane, lane->committed)->squashed_behind;
        lane->loads += !!(flags & LP_LOADS);
    }
    const lp_flow *flow = in_flight(lane, last)->flow;
    if (lane->committed == flow->end)
        lane->instructions +=
            flow->instructions +
            (flags_of(lane, last) & LP_FUSED
                 ? lane->flows[(uint64_t)(flow - lane->flows - 1) & lane->last_index].instructions
                 : 0);
    return true;
}

/* Takes the nodes from the redirect's target on out of the pipeline. Returns how many slots of them
 * had been dispatched. */
static uint32_t flush(ordered_lane *lane, pending_redirect redirect)
{
    uint32_t slots = 0;
    /* No edge may lead from a slot that is gone. Their cycles are over, so their counts are idle.
     */
    for (lp_resource_id id = 0; id < LP_COUNT_OF(lane->rules->path.paces); id++)
        if (lp_resources[id].taken_at != LP_STAGE_COMMIT &&
            (lp_resources[id].taken_at == LP_STAGE_FETCH ? lane->fetched : lane->dispatched) >
                redirect.target)
            lane->rules->path.paces[id].count = 0;
    if (lane->fetched > redirect.target)
        lane->rules->path.blocks = (pace){now(lane->rules, LP_STAGE_FETCH), 0};
    for (; lane->fetched > redirect.target; lane->fetched--) {
        uint64_t number = lane->fetched - 1;
        bool dispatched = number < lane->dispatched;
        lane->group->waits.first.items[visit_of(lane, number).position] = 0;
        if (dispatched) {
            lp_ordered_withdraw(lane, number);
            lane->squashed_entries -= in_flight(lane, number)->squashed_behind;
            slots += in_flight(lane, number)->squashed_behind;
        }
        if (!(flags_of(lane, number) & LP_OPENS_SLOT)) continue;
        count_entries(lane, number, lp_taken_at(dispatched ? LP_STAGE_DISPATCH : LP_STAGE_FETCH),
                      -1U);
        slots += dispatched;
    }
    lane->dispatched = LP_MIN(lane->dispatched, redirect.target);
    lane->oldest_unissued = LP_MIN(lane->oldest_unissued, redirect.target);
    lane->predicted = redirect.target;
    lane->next_gate = LP_MIN(lane->next_gate, redirect.target);
    lane->gate_opened = 0;
    lane->decoding = false;
    lane->predictor.block_open = lane->predictor.after_taken = false;
    lane->predictor.resumes = lane->now + redirect.weight;
    lane->redirect = redirect;
    return slots;
}

static void resolve_branch(ordered_lane *lane, lp_flow *branch)
{
    const lp_weights *weights = branch->site->weights;
    uint32_t slots = flush(lane, (pending_redirect){branch->end, lane->now, weights->branch_penalty,
                                                    LP_ROW_MISPREDICT});
    lane->rules->recovered = larger(lane->rules->recovered,
                                    time_at(lane, lane->now + lp_recovery_cycles(weights, slots)));
    if (lane->model.holds_squashed) {
        in_flight(lane, branch->end - 1)->squashed_behind += slots;
        lane->squashed_entries += slots;
    }
    lane->gate_armed_until = lane->now + lane->supply.machine->wp_throttle_recent + 1;
    if (branch->resolved) return;
    lane->result.wrong_path_slots += slots;
    lane->supplied = branch->end;
    lane->supplied_flows = (uint64_t)(branch - lane->flows) + 1;
    lane->renamed = lane->checkpoints.items[branch->depth];
    lp_store_index_undo(lane->stores, lane->renamed.stores);
    lp_supply_resolve(&lane->supply, branch);
}

void lp_ordered_squash(ordered_lane *lane, uint64_t cause)
{
    node_in_flight *node = in_flight(lane, cause);
    const lp_weights *weights = node->flow->site->weights;
    if (node->state == NODE_OVERTAKES) {
        lp_learn_to_wait(&lane->supply, node->flow, in_flight(lane, node->overtaken)->flow);
        uint64_t slot = cause - !(flags_of(lane, cause) & LP_OPENS_SLOT);
        flush(lane, (pending_redirect){slot, lane->now, weights->replay_penalty, LP_ROW_REPLAY});
        return;
    }
    node->state = NODE_ISSUED;
    if (flags_of(lane, cause) & LP_RESOLVES && node->flow->mispredicted)
        resolve_branch(lane, node->flow);
    else
        flush(lane, (pending_redirect){node->flow->end, lane->now, weights->value_penalty,
                                       LP_ROW_VALUE_SQUASH});
}
