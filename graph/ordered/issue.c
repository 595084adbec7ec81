/* From dispatch to completion: a node waits for its producers to issue, then for the time that they
 * give it, and then for a port. */
#include "graph/ordered/lane.h"

#include "graph/kernel/edited_edges.h"
#include "graph/kernel/memory.h"

enum { WORD_BITS = 64 };

static bool is_sooner(alarm_entry a, alarm_entry b)
{
    return a.cycle != b.cycle ? a.cycle < b.cycle : a.node < b.node;
}

static void set_alarm(ordered_lane *lane, uint64_t number, uint64_t cycle)
{
    alarm_entry added = {in_flight(lane, number)->due = cycle, number};
    LP_PUSH(lane->alarms, added);
    alarm_entry *heap = lane->alarms.items;
    size_t at = lane->alarms.count - 1;
    for (; at && is_sooner(added, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static alarm_entry take_alarm(ordered_lane *lane)
{
    alarm_entry *heap = lane->alarms.items, first = *heap, moved = heap[--lane->alarms.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < lane->alarms.count; at = child) {
        child += child + 1 < lane->alarms.count && is_sooner(heap[child + 1], heap[child]);
        if (!is_sooner(heap[child], moved)) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return first;
}

static void set_state(ordered_lane *lane, uint64_t number, node_state state)
{
    node_in_flight *node = in_flight(lane, number);
    uint64_t index = number & lane->last_index;
    lane->ready[index / WORD_BITS] ^=
        (uint64_t)((node->state == NODE_READY) != (state == NODE_READY)) << index % WORD_BITS;
    lane->ready_count += (state == NODE_READY) - (node->state == NODE_READY);
    node->state = state;
}

/* Most nodes are ready by the next cycle, and are spared the heap. */
static void wait_until(ordered_lane *lane, uint64_t number, uint64_t cycle)
{
    bool is_near = cycle <= lane->now + 1;
    set_state(lane, number, is_near ? NODE_READY : NODE_WAITING);
    if (is_near)
        look_again_at(lane, in_flight(lane, number)->due = cycle);
    else
        set_alarm(lane, number, cycle);
}

/* Gives when a producer completes, or 0 if that no longer matters. False, with the node on the
 * producer's list, if that has yet to issue. */
static bool completion_of(ordered_lane *lane, uint64_t producer, uint64_t number, vec *time)
{
    *time = 0;
    if (producer < lane->committed) return true;
    if (has_issued(lane, producer)) {
        *time = time_of(*vertex_of(lane, producer, LP_STAGE_COMPLETE));
        return true;
    }
    node_in_flight *node = in_flight(lane, number);
    node->due = NEVER;
    node->awaited = producer;
    node->next_waiter = in_flight(lane, producer)->waiters;
    in_flight(lane, producer)->waiters = number;
    return false;
}

static uint64_t store_address_node(const lp_node *load, uint64_t number)
{
    return number - load->store_distance - !!(load->flags & LP_AFTER_SPLIT);
}

/* Adds the edge from the addresses of the older stores that it minds. False if one of them has yet
 * to issue. */
static bool awaits_older_stores(ordered_lane *lane, uint64_t number, vec *ready)
{
    uint64_t store = in_flight(lane, number)->stores;
    for (uint32_t left = (uint32_t)store - lane->rules->path.entries[LP_RESOURCE_SQ]; left--;) {
        vec known;
        uint64_t address_node = lane->store_addresses[--store & lane->last_index];
        if (!lp_minds_store(&lane->supply, in_flight(lane, number)->flow,
                            in_flight(lane, address_node)->flow))
            continue;
        if (!completion_of(lane, address_node, number, &known)) return false;
        *ready = edge(*ready, known, LP_ROW_OLDER_STORES);
    }
    return true;
}

/* The records hold the nodes that have committed lately, too. */
static bool is_source(const ordered_lane *lane, uint64_t number, uint32_t back)
{
    return back <= LP_OVERLAP && number - back >= lane->wired.first_number &&
           flags_of(lane, number - back) & LP_IS_SOURCE;
}

/* Gives when the node's operand is there, as completion_of() does, and what an edit added. */
static bool operand_of(ordered_lane *lane, uint64_t number, uint32_t back, vec *time, vec *added)
{
    const pipeline *rules = lane->rules;
    uint64_t producer = number - back;
    bool is_edited = rules->edges && is_source(lane, number, back);
    *time = *added = 0;
    if (!(is_edited ? EDGE_WEIGHT(rules, 1, has_data) : rules->weights.has[LP_EDGE_DATA]) ||
        in_flight(lane, producer)->operand.value == LP_VALUE_RIGHT)
        return true;
    if (!completion_of(lane, producer, number, time)) return false;
    if (!is_edited) return true;
    *added = as_time(EDGE_WEIGHT(rules, 1, added_to_data));
    *time = over_data_edge(rules, 1, time_of(*vertex_of(lane, producer, LP_STAGE_COMPLETE)));
    return true;
}

/* Makes the node's flow, and the edge from its store, the ones that the kernel's rules see. */
static void take_node_in_hand(ordered_lane *lane, uint64_t number)
{
    take_in_hand(lane, in_flight(lane, number)->flow);
    const lp_node *node = visit_of(lane, number).node;
    if (lane->rules->edges && node->stores_back)
        weigh_forwarding(lane->rules, is_source(lane, number, node->store_distance));
}

void lp_ordered_await(ordered_lane *lane, uint64_t number)
{
    pipeline *rules = lane->rules;
    node_in_flight *waiting = in_flight(lane, number);
    lp_node node = *visit_of(lane, number).node;
    store_operands *stored = rules->operands;
    take_node_in_hand(lane, number);
    node.stores_back = waiting->minds_store;
    vec *ready = vertex_of(lane, number, LP_STAGE_READY);
    if (waiting->state == NODE_OVERTAKES) {
        vec known;
        if (completion_of(lane, waiting->overtaken, number, &known))
            set_alarm(lane, number, LP_MAX(cycle_of(lane, known), lane->now));
        return;
    }
    if (waiting->minds_all_stores && !awaits_older_stores(lane, number, ready)) return;
    if (waiting->minds_store) {
        if (!completion_of(lane, store_address_node(&node, number), number, &stored->address_known))
            return;
        if (!completion_of(lane, number - node.store_distance, number, &stored->data_known)) return;
    }
    vec added[LP_MAX_OP_SOURCES];
    for (unsigned i = 0; i < node.op->source_count; i++)
        if (!operand_of(lane, number, node.producers[i], &rules->ready[node.op->sources[i]],
                        &added[i]))
            return;
    *ready = join_READY(rules, (visit){.node = &node}, *ready, (own_times){0});
    for (unsigned i = 0; rules->edges && i < node.op->source_count; i++)
        if (won(*ready, LP_ROW_SOURCE_0 + i)) waiting->bypass = added[i];
    wait_until(lane, number, cycle_of(lane, *ready));
}

void lp_ordered_withdraw(ordered_lane *lane, uint64_t number)
{
    node_in_flight *node = in_flight(lane, number);
    if (node->state < NODE_EXECUTING) count_waiting(lane, visit_of(lane, number).node->op, -1U);
    set_state(lane, number, NODE_WAITING);
    if (!node->awaited) return;
    uint64_t *link = &in_flight(lane, node->awaited)->waiters;
    while (*link != number) link = &in_flight(lane, *link)->next_waiter;
    *link = node->next_waiter;
}

/* Settles when the node completes, given when its result comes. */
static void write_back(ordered_lane *lane, uint64_t number, vec complete)
{
    node_in_flight *node = in_flight(lane, number);
    visit at = visit_of(lane, number);
    lane->writes.capacity = node->flow->site->weights->writeback_width;
    if (lane->writes.capacity < LP_UNLIMITED && lp_op_writes_back(at.node->op)) {
        uint64_t asked = cycle_of(lane, complete),
                 cycle = lp_occupancy_first_free(&lane->writes, asked);
        lp_occupancy_hold(&lane->writes, asked, cycle, 1, lane->now);
        complete = delayed(lane->rules, at, complete, LP_ROW_WRITEBACK,
                           as_time((uint32_t)(cycle - asked)));
    }
    record_vertex(lane->rules, at, LP_STAGE_COMPLETE, complete);
    bool squashes = (at.node->flags & LP_RESOLVES && node->flow->mispredicted) ||
                    node->operand.value == LP_VALUE_WRONG;
    set_state(lane, number, squashes ? NODE_SQUASHES : NODE_ISSUED);
    if (squashes) set_alarm(lane, number, cycle_of(lane, complete));
    for (uint64_t waiter; (waiter = node->waiters);) {
        node->waiters = in_flight(lane, waiter)->next_waiter;
        in_flight(lane, waiter)->awaited = 0;
        lp_ordered_await(lane, waiter);
    }
}

void lp_ordered_ring_alarms(ordered_lane *lane)
{
    while (lane->alarms.count && lane->alarms.items->cycle <= lane->now) {
        alarm_entry alarm = take_alarm(lane);
        const node_in_flight *node = in_flight(lane, alarm.node);
        if (alarm.node >= lane->dispatched || alarm.node < lane->committed ||
            node->due != alarm.cycle)
            continue;
        if (node->state == NODE_WAITING) {
            set_state(lane, alarm.node, NODE_READY);
        } else if (node->state == NODE_EXECUTING) {
            write_back(lane, alarm.node, time_at(lane, alarm.cycle));
            look_again_at(lane, lane->now + 1);
        } else if (node->state == NODE_OVERTAKES || node->state == NODE_SQUASHES) {
            lp_ordered_squash(lane, alarm.node);
        }
    }
}

static bool has_completed(const ordered_lane *lane, uint64_t number)
{
    return number < lane->committed ||
           (has_issued(lane, number) &&
            cycle_of(lane, *vertex_of(lane, number, LP_STAGE_COMPLETE)) <= lane->now);
}

/* False, with the load waiting again, if its store is not complete. */
static bool passes_store(ordered_lane *lane, uint64_t number, const lp_node *node)
{
    node_in_flight *load = in_flight(lane, number);
    bool has_address = has_completed(lane, store_address_node(node, number));
    if (has_address && has_completed(lane, number - node->store_distance)) return true;
    set_state(lane, number,
              has_address || lp_meets_late_store(load->flow) ? NODE_WAITING : NODE_OVERTAKES);
    load->minds_store = true;
    load->overtaken = store_address_node(node, number);
    lp_ordered_await(lane, number);
    return false;
}

/* False, with the load waiting again, if a store that it minds has no address yet. */
static bool passes_older_stores(ordered_lane *lane, uint64_t number)
{
    node_in_flight *load = in_flight(lane, number);
    if (!lp_minds_older_stores(&lane->supply, load->flow)) return true;
    load->minds_all_stores = true;
    set_state(lane, number, NODE_WAITING);
    lp_ordered_await(lane, number);
    return load->state == NODE_READY && load->due <= lane->now;
}

/* False, with the load on its way to a squash, if an older store to its block has no address yet.
 */
static bool passes_its_block(ordered_lane *lane, uint64_t number)
{
    node_in_flight *load = in_flight(lane, number);
    uint64_t store = load->stores;
    for (uint32_t left = (uint32_t)store - lane->rules->path.entries[LP_RESOURCE_SQ]; left--;) {
        uint64_t address_node = lane->store_addresses[--store & lane->last_index];
        uint64_t last = address_node + !(flags_of(lane, address_node) & LP_CLOSES_STORE);
        if (has_completed(lane, address_node) ||
            !lp_share_a_block(&lane->supply, load->operand.address,
                              visit_of(lane, number).node->op->access_bytes,
                              in_flight(lane, last)->operand.address,
                              visit_of(lane, last).node->op->access_bytes))
            continue;
        load->overtaken = address_node;
        set_state(lane, number, NODE_OVERTAKES);
        lp_ordered_await(lane, number);
        return false;
    }
    return true;
}

static bool passes_stores(ordered_lane *lane, uint64_t number, const lp_node *load, bool has_store)
{
    if (!lp_checks_blocks(&lane->supply, in_flight(lane, number)->flow) ||
        load->flags & LP_PREFETCHES)
        return (!has_store || passes_store(lane, number, load)) &&
               passes_older_stores(lane, number);
    return passes_older_stores(lane, number) && passes_its_block(lane, number) &&
           (!has_store || passes_store(lane, number, load));
}

static bool is_store_queued(const ordered_lane *lane, uint64_t number, uint32_t back, vec time)
{
    if (!back) return false;
    const ring *left = &lane->rules->rings[LP_RESOURCE_SQ];
    uint32_t store = (uint32_t)(in_flight(lane, number)->stores - back);
    int32_t committed_since = (int32_t)(lane->rules->path.entries[LP_RESOURCE_SQ] - store);
    return committed_since <= 0 || (committed_since <= (int32_t)left->largest &&
                                    left->times[store & left->last_index] > time);
}

/* A request cannot be taken back, so a wrong path makes one only when it can start. */
static bool finds_mshr(ordered_lane *lane, uint64_t number)
{
    const lane_weights *weights = &lane->rules->weights;
    if (weights->ideal_memory || !weights->has[LP_EDGE_MSHR]) return true;
    uint64_t cycle = lp_lane_memory_accepts(&lane->group->lanes->memory, lane->now);
    if (cycle == lane->now ||
        lp_hierarchy_l1d_holds(lane->supply.tags, in_flight(lane, number)->operand.address))
        return true;
    wait_until(lane, number, cycle);
    return false;
}

static bool finds_divider(ordered_lane *lane, uint64_t number, visit at)
{
    node_in_flight *divide = in_flight(lane, number);
    vec time = time_at(lane, lane->now), free_at = time;
    lp_group_find_divider(lane->group, at.node, 1, &free_at);
    if (!has_come(lane, cycle_of(lane, free_at))) {
        if (!divide->refused) divide->refused = lane->now;
        return false;
    }
    if (divide->refused)
        log_wait(lane->rules, at, row_of_unit(at.node->op), time - time_at(lane, divide->refused));
    lp_group_hold_divider(lane->group, at.node, 1, &time, &time, &time);
    return true;
}

static bool is_oldest_unissued(ordered_lane *lane, uint64_t number)
{
    lane->oldest_unissued = LP_MAX(lane->oldest_unissued, lane->committed);
    while (in_flight(lane, lane->oldest_unissued)->state >= NODE_EXECUTING) lane->oldest_unissued++;
    return lane->oldest_unissued == number;
}

static void execute(ordered_lane *lane, uint64_t number, visit at, bool forwarded)
{
    pipeline *rules = lane->rules;
    node_in_flight *node = in_flight(lane, number);
    vec time = time_at(lane, lane->now), complete = time + latency_of(rules, at.node);
    if (at.node->flags & LP_LOADS) {
        node->level = lp_ordered_look_up(lane, node->flow, LP_ACCESS_LOAD, node->operand);
        lane->result.wrong_path_misses +=
            node->level && node->flow->depth && !rules->weights.ideal_memory;
        complete = complete_load(rules, at, time, forwarded,
                                 is_store_queued(lane, number, at.node->alias_back, time));
    }
    record_vertex(rules, at, LP_STAGE_ISSUE, rules->path.last_issue = time);
    count_waiting(lane, at.node->op, -1U);
    if (lp_writes_back_late(node->flow->site->weights, at.node->op, as_cycles(complete - time))) {
        set_state(lane, number, NODE_EXECUTING);
        set_alarm(lane, number, cycle_of(lane, complete));
    } else {
        write_back(lane, number, complete);
    }
    lp_ordered_ring_alarms(lane);
}

/* False if no younger node may issue in this cycle. */
static bool try_issue(ordered_lane *lane, uint64_t number)
{
    node_in_flight *node = in_flight(lane, number);
    const lp_weights *weights = node->flow->site->weights;
    visit at = visit_of(lane, number);
    if (!has_come(lane, node->due)) return true;
    if (weights->has[LP_EDGE_IN_ORDER] && !is_oldest_unissued(lane, number))
        return !lane->model.weights[true].has[LP_EDGE_IN_ORDER];
    uint32_t free_ports = node->ports & ~lane->busy_ports;
    if (!free_ports) return true;
    take_node_in_hand(lane, number);
    bool has_store = at.node->stores_back && lane->rules->weights.has[LP_EDGE_STORE_FORWARD];
    if (at.node->flags & LP_LOADS && !passes_stores(lane, number, at.node, has_store)) return true;
    vec dispatched =
        time_of(*vertex_of(lane, number - !(at.node->flags & LP_OPENS_SLOT), LP_STAGE_DISPATCH));
    bool forwarded =
        has_store &&
        is_store_queued(lane, number, at.node->stores_back,
                        weights->posted_stores ? dispatched : time_at(lane, lane->now));
    if (at.node->flags & LP_LOADS && node->flow->depth && !forwarded && !finds_mshr(lane, number))
        return true;
    if (at.node->flags & LP_DIVIDES && weights->has[lp_unit_kind(at.node->op)] &&
        !finds_divider(lane, number, at))
        return true;
    vec *ready = vertex_of(lane, number, LP_STAGE_READY);
    if (!node->refused)
        *ready = edge(*ready, lane->rules->path.last_issue & weights->has[LP_EDGE_IN_ORDER],
                      LP_ROW_IN_ORDER);
    if (node->bypass && (*ready & LP_RANK) >= lp_row_rank(LP_ROW_SOURCE_0))
        log_wait(lane->rules, at, LP_ROW_BYPASS, node->bypass);
    lane->busy_ports |= free_ports & -free_ports & weights->has[LP_EDGE_PORT];
    if (++lane->issued >= weights->issue_width) lane->busy_ports = UINT32_MAX;
    execute(lane, number, at, forwarded);
    return lane->busy_ports != UINT32_MAX;
}

/* The ready set is read afresh at each step, since a node of no latency adds to it. */
void lp_ordered_issue(ordered_lane *lane)
{
    lane->busy_ports = lane->issued = 0;
    uint32_t passed_over = 0;
    for (uint64_t number = lane->committed;
         passed_over < lane->ready_count && number < lane->dispatched;) {
        uint64_t index = number & lane->last_index,
                 rest = lane->ready[index / WORD_BITS] >> index % WORD_BITS;
        number += rest ? (uint64_t)__builtin_ctzll(rest) : WORD_BITS - index % WORD_BITS;
        if (!rest) continue;
        if (!try_issue(lane, number)) break;
        passed_over += in_flight(lane, number++)->state == NODE_READY;
    }
    if (lane->issued) look_again_at(lane, lane->now + 1);
}
