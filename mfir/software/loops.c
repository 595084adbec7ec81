#include "mfir/software/loops.h"
#include "base/alloc.h"
#include "base/igraph/guard.h"

typedef struct {
    igraph_adjlist_t predecessors;
    igraph_vector_int_t dominator; /* The immediate one; -1 for the entry, -2 if unreachable. */
    igraph_vector_int_t order;     /* Reachable blocks, each after those that dominate it. */
    lp_block_loops *loops;
} analysis;

/* With a valid graph, igraph fails only for want of memory. */
static void check(igraph_error_t status)
{
    if (status != IGRAPH_SUCCESS) lp_out_of_memory(0);
}

static void analyze(analysis *self, uint32_t block_count, const lp_block_edge *edges, size_t count)
{
    igraph_vector_int_t ends;
    igraph_t graph;
    check(igraph_vector_int_init(&ends, 2 * (igraph_integer_t)count));
    for (size_t i = 0; i < count; i++) {
        VECTOR(ends)[2 * i] = edges[i].from;
        VECTOR(ends)[2 * i + 1] = edges[i].to;
    }
    check(igraph_create(&graph, &ends, block_count, IGRAPH_DIRECTED));
    check(igraph_vector_int_init(&self->dominator, 0));
    check(igraph_vector_int_init(&self->order, 0));
    check(igraph_dominator_tree(&graph, 0, &self->dominator, NULL, NULL, IGRAPH_OUT));
    check(igraph_bfs_simple(&graph, 0, IGRAPH_OUT, &self->order, NULL, NULL));
    check(igraph_adjlist_init(&graph, &self->predecessors, IGRAPH_IN, IGRAPH_LOOPS_ONCE,
                              IGRAPH_MULTIPLE));
    igraph_destroy(&graph);
    igraph_vector_int_destroy(&ends);
}

static bool dominates(const analysis *self, igraph_integer_t header, igraph_integer_t block)
{
    while (block >= 0 && block != header) block = VECTOR(self->dominator)[block];
    return block == header;
}

/* The block itself, or the header of the outermost loop found so far that holds it. */
static uint32_t outermost(const lp_block_loops *loops, uint32_t block)
{
    if (loops[block].header != LP_NO_BLOCK) block = loops[block].header;
    while (loops[block].outer != LP_NO_BLOCK) block = loops[block].outer;
    return block;
}

/* Walks backwards from the edges that return to the header. Inner loops are already known, and
 * each is passed in one step. */
static void claim_body(analysis *self, uint32_t header)
{
    LP_ARRAY(uint32_t) pending = {0};
    const igraph_vector_int_t *before = igraph_adjlist_get(&self->predecessors, header);
    for (igraph_integer_t i = 0; i < igraph_vector_int_size(before); i++)
        if (dominates(self, header, VECTOR(*before)[i]))
            LP_PUSH(pending, (uint32_t)VECTOR(*before)[i]);
    if (pending.count) self->loops[header].header = header;
    while (pending.count) {
        uint32_t block = outermost(self->loops, pending.items[--pending.count]);
        if (block == header || VECTOR(self->dominator)[block] < 0) continue;
        if (self->loops[block].header == block)
            self->loops[block].outer = header;
        else
            self->loops[block].header = header;
        before = igraph_adjlist_get(&self->predecessors, block);
        for (igraph_integer_t i = 0; i < igraph_vector_int_size(before); i++)
            LP_PUSH(pending, (uint32_t)VECTOR(*before)[i]);
    }
    free(pending.items);
}

lp_block_loops *lp_find_loops(uint32_t block_count, const lp_block_edge *edges, size_t edge_count)
{
    analysis self = {.loops = LP_NEW_ARRAY(lp_block_loops, block_count)};
    for (uint32_t i = 0; i < block_count; i++)
        self.loops[i] = (lp_block_loops){LP_NO_BLOCK, LP_NO_BLOCK};
    if (edge_count == 0) return self.loops;
    lp_igraph_enter();
    analyze(&self, block_count, edges, edge_count);
    for (igraph_integer_t i = igraph_vector_int_size(&self.order); i-- > 0;)
        claim_body(&self, (uint32_t)VECTOR(self.order)[i]);
    igraph_adjlist_destroy(&self.predecessors);
    igraph_vector_int_destroy(&self.dominator);
    igraph_vector_int_destroy(&self.order);
    lp_igraph_leave(IGRAPH_SUCCESS, NULL);
    return self.loops;
}
