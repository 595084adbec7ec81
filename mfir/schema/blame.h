/* mfir/schema/blame.h: the one vocabulary in which lost time is blamed. It is a tree, that of
 * top-down analysis. Each kind of edge (edge_kind.h) hangs on a node, each cause of `why` on a
 * kind, and whatever hangs on a node has the group and the colour of that node. For example, the
 * cause dram_service is part of the kind dram, which is under dram_bound, and so in the group
 * "memory".
 *
 * Users' scripts depend on every name here. */
#ifndef LP_MFIR_SCHEMA_BLAME_H
#define LP_MFIR_SCHEMA_BLAME_H
#include "mfir/schema/edge_kind.h"

/* The top-down tree. Each node comes after its parent, as it is drawn. Slots are counted at
 * level 3. enumerator, level, name, words */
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
    X(LOAD_LATENCY, 3, load_latency, "latency of L1 hits") \
    X(SERIALIZING, 3, serializing, "serializing instructions") \
    X(KERNEL, 3, kernel, "system calls and page faults") \
    X(OTHER_CORE, 3, other_core, "other")

/* A group is a node and all below it. The last has no node of its own, and takes the rest.
 *    enumerator, name, words, lp_tma_node, its colour in the pages' palette */
#define LP_BLAME_GROUPS(X) \
    X(SPECULATION, speculation, "speculation", BAD_SPECULATION, 3) \
    X(FRONT_END, front_end, "front end", FRONTEND, 4) \
    X(MEMORY, memory, "memory", MEMORY, 0) \
    X(EXECUTION, execution, "execution", CORE, 2) \
    X(STAGES, stages, "width and stages", NODE_COUNT, 1)

/* Why dispatch leaves a slot empty. Recordings hold these numbers, so no row may move. The last is
 * any other reason, or one that is not known.
 *    enumerator, name, words */
#define LP_STALLS(X) \
    X(FRONTEND, frontend, "fetch") \
    X(RECOVERY, recovery, "recovery") \
    X(ROB, rob, "ROB") \
    X(IQ, iq, "IQ") \
    X(LQ, lq, "LQ") \
    X(SQ, sq, "SQ") \
    X(REGISTERS, registers, "registers") \
    X(SERIALIZE, serialize, "serializing") \
    X(THROTTLE, throttle, "throttle") \
    X(BACKEND, backend, "back end")

/* What a cycle went to, seen from commit. The parts from PORTS on are waits of the oldest slot.
 *    enumerator, name, words, lp_tma_node */
#define LP_COMMIT_PARTS(X) \
    X(COMMITTING, committing, "committing", RETIRING) \
    X(FLUSH, flush, "squash", BAD_SPECULATION) \
    X(FETCH, fetch, "fetch", FRONTEND) \
    X(PORTS, ports, "ports", PORTS) \
    X(EXECUTION, execution, "execution", EXECUTION) \
    X(DIVIDER, divider, "divider", DIVIDER) \
    X(KERNEL, kernel, "kernel", KERNEL) \
    X(L1, l1, "L1", LOAD_LATENCY) \
    X(DTLB, dtlb, "TLB", DTLB) \
    X(MSHRS, mshr, "MSHR", MSHRS) \
    X(L2, l2, "L2", L2) \
    X(LLC, llc, "LLC", LLC) \
    X(DRAM, dram, "DRAM", DRAM) \
    X(LOAD, load, "load", OTHER_LOADS)

/* What `why` sums the causes by, and looks for findings in.
 *    enumerator, name, what its cycles go to */
#define LP_TOPICS_OF_TIME(X) \
    X(WIDTH, width, "pipeline width") \
    X(FRONT_END, front_end, "fetch and decode") \
    X(TAKEN, taken_branch, "taken branches") \
    X(ICACHE, icache, "instruction-cache misses") \
    X(BTB, btb, "BTB misses") \
    X(BRANCH, branch, "mispredictions") \
    X(RETURN_STACK, return_stack, "return-stack damage") \
    X(RECOVERY, recovery, "undoing wrong paths") \
    X(REPLAY, replay, "replays") \
    X(PORT, port, "waits for a port") \
    X(EXECUTE, execute, "execution") \
    X(DIVIDE, divide, "divides") \
    X(MEMORY, memory, "data-cache misses") \
    X(KERNEL, kernel, "system calls and page faults") \
    X(OTHER, other, "other waits")

/* What a walk back through a recording can see. Each is part of the nearest kind of edge.
 *    enumerator, name, what the flow is doing, lp_edge_kind, lp_time_topic */
#define LP_CAUSES(X) \
    X(DISPATCH, dispatch, "takes its turn to dispatch", DISPATCH_WIDTH, WIDTH) \
    X(COMMIT, commit, "takes its turn to commit", COMMIT_WIDTH, WIDTH) \
    X(FETCH, fetch, "takes its turn to be fetched", FETCH_WIDTH, FRONT_END) \
    X(TAKEN, taken_branch, "is a taken branch, at which fetch breaks off", TAKEN_BRANCH, TAKEN) \
    X(DECODE, decode, "goes through decode", DECODE, FRONT_END) \
    X(ICACHE, icache, "waits for its instruction line", ICACHE, ICACHE) \
    X(BTB, btb, "missed the BTB, so decode redirects fetch", BTB, BTB) \
    X(MISPREDICT, mispredict, "was mispredicted, and the front end refills", MISPREDICT, BRANCH) \
    X(RETURN_STACK, return_stack, "met a damaged stack, and the front end refills", MISPREDICT, \
      RETURN_STACK) \
    X(RECOVERY, recovery, "has its wrong path undone", RECOVERY, RECOVERY) \
    X(REPLAY, replay, "is fetched again after a squash", MEMORY_ORDER, REPLAY) \
    X(QUEUE, queue, "waits to enter the back end", ROB, OTHER) \
    X(SCHEDULE, schedule, "goes from dispatch to issue", PIPELINE, EXECUTE) \
    X(PORT, port, "is ready, and waits for a port", PORT, PORT) \
    X(IN_ORDER, in_order, "waits for older instructions to issue", IN_ORDER, WIDTH) \
    X(DIVIDER, divider, "is ready, and waits for a divider", DIVIDER, DIVIDE) \
    X(DIVIDE, divide, "divides", INT_DIV, DIVIDE) \
    X(EXECUTE, execute, "executes", INT_ALU, EXECUTE) \
    X(LOAD, load, "reads L1", L1D, EXECUTE) \
    X(FORWARD, forward, "takes its data from a store", STORE_FORWARD, EXECUTE) \
    X(SLOW_FORWARD, slow_forward, "waits for a store that cannot forward to it", STORE_FORWARD, \
      EXECUTE) \
    X(STORE, store, "waits to leave the store queue", STORE_RATE, PORT) \
    X(TLB, tlb, "waits for its address to be translated", TLB, MEMORY) \
    X(MSHR, mshr, "waits for an MSHR", MSHR, MEMORY) \
    X(MISS, miss, "waits for its line", DRAM, MEMORY) \
    X(L2, l2, "waits for its line from L2", L2, MEMORY) \
    X(LLC, llc, "waits for its line from the last-level cache", LLC, MEMORY) \
    X(DRAM, dram, "waits for its line from DRAM", DRAM, MEMORY) \
    X(LOOKUP, lookup, "misses in each cache", DRAM, MEMORY) \
    X(DRAM_QUEUE, dram_queue, "waits in the DRAM queue", DRAM_QUEUE, MEMORY) \
    X(DRAM_SERVICE, dram_service, "is served by its DRAM bank", DRAM, MEMORY) \
    X(DRAM_RETURN, dram_return, "has its line on the way back from DRAM", DRAM, MEMORY) \
    X(KERNEL, kernel, "waits for the kernel", KERNEL, KERNEL) \
    X(UNKNOWN, unknown, "waits for something that the recording does not show", SEAM, OTHER)

#define LP_AS_TMA_NODE(enumerator, ...) LP_TMA_##enumerator,
#define LP_AS_BLAME_GROUP(enumerator, ...) LP_GROUP_##enumerator,
#define LP_AS_STALL(enumerator, ...) LP_STALL_##enumerator,
#define LP_AS_COMMIT_PART(enumerator, ...) LP_PART_##enumerator,
#define LP_AS_TIME(enumerator, ...) LP_TIME_##enumerator,
#define LP_AS_CAUSE(enumerator, ...) LP_CAUSE_##enumerator,
typedef enum { LP_TMA_NODES(LP_AS_TMA_NODE) LP_TMA_NODE_COUNT } lp_tma_node;
typedef enum { LP_BLAME_GROUPS(LP_AS_BLAME_GROUP) LP_GROUP_COUNT } lp_blame_group;
typedef enum { LP_STALLS(LP_AS_STALL) LP_STALL_COUNT, LP_STALL_NONE = LP_STALL_COUNT } lp_stall;
typedef enum { LP_COMMIT_PARTS(LP_AS_COMMIT_PART) LP_COMMIT_PART_COUNT } lp_commit_part;
typedef enum { LP_TOPICS_OF_TIME(LP_AS_TIME) LP_TIME_COUNT } lp_time_topic;
typedef enum { LP_CAUSES(LP_AS_CAUSE) LP_CAUSE_COUNT } lp_cause;

enum { LP_TMA_LEVELS = 3 };

/* A name for scripts, and words for people. */
typedef struct {
    const char *name, *words;
} lp_term;
#define LP_AS_TERM(enumerator, name, ...) {#name, LP_FIRST_OF(__VA_ARGS__, )},
#define LP_FIRST_OF(first, ...) first

extern const lp_term lp_tma_node_terms[LP_TMA_NODE_COUNT], lp_group_terms[LP_GROUP_COUNT],
    lp_commit_part_terms[LP_COMMIT_PART_COUNT], lp_time_terms[LP_TIME_COUNT],
    lp_cause_terms[LP_CAUSE_COUNT];
extern const char *const lp_stall_words[]; /* Their names; ends with NULL. */

unsigned lp_tma_level(lp_tma_node node);
/* The node itself, or its ancestor at a higher level. */
lp_tma_node lp_tma_ancestor(lp_tma_node node, unsigned level);
lp_blame_group lp_group_of(lp_tma_node node);
unsigned lp_group_colour(lp_blame_group group);

lp_tma_node lp_node_of_kind(lp_edge_kind kind);
lp_tma_node lp_node_of_part(lp_commit_part part);
lp_stall lp_stall_of_kind(lp_edge_kind kind);
lp_edge_kind lp_kind_of_cause(lp_cause cause);
lp_time_topic lp_topic_of(lp_cause cause);

static inline lp_blame_group lp_group_of_kind(lp_edge_kind kind)
{
    return lp_group_of(lp_node_of_kind(kind));
}
#endif
