/* graph/graph.h: flows and costs to event times and critical paths, for all lanes in one pass.
 * A lane's result is bit-identical whatever the other lanes, the threads, the instruction set of
 * the kernel and the size of the source's batches. docs/model.md states the rules. */
#ifndef LP_GRAPH_GRAPH_H
#define LP_GRAPH_GRAPH_H
#include "costs/replay.h"
#include "graph/sink.h"
#include "graph/stack_cycles.h"
#include "graph/stretches.h"

/* Consecutive measured instructions, of which each stands for `weight` of a longer run. */
typedef struct {
    uint64_t instructions; /* Not 0. */
    double weight;
    /* It is the first of a stretch, and not the last part. The traceback lags by about a window, so
     * the stretch before it is ended only when this part is. */
    bool opens_stretch;
} lp_graph_part;

typedef struct {
    unsigned threads;   /* 0 for one on each CPU. */
    const char *simd;   /* "scalar", "avx2", "avx512" or "neon"; NULL or "" for the best. */
    bool quick;         /* The same cycles, without their critical path. */
    size_t stack_lanes; /* So many of the first lanes are traced by call stack, if the source has
                           those. */
    /* Receives the vertices and edges of the lane `sink_lane`, from one thread at a time. */
    const lp_graph_sink *sink;
    size_t sink_lane;
    /* Called now and then, on any one thread, with the instructions read so far. False ends the run
     * early, with the results up to there. */
    bool (*progress)(void *context, uint64_t instructions);
    void *progress_context;
    /* With any, the source is these parts, each after any warm-up, and totals are weighted. */
    const lp_graph_part *parts;
    size_t part_count;
} lp_graph_options;

/* The shortcuts of a pass that times many lanes at once (graph/doubt.h). */
typedef enum { LP_DOUBT_ORDER, LP_DOUBT_WRONG_PATH, LP_DOUBT_COUNT } lp_doubt;

typedef struct {
    uint64_t cycles;
    uint64_t by_kind[LP_EDGE_KIND_COUNT]; /* Sums to `cycles`. */
    /* How often the path crosses a full window (ROB, IQ, ...), whose edges weigh nothing. */
    uint64_t crossings[LP_EDGE_KIND_COUNT];
    uint64_t edges_from_sources; /* Out of what `from` selects, into what `where` does. */
    uint64_t seams;              /* Cuts at which two traced segments did not join. */
    uint64_t doubtful_cycles[LP_DOUBT_COUNT];
    lp_cost_counts counts;
    uint64_t wrong_path_slots;            /* Dispatched and squashed. */
    uint64_t wrong_path_misses;           /* Loads that issued and missed L1D, */
    uint64_t useful_wrong_path_misses;    /* and the correct path then used these lines. */
    uint64_t mispredictions_without_path; /* Taken to have fetched nothing until they resolved. */
    uint64_t late_prefetches[LP_CACHE_COUNT]; /* Useful, but still on their way when needed. */
} lp_lane_result;

typedef struct lp_place_cycles lp_place_cycles;

typedef struct {
    uint64_t instructions, warmup_instructions, wrong_path_instructions, micro_ops;
    const char *kernel; /* The instruction set that ran. */
    bool traced;        /* Otherwise nothing is charged to any kind or place. */
    size_t lane_count;
    lp_lane_result *lanes;
    size_t static_count;  /* Static instructions in the source's code table. */
    uint64_t *executions; /* By static instruction, over the measured correct path. */
    lp_place_cycles *places;
    size_t stack_lanes;
    lp_stack_cycles **stacks; /* One for each of those. */
    /* Only with parts, and not weighted. */
    uint64_t modelled_instructions;
    size_t part_count;
    uint64_t *part_cycles;  /* By lane, then by part. */
    lp_stretches stretches; /* Of the first lane, if it is traced and any part opens one. */
} lp_graph_result;

/* Reads the source to its end. On success the caller owns *out. */
lp_status lp_graph_run(lp_source *source, const lp_scenario *lanes, size_t lane_count,
                       const lp_graph_options *options, lp_graph_result **out, lp_error *err);
void lp_graph_result_free(lp_graph_result *result); /* Accepts NULL. */

/* The cycles of a lane's critical path that are charged to one static instruction. Over all
 * instructions they sum to the lane's cycles; with parts, only nearly. */
uint64_t lp_graph_cycles_at(const lp_graph_result *result, size_t lane, uint32_t id);
#endif
