/* From the supply through the predictor to fetch. */
#include "graph/ordered/lane.h"

#include "graph/kernel/front_end.h"

static bool admits_prefetch(void *context, lp_cache_id cache)
{
    ordered_lane *lane = context;
    const lp_occupancy *queue = &lane->group->lanes->memory.prefetches[cache];
    return !queue->capacity || !lane->rules->weights.has[LP_EDGE_MSHR] ||
           lp_occupancy_held(queue, lane->now) + lane->prefetches[cache]++ < queue->capacity;
}

static uint64_t line_arrival(void *context, lp_cache_id cache, uint64_t line)
{
    (void)cache;
    ordered_lane *lane = context;
    const lp_fill *fill = lp_fill_for(&lane->group->lanes->memory.fills, line, lane->now);
    return fill->tag == lp_fill_tag(line) ? fill->arrival : 0;
}

lp_level lp_ordered_look_up(ordered_lane *lane, const lp_flow *flow, lp_access_kind kind,
                            lp_operand operand)
{
    lp_access access = {kind, flow->depth > 0, flow->site->instruction->pc, operand.address,
                        flow->number};
    memset(lane->prefetches, 0, sizeof lane->prefetches);
    lp_access_outcome outcome = lp_hierarchy_timed_access(
        lane->supply.tags, &access, (lp_timing){admits_prefetch, line_arrival, lane, lane->now});
    tile_of_one *hand = &lane->hand;
    bool may_be_on_its_way =
        operand.address &&
        lane->model.caches[lp_cache_at(LP_LEVEL_L1, kind == LP_ACCESS_FETCH)].has_tags;
    hand->instruction = flow->site->id;
    hand->address = operand.address;
    hand->access_cycles = operand.recorded_cycles;
    hand->cost =
        (uint8_t)((outcome.level ? outcome.level : may_be_on_its_way * LP_COST_RECENT) |
                  outcome.tlb_miss * LP_COST_TLB_MISS | outcome.page_walk * LP_COST_PAGE_WALK |
                  (outcome.traffic_count ? LP_COST_TRAFFIC : 0));
    lp_lane *costed = lane->group->lanes;
    costed->costs.fetch_traffic = costed->costs.data_traffic = outcome.traffic;
    costed->costs.fetch_traffic_count = costed->costs.data_traffic_count = outcome.traffic_count;
    costed->fetch_traffic_done = costed->data_traffic_done = 0;
    return outcome.level;
}

static void add_node(ordered_lane *lane, const lp_op *op, lp_flow *flow)
{
    uint64_t number = lane->supplied++;
    lp_node *node = &lane->wired.nodes.items[number - lane->wired.first_number];
    node_in_flight *added = in_flight(lane, number);
    if (lane->group->with_stacks)
        lane->wired.stacks.items[node - lane->wired.nodes.items] = flow->stack;
    *node = (lp_node){
        .op = op, .flags = op->flags | flow->is_source * LP_IS_SOURCE, .takes = op->takes};
    *added =
        (node_in_flight){.flow = flow,
                         .slot = in_flight(lane, number - 1)->slot + lp_op_is(op, LP_OPENS_SLOT),
                         .stores = lane->renamed.stores,
                         .ports = lp_supply_ports(&lane->supply, flow, op)};
    lp_node_mark(node, lp_supply_marks(&lane->supply, flow, op));
    if (op->flags & LP_OPENS_STORE)
        lane->store_addresses[added->stores & lane->last_index] = number;
    lp_node_rename(node, number, lane->renamed.writers);
    if (!(op->flags & (LP_LOADS | LP_CLOSES_STORE))) return;
    added->operand = lane->supply.operands[op->access];
    lp_store_index_link(lane->stores, node, number, added->operand.address);
    lane->renamed.stores += lp_op_is(op, LP_CLOSES_STORE);
}

/* Adds the nodes of a flow, or of a fused pair. */
static bool supply_nodes(ordered_lane *lane)
{
    lp_flow *first = &lane->flows[lane->supplied_flows & lane->last_index];
    lp_flow *second = &lane->flows[(lane->supplied_flows + 1) & lane->last_index];
    lp_plan plan = lp_supply_next(&lane->supply, first, second);
    if (!plan.op_count) return false;
    lane->supplied_flows += plan.flow_count;
    lp_flow *last = first->fused ? second : first;
    for (const lp_op *op = plan.ops; op < plan.ops + plan.op_count; op++)
        add_node(lane, op, lp_op_is(op, LP_FUSED) ? second : first);
    first->end = last->end = lane->supplied;
    lp_node *node = &lane->wired.nodes.items[lane->supplied - 1 - lane->wired.first_number];
    node[-!(node->flags & LP_OPENS_SLOT)].takes |= (uint32_t)last->taken
                                                   << LP_RESOURCE_TAKEN_BRANCHES;
    if (last->mispredicted) {
        LP_RESERVE(lane->checkpoints, (size_t)last->depth + 1);
        lane->checkpoints.items[last->depth] = lane->renamed;
    }
    return true;
}

/* `most_taken` is the predictor's limit in a cycle. */
static bool may_open_block(ordered_lane *lane, uint32_t most_taken)
{
    const predictor_state *predictor = &lane->predictor;
    if (lane->fetched < lane->predicted &&
        predictor->blocks - in_flight(lane, lane->fetched)->block + 1 >=
            lane->rules->rings[LP_RESOURCE_FTQ].largest)
        return false;
    return !predictor->after_taken || predictor->taken < most_taken ||
           has_come(lane, predictor->taken_cycle + 1);
}

/* Puts the flow in the open fetch block or in a new one. False if that has to wait. */
static bool enter_block(ordered_lane *lane, const lp_flow *flow, bool may_wait)
{
    predictor_state *predictor = &lane->predictor;
    uint64_t pc = flow->site->instruction->pc;
    if (predictor->block_open && pc / LP_LINE_BYTES == predictor->line) return true;
    predictor->block_open = false;
    if (may_wait && !may_open_block(lane, flow->site->weights->size[LP_RESOURCE_TAKEN_BRANCHES]))
        return false;
    take_in_hand(lane, flow);
    lp_ordered_look_up(lane, flow, LP_ACCESS_FETCH, (lp_operand){.address = pc});
    vec arrival = time_at(lane, lane->now);
    if (lane->hand.cost) arrival = fetch_line(lane->rules, 0, arrival, mask_of(1), false);
    if (pc / LP_LINE_BYTES != predictor->line)
        arrival += as_time(lane->rules->weights.line_latency);
    *predictor =
        (predictor_state){.blocks = predictor->blocks + 1,
                          .line = pc / LP_LINE_BYTES,
                          .arrival = cycle_of(lane, arrival),
                          .taken_cycle = lane->now,
                          .taken = (predictor->taken_cycle == lane->now ? predictor->taken : 0) +
                                   predictor->after_taken,
                          .block_open = true};
    return true;
}

/* False while a gated branch that is wp_throttle.limit slots back has yet to complete. */
static bool passes_gates(ordered_lane *lane)
{
    uint64_t latest = in_flight(lane, lane->predicted - 1)->slot;
    for (lane->next_gate = LP_MAX(lane->next_gate, lane->committed);
         lane->next_gate < lane->predicted; lane->next_gate++) {
        uint64_t number = lane->next_gate;
        if (in_flight(lane, number)->slot + lane->model.weights->size[LP_RESOURCE_GATES] >
            latest + 1)
            break;
        if (!in_flight(lane, number)->gates_fetch) continue;
        if (number >= lane->dispatched || !has_issued(lane, number)) return false;
        uint64_t opens = cycle_of(lane, *vertex_of(lane, number, LP_STAGE_COMPLETE));
        if (!has_come(lane, opens)) return false;
        lane->gate_opened = LP_MAX(lane->gate_opened, opens);
    }
    return true;
}

/* Passes one flow or fused pair, or what a squash left of one. */
static bool predict(ordered_lane *lane)
{
    predictor_state *predictor = &lane->predictor;
    if (!has_come(lane, predictor->resumes)) return false;
    if (!predictor->block_open &&
        !may_open_block(lane, lp_model_capacity(&lane->model, LP_RESOURCE_TAKEN_BRANCHES)))
        return false;
    if (lane->model.gates_fetch && !passes_gates(lane)) return false;
    if (lane->predicted == lane->supplied &&
        (lane->supplied - lane->fetched >= lane->lookahead || !supply_nodes(lane)))
        return false;
    const lp_flow *first = in_flight(lane, lane->predicted)->flow,
                  *last = in_flight(lane, first->end - 1)->flow;
    if (flags_of(lane, first->end - 1) & LP_FUSED)
        first = &lane->flows[(uint64_t)(last - lane->flows - 1) & lane->last_index];
    uint64_t blocks = predictor->blocks;
    uint32_t opening = LP_OPENS_LINE | (predictor->after_taken ? LP_AFTER_TAKEN : 0);
    if (!enter_block(lane, first, true)) return false;
    uint64_t arrival = predictor->arrival;
    enter_block(lane, last, false);
    for (uint32_t opens = predictor->blocks == blocks ? 0 : opening; lane->predicted < last->end;
         lane->predicted++, opens = 0) {
        lp_node *node = &lane->wired.nodes.items[lane->predicted - lane->wired.first_number];
        node_in_flight *passed = in_flight(lane, lane->predicted);
        node->flags =
            (node->flags & ~(uint32_t)(LP_OPENS_LINE | LP_FUSED_OPENS_LINE | LP_AFTER_TAKEN)) |
            opens;
        passed->due = LP_MAX(arrival, predictor->arrival);
        passed->predicted = predictor->taken_cycle;
        passed->block = predictor->blocks;
        passed->gate_opened = lane->gate_opened;
        passed->gates_fetch = lane->model.gates_fetch && lane->predicted + 1 == last->end &&
                              lp_ordered_is_gated(lane, last);
        lane->gate_opened = 0;
    }
    if (last->taken) predictor->block_open = false, predictor->after_taken = true;
    uint32_t bubbles = last->site->weights->bubble[last->bubble];
    if (bubbles) predictor->resumes = lane->now + 1 + bubbles;
    /* Fetch restarts it after a BTB miss, and the branch itself after a replay. */
    if (last->btb_miss || last->resolved) predictor->resumes = NEVER;
    return true;
}

static bool fetch(ordered_lane *lane)
{
    if (lane->fetched == lane->predicted) return false;
    pipeline *rules = lane->rules;
    uint64_t slot = lane->fetched, last = last_of_slot(lane, slot);
    lp_flow *flow = in_flight(lane, last)->flow;
    visit at = visit_of(lane, slot);
    take_in_hand(lane, flow);
    bool opens = at.node->flags & LP_OPENS_LINE, decoding = opens ? flow->decoded : lane->decoding;
    rules->path.decoding = -(uint32_t)decoding;
    rules->path.switching = -(uint32_t)(decoding && !lane->decoding);
    uint32_t switching = rules->weights.decode_switch & rules->path.switching;
    vec soonest =
        larger(join_FETCH(rules, at, 0, (own_times){0}), time_at(lane, in_flight(lane, slot)->due));
    if (soonest >= NOT_YET || !has_come(lane, cycle_of(lane, soonest) + switching)) return false;
    lane->decoding = decoding;
    if (lane->redirect.target == slot)
        redirect(rules, mask_of(1), time_at(lane, lane->redirect.source_cycle),
                 as_time(lane->redirect.weight), lane->redirect.row);
    if (in_flight(lane, slot)->gate_opened)
        redirect(rules, mask_of(1), time_at(lane, in_flight(lane, slot)->gate_opened), 0,
                 LP_ROW_FETCH_GATE);
    lane->hand.fetch_cycles = in_flight(lane, slot)->flow->fetch_cycles;
    rules->path.predict.time = time_at(lane, in_flight(lane, slot)->predicted);
    fetch_slot(rules, at, time_at(lane, lane->now - switching));
    count_entries(lane, slot, lp_taken_at(LP_STAGE_FETCH), 1);
    lane->fetched = last + 1;
    if (lane->fetched < flow->end || !flow->btb_miss) return true;
    flow->btb_miss = false; /* A replay finds it in the BTB. */
    if (flow->resolved) return true;
    lane->redirect =
        (pending_redirect){lane->fetched, lane->now, rules->weights.btb_penalty, LP_ROW_BTB_MISS};
    lane->predictor.resumes = lane->now + rules->weights.btb_penalty;
    return true;
}

/* Each stage may make room for the one before, or give work to the one after, within the cycle. */
void lp_ordered_front_end(ordered_lane *lane)
{
    for (bool moved = true; moved;) {
        while (lp_ordered_dispatch(lane)) continue;
        while (predict(lane)) continue;
        for (moved = false; fetch(lane);) moved = true;
    }
}
