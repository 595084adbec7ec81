/* engine/lane_recording.h: one lane of the graph as a timed recording, so that it can be viewed. */
#ifndef LP_ENGINE_LANE_RECORDING_H
#define LP_ENGINE_LANE_RECORDING_H
#include "graph/graph.h"
#include "mfir/file.h"

/* Runs the graph over a region of `input`, and writes the lane's micro-ops to a temporary file. The
 * caller closes *out. */
lp_status lp_lane_record(lp_mfir_file *input, const lp_region *region, const lp_scenario *lane,
                         lp_graph_options options, lp_mfir_file **out, lp_error *err);
#endif
