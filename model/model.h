/* model/model.h: a scenario compiled, once, into plain data. Its edits and scales are applied here
 * and nowhere else, so the graph and the simulator cannot read them differently. */
#ifndef LP_MODEL_MODEL_H
#define LP_MODEL_MODEL_H
#include "mfir/schema/source.h"
#include "model/dram.h"
#include "model/paging.h"
#include "model/plan.h"
#include "scenarios/scenario.h"

/* A latency is scaled by a `keep`, in 1024ths. See lp_shrink(). */
enum { LP_KEEP_BITS = 10, LP_KEEP_ALL = 1 << LP_KEEP_BITS };

/* One list of fields makes both a lane's own struct and the kernel's struct of vectors.
 * A switch is all ones or 0, so that it can mask a time. */
#define LP_WEIGHT_FIELDS(type) \
    type size[LP_RESOURCE_COUNT], issue_width; \
    type latency[LP_TIMING_ROWS], ports[LP_TIMING_ROWS]; \
    type keep[LP_EDGE_KIND_COUNT], added[LP_EDGE_KIND_COUNT]; \
    type interval[LP_DIVIDER_COUNT], interval_keep[LP_DIVIDER_COUNT]; \
    type decode_depth, branch_penalty, btb_penalty, value_penalty, replay_penalty, squash_width; \
    type line_latency, fetch_blocks, decode_width, decode_switch, bubble[LP_BUBBLE_COUNT]; \
    type fetch_gap, entry_slots; \
    type retire_cycles, renamed_ahead, recovery_delay, writeback_width, memory_wait; \
    /* A micro-op adds a byte for each scheduler that it enters. The sizes are 16 bits each, of \
     * the even schedulers and of the odd ones. */ \
    type scheduler_entry[LP_SCHEDULER_COUNT], scheduler_sizes[2]; \
    type forward_latency, forward_fail_penalty, split_penalty, page_split_penalty, alias_penalty; \
    type conflict_penalty, conflict_lines; /* The lines of one page offset that L1D holds. */ \
    type drain_gap[2], split_drain;        /* By whether the store is the second in its line. */ \
    type block_format, block_fetch_bytes, block_writes; \
    /* Switches. An edge kind that a machine `has` not makes nothing wait. */ \
    type has[LP_EDGE_KIND_COUNT]; \
    type ideal_fetch, ideal_branch, ideal_memory, wrong_path, ras_fix, posted_stores, \
        fetch_across_lines, predicts_values, forward_fail_blocks;

typedef struct {
    LP_WEIGHT_FIELDS(uint32_t)
} lp_weights;

typedef struct {
    lp_level level;
    lp_edge_kind kind;
    uint64_t size_bytes;
    /* What it adds to a request that reaches it, and how many misses it holds. A level that is left
     * out has no limit. */
    uint32_t ways, latency, mshrs;
    uint32_t prefetch_queue;
    double line_cycles; /* For which a line that it sends up holds the way there. */
    bool prefetches, has_tags;
} lp_cache_level;

/* Its scenario and its facts must outlive it. */
typedef struct {
    const lp_scenario *scenario;
    /* Where the scenario's `where` does not match, and where it does. Equal without one. */
    lp_weights weights[2];
    /* For an edge into the second kind, out of what `from` selects. The others then lack the edits
     * to such edges. */
    lp_weights sourced;
    lp_decoding decoding;
    lp_cache_level caches[LP_CACHE_COUNT];
    lp_dram dram;
    lp_paging paging;
    uint32_t walkers, stlb_latency, walk_latency, first_walk;
    uint32_t store_set_bytes, store_set_period;
    bool binds_ports, holds_squashed, gates_fetch;
    bool edits_edges; /* One dependence may weigh otherwise than another into the same micro-op. */
    uint32_t dividers[LP_DIVIDER_COUNT];
    double crowded_scheduler; /* The entries at which the occupancy gate closes. */
} lp_model;

/* The facts say how many registers the program's own state takes up. */
void lp_model_compile(const lp_scenario *scenario, const lp_source_facts *facts, lp_model *out);

/* The same for each of several. The caller frees them. */
lp_model *lp_models_compile(const lp_scenario *scenarios, size_t count,
                            const lp_source_facts *facts);

/* The most entries of a resource that any instruction may find taken. */
static inline uint32_t lp_model_capacity(const lp_model *model, lp_resource_id id)
{
    return LP_MAX(model->weights[false].size[id], model->weights[true].size[id]);
}

/* The cache that a fetch or a data access meets at a level above DRAM. */
static inline lp_cache_id lp_cache_at(lp_level level, bool is_fetch)
{
    return level == LP_LEVEL_L1 && is_fetch ? LP_L1I : (lp_cache_id)(LP_L1D + level);
}

/* What a level adds to a data access that reaches it. */
static inline uint32_t lp_level_latency(const lp_model *model, lp_level level)
{
    return level == LP_LEVEL_DRAM ? model->dram.latency
                                  : model->caches[lp_cache_at(level, false)].latency;
}

/* A recording gives only a load's latency. This is the level whose own is nearest. */
static inline lp_level lp_level_of_latency(const lp_model *model, uint32_t cycles)
{
    uint32_t reached = model->caches[LP_L1D].latency;
    lp_level level = LP_LEVEL_L1;
    for (lp_level next = LP_LEVEL_L2; next < LP_LEVEL_COUNT; next++) {
        uint32_t step = lp_level_latency(model, next);
        if (step && cycles > reached + step / 2) level = next;
        reached += step;
    }
    return level;
}

/* From a load's issue to its data, when `level` holds the line and nothing queues. DRAM has to open
 * its row. */
uint32_t lp_load_to_use(const lp_machine *machine, lp_level level);

/* `keep` 1024ths of `cycles`, plus the rounding remainder that the static instruction's `earlier`
 * correct-path executions left over. So 30% off a latency of 1 gives 1 in seven times out of ten.
 */
static inline uint32_t lp_shrink(uint32_t cycles, uint32_t keep, uint32_t earlier)
{
    uint64_t kept = (uint64_t)cycles * keep;
    return (uint32_t)((((earlier * kept) & (LP_KEEP_ALL - 1)) + kept) >> LP_KEEP_BITS);
}

/* A latency of this kind, after `faster`, `scale` and `add`. */
static inline uint32_t lp_weigh(const lp_weights *weights, lp_edge_kind kind, uint32_t cycles,
                                uint32_t earlier)
{
    return lp_shrink(cycles, weights->keep[kind], earlier) + weights->added[kind];
}

/* The same for a wait, which is no edge at all if it takes no time. */
static inline uint32_t lp_weigh_wait(const lp_weights *weights, lp_edge_kind kind, uint32_t cycles,
                                     uint32_t earlier)
{
    return cycles ? lp_weigh(weights, kind, cycles, earlier) : 0;
}

/* The weights of a dependence, given those of the micro-op that waits. */
static inline const lp_weights *lp_edge_weights(const lp_model *model, const lp_weights *own,
                                                bool is_from_source)
{
    return is_from_source && own == &model->weights[true] ? &model->sourced : own;
}

/* What a wait for the micro-op's unit is blamed on. */
static inline lp_edge_kind lp_unit_kind(const lp_op *op)
{
    return op->divider == LP_ACCELERATOR ? LP_EDGE_REPLACED : LP_EDGE_DIVIDER;
}

/* How long a divide holds its divider. */
static inline uint32_t lp_divider_interval(const lp_weights *weights, const lp_op *op,
                                           uint32_t earlier)
{
    if (op->divider == LP_ACCELERATOR)
        return lp_weigh(weights, LP_EDGE_REPLACED, weights->interval[LP_ACCELERATOR], earlier);
    int latency = (int)weights->latency[op->latency_row] + op->extra_latency;
    int interval = LP_MAX((int)weights->interval[op->divider] + op->extra_interval, 1);
    return lp_shrink((uint32_t)LP_MIN(interval, latency), weights->interval_keep[op->divider],
                     earlier) +
           weights->added[LP_EDGE_DIVIDER];
}

/* The part of the issue queue that a micro-op waits in, if it issues. A store's data has none. */
static inline lp_scheduler_id lp_scheduler_of(const lp_op *op)
{
    if (op->flags & (LP_LOADS | LP_OPENS_STORE | LP_CLOSES_STORE))
        return op->flags & (LP_LOADS | LP_OPENS_STORE) ? LP_MEMORY_SCHEDULER : LP_WHOLE_QUEUE;
    return op->kind == LP_EDGE_FP || op->kind == LP_EDGE_FP_DIV ? LP_FP_SCHEDULER
                                                                : LP_INT_SCHEDULER;
}

/* Whether it takes an entry of that scheduler. */
static inline bool lp_enters_scheduler(const lp_weights *weights, const lp_op *op,
                                       lp_scheduler_id id)
{
    return lp_op_is(op, LP_ISSUES) && weights->scheduler_entry[lp_scheduler_of(op)] >> 8 * id & 1;
}

static inline uint32_t lp_scheduler_size(const lp_weights *weights, lp_scheduler_id id)
{
    return (uint16_t)(weights->scheduler_sizes[id % 2] >> id / 2 * 16);
}

/* Whether the micro-op asks for its write-back only when its result comes, after the quicker ones.
 */
static inline bool lp_writes_back_late(const lp_weights *weights, const lp_op *op, uint64_t latency)
{
    return weights->writeback_width != LP_UNLIMITED && latency > 1 && !lp_op_is(op, LP_LOADS) &&
           lp_op_writes_back(op);
}

/* From a squash to the next dispatch, for undoing so many slots. */
static inline uint32_t lp_recovery_cycles(const lp_weights *weights, uint32_t slots)
{
    slots += weights->renamed_ahead;
    uint32_t cycles =
        (slots + weights->squash_width - 1) / weights->squash_width + weights->recovery_delay;
    return ((cycles * weights->keep[LP_EDGE_RECOVERY] + LP_KEEP_ALL / 2) >> LP_KEEP_BITS) +
           weights->added[LP_EDGE_RECOVERY];
}
#endif
