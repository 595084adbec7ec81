/* graph/kernel/pipeline.h: the kernel's state for one group, and the two shapes of edge that
 * several stages use: a width and a window. */
#ifndef LP_GRAPH_KERNEL_PIPELINE_H
#define LP_GRAPH_KERNEL_PIPELINE_H
#include "graph/kernel.h"
#include "graph/kernel/vector.h"
#include "mfir/schema/block.h"

typedef struct {
    LP_WEIGHT_FIELDS(vec)
} lane_weights;
enum { WEIGHT_COUNT = sizeof(lane_weights) / sizeof(vec) };

typedef struct {
    vec at[LP_RECORD_VECTORS];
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

/* What a wrong path changes, and its squash puts back. */
typedef struct {
    pace predict, fetch, taken, dispatch;
    vec last_issue, gate_opens;
    uint32_t entries[LP_WINDOW_COUNT]; /* Freed so far, or on a wrong path taken. */
    uint32_t nodes;
    bool after_system;
} path_state;

/* Passed to each rule on a wrong path; NULL on the correct one. */
typedef struct {
    const path_state *at_branch;
    vec resolved;
    vec arrived;   /* The latest of its lines so far. */
    mask fetching; /* The predictor has not yet been redirected. */
    mask live;     /* Nor has dispatch, and the lane's timing still matters. */
    mask untimed;  /* It has stopped mattering. */
} wrong_path;

typedef struct {
    vec index, word;
} held_booking;

/* The EDGE block in hand. */
typedef struct {
    uint32_t bytes, writes;
} block_state;

/* Where a traced segment began, which the next should reach. */
typedef struct {
    vec time, seeks;
    bool exists;
} trace_cut;

struct lp_pipeline {
    path_state path;
    pace commit;
    vec drained; /* The last store left the store queue. */
    /* What the next slot owes to a squash: when it is fetched, and when it may dispatch. */
    vec redirect, redirect_weight, recovered;
    bool redirected, recovering;
    vec gate_armed_until;
    vec *saved_gates; /* Those of the throttle's ring that a wrong path has overwritten. */

    lane_weights weights;     /* For the flow in hand: a blend of */
    lane_weights variants[2]; /* those without and with the edits. */
    uint32_t selection;
    uint16_t varying[WEIGHT_COUNT]; /* The fields in which the two differ. */
    uint32_t varying_count;
    bool shrinks; /* Some lane scales a latency. */

    ring rings[LP_WINDOW_COUNT];
    vec *values; /* A ring, by node: when its consumers may issue. */
    uint32_t last_value, reach;
    /* By class: every cycle from the first to just before the second is known to be full. */
    vec full_from[LP_OP_CLASS_COUNT], full_until[LP_OP_CLASS_COUNT];
    vec frontiers[LP_OP_CLASS_COUNT]; /* So is every cycle from dispatch to just before this. */
    held_booking held;
    pace quick_ports[LP_OP_CLASS_COUNT];
    vec wrong_slots;
    block_state block;

    lp_group *group;
    record *history, *records; /* By position: below the tile's `history`, and from there on. */
    trace_cut cut;
};
typedef struct lp_pipeline pipeline;

INLINE record *record_at(const pipeline *self, uint32_t position)
{
    return (position < self->group->wired->history ? self->history : self->records) + position;
}

/* The lanes for which something at `time` happens at all. */
INLINE mask before_squash(const wrong_path *wrong, vec time)
{
    if (!wrong) return mask_of(UINT32_MAX);
    return wrong->live & greater(wrong->resolved, time);
}

INLINE vec time_of(vec vertex)
{
    return vertex & ~(uint32_t)LP_CODE;
}

INLINE vec as_time(vec cycles)
{
    return cycles << LP_CODE_BITS;
}

INLINE vec as_cycles(vec time)
{
    return time >> LP_CODE_BITS;
}

/* The vertex, given one more edge that arrives at `time`. */
INLINE vec edge(vec vertex, vec time, uint32_t code)
{
    return larger(vertex, time + code);
}

/* The edge from the one before: in the same cycle, or in the next if this one is full. */
INLINE vec paced(const pace *stage, vec width, uint32_t order_code, uint32_t width_code)
{
    return stage->time +
           pick(greater(width, stage->count), splat(order_code), splat(LP_CYCLE + width_code));
}

INLINE void pass(pace *stage, vec time)
{
    stage->count = only(equal(time, stage->time), stage->count) + 1;
    stage->time = time;
}

/* The edge from whoever frees the entry that this slot takes. On a wrong path that may be another
 * wrong-path slot, which is taken to free it at `never`. */
INLINE vec window_edge(const pipeline *self, lp_window window, vec vertex, uint32_t code,
                       const wrong_path *wrong, vec never)
{
    const ring *freed = &self->rings[window];
    uint32_t next = self->path.entries[window];
    uint32_t taken = wrong ? next - wrong->at_branch->entries[window] : 0;
    bool reaches_own = wrong && taken >= freed->smallest;
    if (!reaches_own) {
        vec bound = edge(vertex, freed->times[(next - freed->smallest) & freed->last_index], code);
        /* The smallest window binds first, so most slots need no gather. */
        if (freed->smallest == freed->largest || !any(greater(bound, vertex))) return bound;
    }
    vec size = self->weights.window[window];
    vec time = gather((const uint32_t *)freed->times,
                      ((next - size) & freed->last_index) * LP_WIDTH + lane_numbers());
    if (reaches_own) time = pick(greater(size, splat(taken)), time, never);
    return edge(vertex, time, code);
}

INLINE void free_entry(pipeline *self, lp_window window, vec time, const wrong_path *wrong)
{
    ring *freed = &self->rings[window];
    uint32_t index = self->path.entries[window]++ & freed->last_index;
    if (wrong) return;
    freed->times[index] = time;
    __builtin_prefetch(&freed->times[(index + 8) & freed->last_index], 1);
}

INLINE void log_wait(pipeline *self, uint32_t position, lp_wait wait, vec time)
{
    store(lp_wait_log_add(&self->group->waits, position, wait), time);
}

INLINE uint32_t real_lanes(const pipeline *self, mask lanes)
{
    return bits_of(lanes) & lp_group_all(self->group);
}

/* Sends fetch back, `weight` after `source`. */
INLINE void redirect(pipeline *self, mask lanes, vec source, vec weight, uint32_t code)
{
    vec before = self->redirected ? self->redirect : splat(0);
    vec vertex = only(lanes, source + weight + code);
    self->redirect_weight = pick(greater(vertex, before), weight, self->redirect_weight);
    self->redirect = larger(vertex, before);
    self->redirected = true;
}
#endif
