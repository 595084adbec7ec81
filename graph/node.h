/* graph/node.h: the shape of the graph, which lanes share. A node is a micro-op after fusion,
 * with its dependences given as distances back to older nodes. */
#ifndef LP_GRAPH_NODE_H
#define LP_GRAPH_NODE_H
#include "base/alloc.h"
#include "mfir/schema/instruction.h"

enum {
    /* The largest window of any kind, which is also what removing a window's edge gives. */
    LP_MAX_WINDOW = 8192,
    /* A slot holds at most two nodes, so anything further back has committed. */
    LP_MAX_DISTANCE = 2 * LP_MAX_WINDOW + 2,
    /* The traceback follows a path this many nodes before it trusts it. Shorter overlaps leave
     * seams on real programs. */
    LP_OVERLAP = 4096
};

enum lp_node_flags {
    LP_NODE_OPENS_SLOT = 1 << 0,
    LP_NODE_CLOSES_SLOT = 1 << 1,
    LP_NODE_ISSUES = 1 << 2,
    LP_NODE_FUSED = 1 << 3,       /* Made of two flows: `flow` and the next. */
    LP_NODE_BRANCH = 1 << 4,      /* The last node of a branch. */
    LP_NODE_ENDS_STORE = 1 << 5,  /* The last node of a store. */
    LP_NODE_AFTER_SPLIT = 1 << 6, /* Its store has an address node, just before its last. */
    LP_NODE_AFTER_PART = 1 << 7,  /* Its store covers only part of it. */

    LP_NODE_PREFETCH = 1 << 18, /* A load that does not wait for its line. */
    LP_NODE_WARMED = 1 << 19,   /* A load that a warm-up has taught to wait for its store. */

    /* These describe a whole slot, and are set on the node that opens it. */
    LP_SLOT_LOAD = 1 << 8,
    LP_SLOT_STORE = 1 << 9,
    LP_SLOT_INT = 1 << 10,
    LP_SLOT_FP = 1 << 11,
    LP_SLOT_SYSTEM = 1 << 12,
    LP_SLOT_TAKEN = 1 << 13,
    LP_SLOT_OPENS_FLOW = 1 << 14,
    LP_SLOT_BLOCK = 1 << 15,       /* `flow` starts a fetch block, */
    LP_SLOT_AFTER_TAKEN = 1 << 16, /* which a taken branch led to. */
    LP_SLOT_SECOND_BLOCK = 1 << 17 /* The flow that is fused in starts one. */
};

typedef struct {
    uint32_t instruction; /* Its static instruction; the second, when fused. */
    uint32_t flow;        /* Index in the tile. */
    uint32_t access;      /* Index in the tile of its own access, or else of the next one. */
    uint32_t flags;
    uint16_t producers[LP_MAX_SOURCES];
    uint16_t store_distance; /* To the last node of the youngest older store that overlaps it. */
    uint16_t stores_back;    /* 1 when that is the latest store; 0 when there is none. */
    uint8_t op_class, extra_latency, producer_count;
    uint8_t slot_issues; /* On the node that opens a slot: its issue-queue entries. */
} lp_node;

/* What follows a correct-path branch. */
typedef struct {
    uint64_t target;
    uint32_t first_node, node_count, slot_count; /* Of its recorded wrong path. */
    uint32_t first_flow, end_flow, first_access, end_access;
    bool divides;
} lp_fork;

/* One tile. Empty when zeroed. */
typedef struct {
    /* The correct path: first the last `history` nodes of earlier tiles, then this tile's. */
    LP_ARRAY(lp_node) nodes;
    size_t history;
    uint64_t first_number; /* Of nodes.items[0], in the whole run. */
    LP_ARRAY(lp_node) wrong_nodes;
    LP_ARRAY(lp_fork) forks; /* One for each branch among this tile's nodes. */
} lp_wired_tile;

static inline uint32_t lp_node_last_flow(const lp_node *node)
{
    return node->flow + !!(node->flags & LP_NODE_FUSED);
}

/* The nodes that the next tile keeps as its history. */
static inline size_t lp_wired_overlap(const lp_wired_tile *tile)
{
    return LP_MIN(tile->nodes.count, (size_t)LP_OVERLAP);
}
#endif
