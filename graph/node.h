/* graph/node.h: the shape of the graph, which lanes share. A node is one execution of a planned
 * micro-op. */
#ifndef LP_GRAPH_NODE_H
#define LP_GRAPH_NODE_H
#include "base/alloc.h"
#include "costs/access_marks.h"
#include "model/plan.h"

enum {
    /* A slot holds at most two nodes, so anything further back has committed. */
    LP_MAX_DISTANCE = LP_SLOT_OPS * LP_MAX_WINDOW + 2,
    /* The traceback follows a path this many nodes before it trusts it. Shorter overlaps leave
     * seams on real programs. */
    LP_OVERLAP = 4096
};

/* Beside its lp_op_flags. */
enum lp_node_flags {
    LP_AFTER_TAKEN = LP_FIRST_NODE_FLAG,      /* A taken branch led to the block that it opens. */
    LP_AFTER_SPLIT = LP_FIRST_NODE_FLAG << 1, /* Its store has an address node before its last. */
    LP_AFTER_PART = LP_FIRST_NODE_FLAG << 2,  /* Its store covers only part of it. */
    LP_WARMED = LP_FIRST_NODE_FLAG << 3,      /* A warm-up has taught it to wait for its store. */
    LP_IS_SOURCE = LP_FIRST_NODE_FLAG << 4,   /* Only in order of time: `from` selects it. */
    LP_FIRST_MARK = LP_FIRST_NODE_FLAG << 5   /* Its lp_access_mark, as a multiple of this. */
};

typedef struct {
    const lp_op *op;
    uint32_t flags, takes;              /* Those of `op`, and those that only this execution has. */
    uint32_t flow : 24, alias_back : 8; /* Index in the tile, of the first when fused; as in its
                                           marks, where a store has its rivals. */
    uint32_t access;      /* Index in the tile of its own access, or else of the next one. */
    uint16_t stores_back; /* The youngest older store that overlaps it: 1 for the latest, or 0. */
    /* Distances back to other nodes, or 0. Only a walk needs them: to that store's last node, and
     * to the writer of each source. */
    uint16_t store_distance, producers[LP_MAX_OP_SOURCES];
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
    LP_ARRAY(uint32_t)
    stacks; /* By node, where the source has call stacks. Only the capacity is kept. */
    size_t history;
    uint64_t first_number; /* Of nodes.items[0], in the whole run. */
    LP_ARRAY(lp_node) wrong_nodes;
    LP_ARRAY(lp_fork) forks; /* One for each branch among this tile's nodes. */
} lp_wired_tile;

static inline void lp_node_mark(lp_node *node, lp_access_marks marks)
{
    node->flags |= marks.flags * (uint32_t)LP_FIRST_MARK;
    node->alias_back = marks.alias_back;
}

static inline bool lp_has_mark(uint32_t flags, enum lp_access_mark mark)
{
    return flags & mark * (uint32_t)LP_FIRST_MARK;
}

static inline uint32_t lp_node_last_flow(const lp_node *node)
{
    return node->flow + !!(node->flags & LP_FUSED);
}

static inline const lp_node *lp_last_node(const lp_node *slot)
{
    return slot + !(slot->flags & LP_CLOSES_SLOT);
}

/* Gives the node its producers. `writers` has the number of the node that each register waits for.
 */
static inline void lp_node_rename(lp_node *node, uint64_t number, uint64_t *writers)
{
    const lp_op *op = node->op;
    for (unsigned i = 0; i < 2 || i < op->source_count; i++)
        node->producers[i] =
            (uint16_t)LP_MIN(number - writers[op->sources[i]], (uint64_t)LP_MAX_DISTANCE);
    uint64_t writer = op->flags & LP_ISSUES   ? number
                      : op->flags & LP_COPIES ? writers[op->sources[0]]
                                              : 0;
    for (unsigned i = 0; i < LP_MAX_OP_DESTS; i++) writers[op->dests[i]] = writer;
}

/* The nodes that the next tile keeps as its history. */
static inline size_t lp_wired_overlap(const lp_wired_tile *tile)
{
    return LP_MIN(tile->nodes.count, (size_t)LP_OVERLAP);
}
#endif
