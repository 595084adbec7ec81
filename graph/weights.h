/* graph/weights.h: a scenario as the numbers that the edge rules read. */
#ifndef LP_GRAPH_WEIGHTS_H
#define LP_GRAPH_WEIGHTS_H
#include "scenarios/scenario.h"

/* Each window holds a slot back until an older one has freed an entry. */
typedef enum {
    LP_WINDOW_FTQ,
    LP_WINDOW_FETCH_QUEUE,
    LP_WINDOW_ROB,
    LP_WINDOW_LQ,
    LP_WINDOW_SQ,
    LP_WINDOW_INT_REGS,
    LP_WINDOW_FP_REGS,
    LP_WINDOW_THROTTLE,
    LP_WINDOW_BLOCKS,
    LP_WINDOW_COUNT
} lp_window;

enum { LP_UNLIMITED = 1 << 30 };

/* One list of fields makes both a lane's own struct and the kernel's struct of vectors.
 * A switch is all ones or 0, so that it can mask a time. A `keep` is in 1024ths (lp_shrink). */
#define LP_WEIGHT_FIELDS(type) \
    type fetch_width, dispatch_width, issue_width, commit_width, taken_branches, iq; \
    type window[LP_WINDOW_COUNT]; \
    type decode_depth, branch_penalty, btb_penalty, value_penalty, squash_width; \
    type latency[LP_OP_CLASS_COUNT], keep[LP_OP_CLASS_COUNT], ports[LP_OP_CLASS_COUNT]; \
    type port_count[LP_OP_CLASS_COUNT]; \
    type forward_latency, forward_fail_penalty; \
    type level_keep[LP_LEVEL_COUNT], tlb_keep, icache_keep, recovery_keep; \
    type block_format, block_fetch_bytes, block_writes, block_keep; \
    /* Switches: */ \
    type data_edges, store_edges, memory_order, in_order, serializes, limits_ports; \
    type limits_dividers, limits_mshrs, limits_dram, stores_wait; \
    type ideal_fetch, ideal_branch, ideal_memory, wrong_path, ras_fix, throttles;

typedef struct {
    LP_WEIGHT_FIELDS(uint32_t)
} lp_weights;

/* `selected` gives the weights where the scenario's `where` matches, so with its edits. */
lp_weights lp_weights_of(const lp_scenario *scenario, bool selected, uint32_t int_registers,
                         uint32_t fp_registers);
#endif
