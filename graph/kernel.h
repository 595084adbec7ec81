/* graph/kernel.h: the vector kernel. graph/kernel/ is one source, built once for each instruction
 * set, and chosen at run time. */
#ifndef LP_GRAPH_KERNEL_H
#define LP_GRAPH_KERNEL_H
#include "graph/group.h"

typedef struct lp_pipeline lp_pipeline;

typedef struct {
    const char *name;
    unsigned width;
    lp_pipeline *(*create)(lp_group *group); /* Once the group has its lanes. */
    void (*destroy)(lp_pipeline *pipeline);
    /* Times the group's tile. If the group traces, `records` has room for the tile's nodes. They
     * are needed only during the call, so that all groups of a thread can share them. */
    void (*time_tile)(lp_pipeline *pipeline, uint32_t *records);
} lp_kernel;

extern const lp_kernel lp_kernel_scalar;

/* `name` as in lp_graph_options. Fails if it is unknown, or this CPU lacks it. */
lp_status lp_kernel_choose(const char *name, const lp_kernel **out, lp_error *err);
/* The narrowest kernel up to `widest` that is worth using for so few lanes. */
const lp_kernel *lp_kernel_narrow(const lp_kernel *widest, size_t lanes);
#endif
