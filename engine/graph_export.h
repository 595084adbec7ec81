/* engine/graph_export.h: the start of a region's dependence graph, as GraphML or DOT. */
#ifndef LP_ENGINE_GRAPH_EXPORT_H
#define LP_ENGINE_GRAPH_EXPORT_H
#include "engine/workload.h"
#include "graph/explicit.h"
#include "graph/graph.h"
#include "scenarios/scenario.h"

/* Writes the workload's region as timed in the scenario. A region without a count is cut to a size
 * that the format's viewers can draw, and *warnings says so. The caller frees the warnings. */
lp_status lp_write_graph(lp_workload *workload, const lp_scenario *scenario, lp_graph_format format,
                         lp_graph_options options, FILE *file, lp_names *warnings, lp_error *err);
#endif
