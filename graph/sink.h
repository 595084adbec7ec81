/* graph/sink.h: one lane of the graph made explicit, for export, slack, the oracle and the viewer.
 * The correct path's micro-ops are numbered from 0, after fusion. */
#ifndef LP_GRAPH_SINK_H
#define LP_GRAPH_SINK_H
#include "model/resources.h"
#include <stddef.h>

typedef struct {
    uint64_t source_uop;
    uint8_t source_stage, target_stage; /* lp_stage */
    uint8_t kind;                       /* lp_edge_kind */
    uint8_t row;                        /* Of model/edges.h. */
    uint32_t weight;
} lp_sink_edge;

typedef struct {
    uint64_t number;
    uint64_t flow;        /* Counts the measured correct path's flows from 0. */
    uint32_t instruction; /* Its id in the code table. */
    uint8_t op_class;
    uint8_t level;     /* The lp_level whose tags held a load's line. */
    bool mispredicted; /* Its flow is. Only one micro-op of a flow says so. */
    uint64_t times[LP_STAGE_COUNT];
    const lp_sink_edge *edges; /* Every edge into its vertices, winning or not. */
    size_t edge_count;
} lp_sink_uop;

/* Micro-op 0 is predicted at cycle 0, and a lane's cycles are its last commit time. */
typedef struct {
    void (*receive)(void *context, const lp_sink_uop *uop);
    void *context;
    /* Forgets all that it has received, since a second pass (graph/timing.h) will give the lane
     * again. NULL for a sink that is given to one pass alone. */
    void (*restart)(void *context);
    bool ignores_edges; /* So they need not be sent from another process. */
} lp_graph_sink;
#endif
