/* graph/explain.h: spells out one lane's vertices and edges for a sink.
 * The kernel counts where the model has width edges, and keeps rings where it has window edges.
 * This lists those edges as the model states them, from the lane's parameters and the nodes alone,
 * so the longest path through them is a check on the kernel. Only the waits that scheduling decides
 * (ports, the issue queue, memory, squashes) are read from the kernel's records. */
#ifndef LP_GRAPH_EXPLAIN_H
#define LP_GRAPH_EXPLAIN_H
#include "graph/group.h"

typedef struct lp_explainer lp_explainer;
lp_explainer *lp_explainer_new(lp_group *group, unsigned column, const lp_graph_sink *sink);
void lp_explainer_free(lp_explainer *explainer); /* Accepts NULL. */

/* Call it between the forward pass and the traceback. */
void lp_explain_tile(lp_explainer *explainer, const uint32_t *records);
#endif
