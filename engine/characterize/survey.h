/* engine/characterize/survey.h: a source that measures the flows of another as it passes them on,
 * so that characterization takes no pass of its own. */
#ifndef LP_ENGINE_CHARACTERIZE_SURVEY_H
#define LP_ENGINE_CHARACTERIZE_SURVEY_H
#include "costs/replay.h"
#include "engine/characterize/dataflow.h"
#include "engine/characterize/reuse.h"
#include "engine/characterize/timing.h"

/* All over the measured correct path. */
typedef struct {
    lp_source source; /* Close it before the survey is freed. `inner` stays open. */
    lp_source *inner;
    lp_replay *replay;
    lp_replay_result *costs;

    uint64_t flows, taken_branches;
    uint64_t loads_at[LP_LEVEL_COUNT];
    uint64_t dram_lines; /* Read, prefetched or written back. */
    lp_reuse *reuse;
    lp_dataflow *dataflow;
    lp_timing *timing;
    lp_timeline timeline; /* All but its cycles. */
} lp_survey;

/* `inner` and `scenario` must outlive it. */
lp_status lp_survey_new(lp_source *inner, const lp_scenario *scenario, lp_survey **out,
                        lp_error *err);
void lp_survey_free(lp_survey *survey); /* Accepts NULL. */
#endif
