/* graph/explicit.h: a window of one lane as an igraph graph: its longest path, the slack of each
 * micro-op, and GraphML or DOT. */
#ifndef LP_GRAPH_EXPLICIT_H
#define LP_GRAPH_EXPLICIT_H
#include "base/error.h"
#include "graph/sink.h"
#include "mfir/schema/code.h"
#include <stdio.h>

/* The most micro-ops in a window. Each takes about 2 KB while igraph works. */
enum { LP_MAX_EXPLICIT_UOPS = 200000 };

typedef struct lp_explicit lp_explicit;

/* Keeps up to `max_uops` micro-ops, starting with the measured flow numbered `first_flow`. */
lp_explicit *lp_explicit_new(uint64_t first_flow, size_t max_uops);
void lp_explicit_free(lp_explicit *graph); /* Accepts NULL. */
lp_graph_sink lp_explicit_sink(lp_explicit *graph);

size_t lp_explicit_count(const lp_explicit *graph);
bool lp_explicit_full(const lp_explicit *graph);
const lp_sink_uop *lp_explicit_uop(const lp_explicit *graph, size_t index); /* Without its edges. */

/* By igraph, from the weights alone: the time of each vertex, LP_STAGE_COUNT for each micro-op.
 * The caller frees *times. */
lp_status lp_explicit_longest_paths(const lp_explicit *graph, uint64_t **times, lp_error *err);
/* For each micro-op, how many cycles later it could complete without delaying the window's last
 * commit, if the schedule stayed as it is. 0 is critical. The caller frees *slack. */
lp_status lp_explicit_slack(const lp_explicit *graph, uint64_t **slack, lp_error *err);

typedef enum { LP_GRAPHML, LP_DOT } lp_graph_format;
/* Vertices have a label, stage, cycle, pc, function and slack. Edges have a kind and a weight, and
 * say whether they are critical. */
lp_status lp_explicit_write(const lp_explicit *graph, const lp_code *code, lp_graph_format format,
                            FILE *file, lp_error *err);
#endif
