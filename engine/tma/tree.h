/* engine/tma/tree.h: the categories of top-down analysis, and the parts of the cycle stacks. */
#ifndef LP_ENGINE_TMA_TREE_H
#define LP_ENGINE_TMA_TREE_H
#include "mfir/schema/timed.h"

/* Each node comes after its parent, as it is drawn. Slots are counted at level 3.
 *    enumerator, level, key, label */
#define LP_TMA_NODES(X) \
    X(RETIRING, 1, retiring, "retiring") \
    X(LIGHT, 2, light_operations, "first slots of instructions") \
    X(INTEGER, 3, integer, "integer") \
    X(VECTOR, 3, fp_and_vector, "floating point and vector") \
    X(ACCESSES, 3, loads_and_stores, "loads and stores") \
    X(BRANCHES, 3, branches, "branches") \
    X(OTHER_OPERATIONS, 3, other_operations, "other") \
    X(HEAVY, 2, heavy_operations, "further slots of instructions") \
    X(FURTHER_SLOTS, 3, further_slots, "further slots") \
    X(BAD_SPECULATION, 1, bad_speculation, "bad speculation") \
    X(MISPREDICTS, 2, branch_mispredicts, "mispredictions") \
    X(CONDITIONAL, 3, conditional_branches, "conditional branches") \
    X(INDIRECT, 3, indirect_branches, "indirect branches") \
    X(RETURNS, 3, returns, "returns") \
    X(OTHER_BRANCHES, 3, other_branches, "other") \
    X(SIDE_EFFECTS, 3, side_effects, "their side effects") \
    X(CLEARS, 2, machine_clears, "machine clears") \
    X(MEMORY_ORDER, 3, memory_order, "memory order") \
    X(VALUES, 3, value_mispredicts, "value mispredictions") \
    X(OTHER_CLEARS, 3, other_clears, "other") \
    X(FRONTEND, 1, frontend_bound, "front-end bound") \
    X(FETCH_LATENCY, 2, fetch_latency, "fetch latency") \
    X(ICACHE, 3, icache_misses, "instruction cache and TLB") \
    X(MISPREDICT_RESTEERS, 3, mispredict_resteers, "refill after a misprediction") \
    X(CLEAR_RESTEERS, 3, clear_resteers, "refill after a clear") \
    X(UNRESOLVED, 3, unresolved_branches, "until a misprediction is found") \
    X(BTB, 3, btb_misses, "BTB misses") \
    X(END_OF_RUN, 3, end_of_run, "nothing left to fetch") \
    X(OTHER_LATENCY, 3, other_latency, "other") \
    X(FETCH_BANDWIDTH, 2, fetch_bandwidth, "fetch bandwidth") \
    X(TAKEN_BRANCHES, 3, taken_branches, "taken branches") \
    X(FETCH_WIDTH, 3, fetch_width, "fetch width") \
    X(BACKEND, 1, backend_bound, "back-end bound") \
    X(MEMORY, 2, memory_bound, "memory bound") \
    X(L1, 3, l1_bound, "L1 hits and forwarding") \
    X(DTLB, 3, dtlb_misses, "data TLB") \
    X(MSHRS, 3, mshrs_full, "waiting for an MSHR") \
    X(L2, 3, l2_bound, "L2") \
    X(LLC, 3, llc_bound, "LLC") \
    X(DRAM, 3, dram_bound, "DRAM") \
    X(STORES, 3, store_bound, "store queue") \
    X(OTHER_LOADS, 3, other_loads, "loads, level unknown") \
    X(CORE, 2, core_bound, "core bound") \
    X(DIVIDER, 3, divider, "divider") \
    X(PORTS, 3, ports, "ports") \
    X(EXECUTION, 3, execution_latency, "execution latency") \
    X(SERIALIZING, 3, serializing, "serializing instructions") \
    X(OTHER_CORE, 3, other_core, "other")

/* Why a lost slot is bad speculation after all.
 *    enumerator, key, label */
#define LP_TMA_MOVES(X) \
    X(REFILL, refill, "refill after a misprediction") \
    X(FETCH, wrong_path_fetch, "fetch was on the wrong path") \
    X(IQ, wrong_path_iq, "the wrong path held the issue queue") \
    X(QUEUES, wrong_path_queues, "the wrong path held another queue") \
    X(PORT, wrong_path_port, "the wrong path held a port") \
    X(DIVIDER, wrong_path_divider, "the wrong path held a divider") \
    X(MSHR, wrong_path_mshr, "the wrong path held an MSHR")

/* What a cycle went to, seen from commit. The parts from PORTS on are waits of the oldest slot.
 *    enumerator, key, label */
#define LP_COMMIT_PARTS(X) \
    X(COMMITTING, committing, "committing") \
    X(FLUSH, flush, "squash") \
    X(FETCH, fetch, "fetch") \
    X(PORTS, ports, "ports") \
    X(EXECUTION, execution, "execution") \
    X(DIVIDER, divider, "divider") \
    X(L1, l1, "L1") \
    X(DTLB, dtlb, "TLB") \
    X(MSHRS, mshr, "MSHR") \
    X(L2, l2, "L2") \
    X(LLC, llc, "LLC") \
    X(DRAM, dram, "DRAM") \
    X(LOAD, load, "load")

/*    enumerator, key, label */
#define LP_TMA_SYMPTOMS(X) \
    X(IQ_FULL, iq_full, "issue queue full") \
    X(DATA_CACHE, data_cache_stall, "data-cache stall") \
    X(ROB_DRAIN, rob_drain, "ROB drain") \
    X(FETCH, fetch_starvation, "fetch starvation")

#define LP_AS_TMA_NODE(enumerator, ...) LP_TMA_##enumerator,
#define LP_AS_TMA_MOVE(enumerator, ...) LP_MOVE_##enumerator,
#define LP_AS_COMMIT_PART(enumerator, ...) LP_PART_##enumerator,
#define LP_AS_TMA_SYMPTOM(enumerator, ...) LP_TMA_SYMPTOM_##enumerator,
typedef enum { LP_TMA_NODES(LP_AS_TMA_NODE) LP_TMA_NODE_COUNT } lp_tma_node;
typedef enum { LP_TMA_MOVES(LP_AS_TMA_MOVE) LP_MOVE_COUNT, LP_STAYS = LP_MOVE_COUNT } lp_tma_move;
typedef enum { LP_COMMIT_PARTS(LP_AS_COMMIT_PART) LP_COMMIT_PART_COUNT } lp_commit_part;
typedef enum { LP_TMA_SYMPTOMS(LP_AS_TMA_SYMPTOM) LP_TMA_SYMPTOM_COUNT } lp_tma_symptom;

/* What a cycle went to, seen from dispatch: an lp_stall, or one of these. */
enum { LP_PART_DISPATCHING = LP_STALL_COUNT, LP_PART_WRONG_PATH, LP_DISPATCH_PART_COUNT };

enum { LP_TMA_LEVELS = 3 };

typedef struct {
    const char *key, *label;
} lp_tma_name;

extern const lp_tma_name lp_tma_node_names[LP_TMA_NODE_COUNT];
extern const lp_tma_name lp_tma_move_names[LP_MOVE_COUNT];
extern const lp_tma_name lp_commit_part_names[LP_COMMIT_PART_COUNT];
extern const lp_tma_name lp_dispatch_part_names[LP_DISPATCH_PART_COUNT];
extern const lp_tma_name lp_tma_symptom_names[LP_TMA_SYMPTOM_COUNT];

unsigned lp_tma_level(lp_tma_node node);
/* The node itself, or its ancestor at a higher level. */
lp_tma_node lp_tma_ancestor(lp_tma_node node, unsigned level);
#endif
