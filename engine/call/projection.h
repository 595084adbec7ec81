/* engine/call/projection.h: the one pass of the graph with which `tma` and `why` weigh what they
 * have seen in a recording. */
#ifndef LP_ENGINE_CALL_PROJECTION_H
#define LP_ENGINE_CALL_PROJECTION_H
#include "engine/call/call.h"
#include "engine/why/why.h"

typedef struct {
    lp_mfir_file *file;
    uint64_t recorded_cycles;
    lp_bottlenecks *bottlenecks; /* Filled, or told why not. */
    lp_node_set wanted;          /* For lp_bottlenecks_ask(). */
    lp_why *why;                 /* If not NULL, its findings are weighed and given their gains. */
} lp_projection;

/* On the call's baseline. */
lp_status lp_call_project(lp_call *call, const lp_projection *asked, lp_error *err);
#endif
