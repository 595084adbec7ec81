/* mfir/software/loops.h: the natural loops of a control-flow graph. A loop is a header, and the
 * blocks that it dominates and that can reach it. A cycle with two ways in is not one. */
#ifndef LP_MFIR_SOFTWARE_LOOPS_H
#define LP_MFIR_SOFTWARE_LOOPS_H
#include <stddef.h>
#include <stdint.h>

#define LP_NO_BLOCK UINT32_MAX

typedef struct {
    uint32_t from, to;
} lp_block_edge;

typedef struct {
    uint32_t header; /* Of the innermost loop that holds the block, or LP_NO_BLOCK. */
    uint32_t outer;  /* For a header: that of the next loop out, or LP_NO_BLOCK. */
} lp_block_loops;

/* Block 0 is the entry. Gives one answer for each block, which the caller frees. */
lp_block_loops *lp_find_loops(uint32_t block_count, const lp_block_edge *edges, size_t edge_count);
#endif
