/* graph/ordered/lane.h: one lane of the graph, with its vertices worked out in order of time.
 *
 * The edges, the memory system and the traceback are the kernel's. What differs is the order: a
 * vertex waits until its sources have their times and its own time has come. So each access meets
 * the lane's own tags and queues as they then are, and a wrong path goes on until its branch
 * resolves.
 *
 * Nodes are numbered in fetch order, and a misprediction's squash hands its numbers out again:
 *
 *     committed <= dispatched <= fetched <= predicted <= supplied */
#ifndef LP_GRAPH_ORDERED_LANE_H
#define LP_GRAPH_ORDERED_LANE_H
#define LP_WIDTH 1
#include "costs/dependence.h"
#include "graph/kernel/selection.h"
#include "graph/stores.h"

#define NEVER UINT64_MAX

typedef enum {
    NODE_WAITING,   /* For a producer to issue, or for the cycle `due`. */
    NODE_READY,     /* For a port, from the cycle `due` on. */
    NODE_OVERTAKES, /* A load that is squashed once its store has an address. */
    NODE_EXECUTING, /* It has issued, and asks for its write-back in the cycle `due`. */
    NODE_SQUASHES,  /* It has issued, and squashes what follows it in the cycle `due`. */
    NODE_ISSUED
} node_state;

/* A node that has been supplied and has not committed. Its times are cycles of the whole run. */
typedef struct {
    lp_flow *flow;
    lp_operand operand;
    uint64_t due;                  /* Until it is fetched: when its lines are there. */
    uint64_t predicted;            /* When its block entered the FTQ. */
    uint64_t slot;                 /* Its number, in fetch order. */
    uint64_t gate_opened;          /* The cycle until which a gate at fetch held it back, or 0. */
    uint64_t block;                /* The last fetch block that it needs. */
    uint64_t stores;               /* That are older. */
    uint64_t awaited, next_waiter; /* It is on the list of at most one producer. */
    uint64_t waiters;
    uint64_t refused;   /* When it first found every divider busy, or 0. */
    uint64_t overtaken; /* The address node of the store that a load has passed. */
    uint32_t ports;
    vec bypass;               /* What add.data added to the operand that came last. */
    uint32_t squashed_behind; /* The ROB entries that a branch holds until it commits. */
    node_state state;
    uint8_t level;    /* Of a load that has issued. */
    bool minds_store; /* A load that has been found to need its store's operands. */
    bool minds_all_stores;
    bool gates_fetch;
} node_in_flight;

typedef struct {
    uint64_t cycle, node;
} alarm_entry;

/* What a wrong path's nodes change as they are supplied. */
typedef struct {
    uint64_t writers[LP_PLAN_REGS];
    uint64_t stores;
} rename_state;

typedef struct {
    uint64_t resumes; /* It is stopped until then. */
    uint64_t blocks, line, arrival;
    uint64_t taken_cycle; /* In which it has passed `taken` branches. */
    uint32_t taken;
    bool block_open, after_taken;
} predictor_state;

/* The edge by which the node `target` will be fetched. */
typedef struct {
    uint64_t target, source_cycle;
    uint32_t weight, row;
} pending_redirect;

/* The kernel's rules read a node's flow and access from a tile. This one holds the node in hand
 * alone, as its flow 0, or 1 if fused, and its access 0. */
typedef struct {
    lp_tile tile;
    uint64_t address;
    uint32_t instruction, ordinals[2];
    uint16_t selections[2], fetch_cycles, access_cycles;
    uint8_t matches[2], cost;
} tile_of_one;

typedef struct {
    lp_model model;
    lp_supply supply;
    lp_group *group;
    pipeline *rules;
    lp_lane_result result;
    tile_of_one hand;
    lp_wired_tile wired; /* Its nodes have the numbers from `first_number` to `supplied`. */

    uint64_t now, next_cycle;
    uint64_t committed, dispatched, fetched, predicted, supplied;
    uint64_t supplied_flows, lookahead, last_index;
    node_in_flight *nodes; /* Rings, each with `last_index`. */
    lp_flow *flows;
    uint64_t *gates;              /* By slot: its node that is a gated branch, or 0. */
    uint64_t *ready;              /* A bit for each node. */
    LP_ARRAY(alarm_entry) alarms; /* A heap. One whose node has been squashed is ignored. */
    uint32_t held[LP_RESOURCE_COUNT], ready_count;
    uint32_t waiting[LP_SCHEDULER_COUNT];
    uint32_t squashed_entries;
    bool awaited_squashed;               /* They have kept the next slot out. */
    uint32_t prefetches[LP_CACHE_COUNT]; /* That the access in hand has sent. */
    lp_occupancy writes;
    bool decoding;               /* The block that was fetched last needed the decoders. */
    uint64_t oldest_unissued;    /* At most. */
    uint32_t busy_ports, issued; /* In this cycle. */

    rename_state renamed;
    LP_ARRAY(rename_state) checkpoints; /* By depth. */
    lp_store_index *stores;
    uint64_t *store_addresses; /* By store: the node of its address. A ring too. */
    predictor_state predictor;
    pending_redirect redirect;
    uint64_t gate_armed_until;
    uint64_t next_gate;           /* No gate at fetch before this node is closed. */
    uint64_t gate_opened;         /* For the next node that the predictor passes. */
    uint64_t instructions, loads; /* Committed. */
} ordered_lane;

INLINE node_in_flight *in_flight(const ordered_lane *lane, uint64_t number)
{
    return &lane->nodes[number & lane->last_index];
}

INLINE visit visit_of(const ordered_lane *lane, uint64_t number)
{
    uint32_t position = (uint32_t)(number - lane->wired.first_number);
    return (visit){&lane->wired.nodes.items[position], position, NULL, lane->held};
}

INLINE uint32_t flags_of(const ordered_lane *lane, uint64_t number)
{
    return visit_of(lane, number).node->flags;
}

INLINE uint64_t last_of_slot(const ordered_lane *lane, uint64_t slot)
{
    return slot + !(flags_of(lane, slot) & LP_CLOSES_SLOT);
}

INLINE vec *vertex_of(const ordered_lane *lane, uint64_t number, lp_stage stage)
{
    return &lane->rules->records[number - lane->wired.first_number]
                .vertices[stage - LP_STAGE_FETCH];
}

INLINE vec time_at(const ordered_lane *lane, uint64_t cycle)
{
    return lp_group_time(lane->group, lane->group->lanes, cycle);
}

INLINE uint64_t cycle_of(const ordered_lane *lane, vec vertex)
{
    return lp_lane_cycle(lane->group->lanes, vertex);
}

INLINE void look_again_at(ordered_lane *lane, uint64_t cycle)
{
    if (cycle > lane->now) lane->next_cycle = LP_MIN(lane->next_cycle, cycle);
}

/* False if the cycle is yet to come, and the lane will then look again. */
INLINE bool has_come(ordered_lane *lane, uint64_t cycle)
{
    look_again_at(lane, cycle);
    return cycle <= lane->now;
}

INLINE bool is_due(ordered_lane *lane, vec vertex)
{
    return vertex < NOT_YET && has_come(lane, cycle_of(lane, vertex));
}

/* And its completion is settled. */
INLINE bool has_issued(const ordered_lane *lane, uint64_t number)
{
    return number < lane->committed || in_flight(lane, number)->state >= NODE_SQUASHES;
}

/* Makes the flow the one that the kernel's rules see. */
INLINE void take_in_hand(ordered_lane *lane, const lp_flow *flow)
{
    tile_of_one *hand = &lane->hand;
    bool matches = flow->site->weights == &lane->model.weights[true];
    hand->ordinals[0] = hand->ordinals[1] = flow->execution;
    hand->matches[0] = hand->matches[1] = matches;
    if (lane->group->with_where && lane->rules->selection != matches)
        blend_weights(lane->rules, matches);
}

/* Adds `change` to the windows of `set` that the slot takes. */
INLINE void count_entries(ordered_lane *lane, uint64_t slot, uint32_t set, uint32_t change)
{
    LP_FOR_LANES (id, visit_of(lane, slot).node->takes & set & ~(uint32_t)LP_WIDTH_BITS)
        lane->held[id] += change * (1 + lp_more_entries(visit_of(lane, slot).node->op, id));
}

INLINE void count_waiting(ordered_lane *lane, const lp_op *op, uint32_t change)
{
    for (lp_scheduler_id id = 0; id < LP_SCHEDULER_COUNT; id++)
        lane->waiting[id] += lp_enters_scheduler(lane->model.weights, op, id) * change;
}

/* explain.c. Gives the sink the slot that has just committed, whose first node is `slot`. */
void lp_ordered_explain(ordered_lane *lane, uint64_t slot);

/* front_end.c */
void lp_ordered_front_end(ordered_lane *lane); /* Predict, fetch and dispatch. */
/* Looks the access up in the lane's tags, and leaves its costs where the kernel's rules read them.
 */
lp_level lp_ordered_look_up(ordered_lane *lane, const lp_flow *flow, lp_access_kind kind,
                            lp_operand operand);

/* window.c */
bool lp_ordered_is_gated(const ordered_lane *lane, const lp_flow *flow);
bool lp_ordered_dispatch(ordered_lane *lane); /* One slot, if its time has come. */
bool lp_ordered_commit(ordered_lane *lane);   /* Likewise. */
void lp_ordered_squash(ordered_lane *lane, uint64_t cause);

/* issue.c */
void lp_ordered_await(ordered_lane *lane, uint64_t number);
void lp_ordered_withdraw(ordered_lane *lane,
                         uint64_t number); /* The youngest, as it is squashed. */
void lp_ordered_ring_alarms(ordered_lane *lane);
void lp_ordered_issue(ordered_lane *lane);
#endif
