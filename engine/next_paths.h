/* engine/next_paths.h: secondary critical paths. The second-longest path of the graph is nearly
 * always the longest with a trifling detour, so each of these is instead the longest path once
 * the top cause of the one before it is gone. Its length caps what fixing those causes can gain. */
#ifndef LP_ENGINE_NEXT_PATHS_H
#define LP_ENGINE_NEXT_PATHS_H
#include "engine/answers.h"

typedef struct {
    lp_edge_kind removed; /* Beyond those of the paths before it. Unused in the first. */
    lp_lane_result figures;
    double speedup;
} lp_next_path;

typedef LP_ARRAY(lp_next_path) lp_next_paths;

/* Up to `count` paths, of which the first is that of the baseline in `first`. Each of the others
 * takes a pass. It stops early when no cause is left. The caller frees the items, even after a
 * failure. */
lp_status lp_find_next_paths(lp_workload *workload, const lp_answers *first, size_t count,
                             const lp_graph_options *options, lp_next_paths *paths, lp_error *err);
#endif
