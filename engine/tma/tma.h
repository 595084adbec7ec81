/* engine/tma/tma.h: top-down analysis of a timed recording, counted from every dispatch slot in one
 * pass, with reattribution, cycle stacks and symptoms. docs/top-down.md gives the method. */
#ifndef LP_ENGINE_TMA_TMA_H
#define LP_ENGINE_TMA_TMA_H
#include "engine/bottlenecks.h"
#include "engine/breakdown.h"
#include "engine/tma/tree.h"
#include "mfir/timed/reader.h"

/* Each level of each tree sums to `total`. */
typedef struct {
    uint64_t total;
    uint64_t counted[LP_TMA_NODE_COUNT];                  /* By what dispatch saw. */
    uint64_t reattributed[LP_TMA_NODE_COUNT];             /* By cause. */
    uint64_t shadows[LP_TMA_NODE_COUNT][LP_SHADOW_COUNT]; /* The counted leaves, divided. */
    uint64_t instructions;
} lp_tma_slots;

/* In cycles. Over all instructions, each stack sums to the run's. */
typedef struct {
    double at_commit[LP_COMMIT_PART_COUNT];
    double at_dispatch[LP_DISPATCH_PART_COUNT];
} lp_cycle_stacks;

/* The cycles that instances of an instruction suffered a symptom. Instances overlap in time. */
typedef struct {
    uint64_t cycles, instances;
    uint64_t worst_cycles;
    int64_t worst_flow, worst_cycle; /* When the worst began. */
} lp_symptom_tally;

/* What one static instruction is charged with. */
typedef struct {
    lp_tma_slots slots;
    lp_cycle_stacks stacks;
    lp_symptom_tally symptoms[LP_TMA_SYMPTOM_COUNT];
} lp_tma_account;

typedef struct {
    int64_t first_cycle, end_cycle;
    lp_tma_slots slots;
} lp_tma_interval;

/* Microflow's estimate: a core-bound slot soon after a misprediction's squash is its doing. */
typedef struct {
    uint64_t window_cycles;
    uint64_t slots; /* Core bound, and within the window. */
    double share;   /* Of all core-bound slots. */
    double chance;  /* The share of all cycles that are within a window: what no link would give. */
    uint64_t bad_speculation; /* With those slots added. */
} lp_squash_proximity;

typedef struct {
    const lp_code *code; /* The recording's. */
    uint64_t width, cycles;
    lp_tma_slots slots;
    lp_cycle_stacks stacks;
    /* By where they were counted, and by what a misprediction had to do with them: all slots, and
     * those that became its side effects. */
    uint64_t held[LP_TMA_NODE_COUNT][LP_MOVE_COUNT], moves[LP_TMA_NODE_COUNT][LP_MOVE_COUNT];
    uint64_t wrong_path_held; /* All of the first but LP_STAYS. */
    /* The slots that were counted under one node of level 1 and end up under another, or the same.
     */
    uint64_t matrix[LP_TMA_NODE_COUNT][LP_TMA_NODE_COUNT];
    lp_squash_proximity proximity;
    LP_ARRAY(lp_tma_interval) intervals;
    /* By instruction id, NULL where nothing is charged. The last is for what has no instruction. */
    LP_ARRAY(lp_tma_account *) accounts;
    lp_names assumptions; /* What the recording lacks, and what stands in for it. */
} lp_tma;

enum { LP_TMA_DEFAULT_INTERVALS = 20, LP_TMA_MAX_INTERVALS = 10000, LP_TMA_DEFAULT_WINDOW = 50 };

/* Zero is the default of every field. */
typedef struct {
    size_t intervals; /* At most this many, of equal length but for the last. */
    uint64_t window_cycles;
    /* Called now and then, with the flows so far. False fails with LP_INTERRUPTED. */
    bool (*progress)(void *context, size_t done, size_t total);
    void *progress_context;
} lp_tma_options;

/* On success the caller owns *out, which the file behind `timed` must outlive. */
lp_status lp_tma_run(lp_timed *timed, const lp_tma_options *options, lp_tma **out, lp_error *err);
void lp_tma_free(lp_tma *tma); /* Accepts NULL. */

/* The nodes that the recording shows enough of to ask what fixing each would gain. */
lp_node_set lp_tma_suspects(const lp_tma *tma);
/* Reattributes again, by these causes. If they are NULL or not known it goes by the recording
 * alone, as lp_tma_run() does. */
void lp_tma_reattribute(lp_tma *tma, const lp_bottlenecks *found);

typedef struct {
    lp_hot_place place; /* Its `instruction` is NULL for what has none. `cycles` is unused. */
    lp_tma_slots slots;
    lp_cycle_stacks stacks;
} lp_tma_place;

typedef LP_ARRAY(lp_tma_place) lp_tma_places;
typedef enum { LP_RANK_BY_SLOTS, LP_RANK_AT_COMMIT, LP_RANK_AT_DISPATCH } lp_tma_rank;

/* Every place that is charged with something, the largest first. They sum to the whole. */
lp_tma_places lp_tma_places_of(const lp_tma *tma, lp_grouping by, lp_tma_rank rank);
void lp_tma_places_free(lp_tma_places *places);
/* The sum of a stack; for LP_RANK_BY_SLOTS, the slots. */
double lp_tma_size_of(const lp_tma_slots *slots, const lp_cycle_stacks *stacks, lp_tma_rank rank);

typedef struct {
    uint32_t instruction;
    lp_symptom_tally tally;
} lp_tma_leader;

/* Puts up to `count` instructions in `leaders`, those with most cycles first, and returns how many.
 * *all is the tally of all instructions together. */
size_t lp_tma_leaders(const lp_tma *tma, lp_tma_symptom symptom, lp_tma_leader *leaders,
                      size_t count, lp_symptom_tally *all);
#endif
