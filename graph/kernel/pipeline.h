/* graph/kernel/pipeline.h: the kernel's state for one group. It is one block of memory, whose size
 * is fixed once the lanes are known. */
#ifndef LP_GRAPH_KERNEL_PIPELINE_H
#define LP_GRAPH_KERNEL_PIPELINE_H
#include "graph/kernel.h"
#include "graph/kernel/vector.h"
#include <assert.h>

typedef struct {
    LP_WEIGHT_FIELDS(vec)
} lane_weights;
enum { WEIGHT_COUNT = sizeof(lane_weights) / sizeof(vec) };

enum { NOT_YET = INT32_MAX & ~LP_RANK }; /* The time of a vertex whose source has none yet. */

typedef struct {
    vec vertices[LP_RECORD_VECTORS];
} record;

/* The latest cycle of a stage, and how many have passed it in that cycle. Counting gives the same
 * times as an edge from `width` places back, and needs no gather. */
typedef struct {
    vec time, count;
} pace;

/* When each recent holder freed its entry. The times never fall. */
typedef struct {
    vec *times;
    uint32_t last_index;
    uint32_t smallest, largest; /* Of the lanes' sizes. */
} ring;

typedef struct {
    vec address_known, data_known;
} store_operands;

typedef struct {
    vec commit, leaves; /* It may then still wait for older stores to leave. */
    vec gap, extra;     /* After the store before; and then for being split. */
} store_drain;

/* What a wrong path changes, and its squash puts back. */
typedef struct {
    pace predict, paces[__builtin_popcount(LP_WIDTH_BITS)]; /* By resource. */
    pace blocks;       /* That fetch has read from in the cycle of the latest to be opened. */
    vec buffered_line; /* The low bits of the one that fetch holds. */
    vec block_slots;   /* Fetched since that one opened, or since its last gap. */
    vec entry_slots;   /* In the open entry of the micro-op cache. */
    vec decoding,
        switching; /* Switches: the open block needs the decoders, and the one before did not. */
    vec last_issue, gate_opens;
    vec addresses_known;                 /* Of all stores so far. */
    uint32_t entries[LP_RESOURCE_COUNT]; /* Freed so far, or on a wrong path taken. */
    uint32_t stores;                     /* Dispatched so far. */
    bool after_system;
} path_state;

typedef struct {
    const path_state *at_branch;
    vec resolved;
    vec arrived;   /* The latest of its lines so far. */
    vec completed; /* Its latest micro-op. */
    mask fetching; /* The predictor has not yet been redirected. */
    mask live;     /* Nor has dispatch, and the lane's timing still matters. */
    mask untimed;  /* It has stopped mattering. */
} wrong_path;

/* The node in hand. Every rule is inlined, so on the correct path all tests of `wrong` fold away.
 */
typedef struct {
    const lp_node *node;
    uint32_t position; /* Among the tile's nodes. Unused on a wrong path. */
    wrong_path *wrong; /* NULL on the correct path. */
    /* Only in order of time: by window, the entries of older slots that have yet to be freed. */
    const uint32_t *held;
} visit;

typedef struct {
    vec index, word, entries;
} held_booking;

/* The weights of a dependence, and the lanes in which `from` selects each source. */
typedef struct {
    vec has_data, added_to_data, has_forward, added_to_forward, forward_latency,
        forward_fail_penalty;
} edge_weights;
typedef struct {
    edge_weights plain, selected, sourced;
    uint16_t registers[LP_PLAN_REGS], saved_registers[LP_PLAN_REGS];
    uint16_t stores[4 * LP_MAX_WINDOW]; /* A ring, by store. */
} edited_edges;

enum { PORT_SETS = LP_TIMING_ROWS + LP_MAX_PORTS };

struct lp_pipeline {
    path_state path;
    vec ready[LP_PLAN_REGS]; /* When each register's readers may issue. */
    vec drained;             /* The last store left the store queue. */
    /* What the next slot owes to a squash: when it is fetched, and when it may dispatch. */
    vec redirect, redirect_weight, recovered;
    bool redirected, recovering;
    vec gate_armed_until;
    vec slow_squash; /* The fewest slots whose undoing can outlast the refill of the front end. */

    lane_weights weights;     /* For the flow in hand: a blend of */
    lane_weights variants[2]; /* those without and with the edits. */
    uint32_t selection;
    uint16_t varying[WEIGHT_COUNT]; /* The fields in which the two differ. */
    uint32_t varying_count;
    bool has_gaps;       /* Some lane has a core.fetch_gap. */
    bool shrinks;        /* Some lane scales a latency, or adds to it. */
    edited_edges *edges; /* NULL unless some lane edits them. */

    ring rings[LP_RESOURCE_COUNT];
    store_operands *operands; /* A ring, by store. */
    uint32_t last_operands, operand_reach;
    store_drain *drains; /* A ring like that of the store queue. */
    /* By row of ports, and then by single port: every cycle from the first to just before the
     * second is known to be full. */
    vec full_from[PORT_SETS], full_until[PORT_SETS];
    vec frontiers[PORT_SETS]; /* So is every cycle from dispatch to just before this. */
    held_booking held;
    vec wrong_slots, crowded_writes;
    uint32_t block_bytes, block_writes; /* Of the EDGE block in hand. */

    /* What a wrong path has overwritten: registers, each once, and the ring of the gates. */
    vec saved_ready[LP_PLAN_REGS + 1], *saved_gates;
    lp_reg saved_regs[LP_PLAN_REGS + 1];
    bool is_saved[LP_PLAN_REGS];
    uint32_t saved_count;

    lp_group *group;
    /* By position: below the tile's `history`, and from there on. NULL unless the group traces. */
    record *history, *records;
    vec cut; /* What the last traced segment sought as it began, which the next should reach. */
    bool has_cut;
    struct explainer *explainer;
    vec room[]; /* For the rings. */
};
typedef struct lp_pipeline pipeline;

INLINE vec *vertex_at(const pipeline *self, uint32_t position, lp_stage stage)
{
    record *records = position < self->group->wired->history ? self->history : self->records;
    return &records[position].vertices[stage - LP_STAGE_FETCH];
}

INLINE void record_vertex(pipeline *self, visit at, lp_stage stage, vec vertex)
{
    if (!at.wrong && self->records)
        self->records[at.position].vertices[stage - LP_STAGE_FETCH] = vertex;
}

INLINE void log_wait(pipeline *self, visit at, unsigned row, vec time)
{
    if (!at.wrong && self->records)
        store(lp_wait_log_add(&self->group->waits, at.position, row), time);
}

/* The latest time of fetch, dispatch or commit. */
INLINE vec *clock_of(path_state *path, lp_stage stage)
{
    return &path->paces[stage == LP_STAGE_FETCH      ? LP_RESOURCE_FETCH_WIDTH
                        : stage == LP_STAGE_DISPATCH ? LP_RESOURCE_DISPATCH_WIDTH
                                                     : LP_RESOURCE_COMMIT_WIDTH]
                .time;
}

INLINE vec now(pipeline *self, lp_stage stage)
{
    return *clock_of(&self->path, stage);
}

/* The lanes for which something at `time` happens at all. */
INLINE mask before_squash(const wrong_path *wrong, vec time)
{
    if (!wrong) return mask_of(UINT32_MAX);
    return wrong->live & greater(wrong->resolved, time);
}

INLINE vec time_of(vec vertex)
{
    return vertex & ~(uint32_t)LP_RANK;
}

INLINE vec as_time(vec cycles)
{
    return cycles << LP_RANK_BITS;
}

INLINE vec as_cycles(vec time)
{
    return time >> LP_RANK_BITS;
}

/* The vertex, given one more edge that arrives at `time`. */
INLINE vec edge(vec vertex, vec time, unsigned row)
{
    return larger(vertex, time + lp_row_rank(row));
}

/* Adds a delay to the vertex, if any lane has it. */
INLINE vec delayed(pipeline *self, visit at, vec vertex, unsigned row, vec wait)
{
    if (RARELY(any(greater(wait, splat(0))))) log_wait(self, at, row, wait);
    return vertex + wait;
}

INLINE mask won(vec vertex, unsigned row)
{
    return equal(vertex & LP_RANK, splat(lp_row_rank(row)));
}

INLINE uint32_t real_lanes(const pipeline *self, mask lanes)
{
    return bits_of(lanes) & lp_group_all(self->group);
}

OUT_OF_LINE void cast_doubt(pipeline *self, lp_doubt doubt, mask lanes, vec from, vec until)
{
    LP_FOR_LANES (column, real_lanes(self, lanes & greater(until, from))) {
        lp_lane *lane = &self->group->lanes[column];
        lp_cast_doubt(&lane->memory.doubts, doubt, lp_lane_cycle(lane, lanes_of(&from)[column]),
                      (lanes_of(&until)[column] - lanes_of(&from)[column]) / LP_CYCLE);
    }
}

/* lp_shrink(), for all lanes. */
INLINE vec shrunk(const pipeline *self, const lp_node *node, vec cycles, lp_edge_kind kind)
{
    if (!self->shrinks) return cycles;
    vec kept = cycles * self->weights.keep[kind];
    uint32_t earlier = self->group->tile->ordinals.items[lp_node_last_flow(node)];
    return (((kept * earlier) & (LP_KEEP_ALL - 1)) + kept) >> LP_KEEP_BITS;
}

/* lp_weigh(), for all lanes. */
INLINE vec weighed(const pipeline *self, const lp_node *node, vec cycles, lp_edge_kind kind)
{
    if (!self->shrinks) return cycles;
    return shrunk(self, node, cycles, kind) + self->weights.added[kind];
}

INLINE vec latency_of(const pipeline *self, const lp_node *node)
{
    const lp_op *op = node->op;
    return as_time(
        weighed(self, node, self->weights.latency[op->latency_row] + op->extra_latency, op->kind));
}

INLINE unsigned row_of_unit(const lp_op *op)
{
    return op->divider == LP_ACCELERATOR ? LP_ROW_ACCELERATOR : LP_ROW_DIVIDER;
}

/* Sends fetch back by the edge `row`, `weight` after `source`. */
INLINE void redirect(pipeline *self, mask lanes, vec source, vec weight, unsigned row)
{
    vec before = self->redirected ? self->redirect : splat(0);
    vec vertex = only(lanes, source + weight + lp_row_rank(row));
    self->redirect_weight = pick(greater(vertex, before), weight, self->redirect_weight);
    self->redirect = larger(vertex, before);
    self->redirected = true;
}
#endif
