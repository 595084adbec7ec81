/* engine/stacks/callers.h: the functions of a call tree, each with the lines that call it; and the
 * program's own lines, each with the library code that it leads to. */
#ifndef LP_ENGINE_STACKS_CALLERS_H
#define LP_ENGINE_STACKS_CALLERS_H
#include "engine/stacks/call_tree.h"

typedef struct {
    const lp_frame_node *frame; /* One of those that it stands for. */
    uint64_t cycles;
    uint32_t counted_until; /* A node before this one is within one that has been counted. */
} lp_frame_total;

typedef LP_ARRAY(lp_frame_total) lp_frame_totals;

typedef struct {
    lp_frame_total total;
    uint64_t own_cycles;
    lp_frame_totals parts;
} lp_caller_row;

/* Rows and parts have their largest first, and last as long as the tree. */
typedef LP_ARRAY(lp_caller_row) lp_caller_rows;

/* Both take a tree with a node for each line. */

/* A function's total is all that runs while it is on the stack, however many times it is there. Its
 * parts are its callers' lines, counted likewise, so those of a recursive function overlap. */
lp_caller_rows lp_functions_with_callers(const lp_call_tree *tree);
/* Each cycle counts for the innermost frame that has a line and is not of a library, if there is
 * one. A line's parts are the functions that had those cycles. */
lp_caller_rows lp_own_lines(const lp_call_tree *tree);
void lp_caller_rows_free(lp_caller_rows *rows);
#endif
