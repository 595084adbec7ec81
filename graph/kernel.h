/* graph/kernel.h: the vector kernel. graph/kernel/ is one source, built once for each instruction
 * set, and chosen at run time. */
#ifndef LP_GRAPH_KERNEL_H
#define LP_GRAPH_KERNEL_H
#include "graph/group.h"

/* The most nodes that a wired tile holds. */
enum { LP_MAX_TILE_NODES = LP_OVERLAP + LP_TILE_UOPS + 2 * LP_MAX_UOPS };

typedef struct lp_pipeline lp_pipeline;

typedef struct {
    const char *name;
    unsigned width;
    lp_pipeline *(*create)(lp_group *group); /* Once the group has its lanes. */
    void (*destroy)(lp_pipeline *pipeline);
    /* Times the group's tile. `records` has room for LP_MAX_TILE_NODES of `width` lanes, and is
     * needed only until the traceback, so that all groups of a thread can share it. */
    void (*forward)(lp_pipeline *pipeline, uint32_t *records);
    void (*trace_back)(lp_pipeline *pipeline);
} lp_kernel;

/* `name` as in lp_graph_options. Fails if it is unknown, or this CPU lacks it. */
lp_status lp_kernel_choose(const char *name, const lp_kernel **out, lp_error *err);
/* The narrowest kernel up to `widest` that is worth using for so few lanes. */
const lp_kernel *lp_kernel_narrow(const lp_kernel *widest, size_t lanes);
#endif
