/* engine/commands/studies.h: what the commands for whole studies are given and what they find, for
 * those who draw it. Each struct is the `own` of its command's calls. */
#ifndef LP_ENGINE_COMMANDS_STUDIES_H
#define LP_ENGINE_COMMANDS_STUDIES_H
#include "engine/calibrate/calibrate.h"
#include "engine/call/suite.h"
#include "engine/data/characterization.h"
#include "engine/data/correlation.h"
#include "engine/data/study.h"
#include "engine/sample/sampler.h"

typedef struct {
    lp_study_method method;
    uint64_t points;
    double tie;
    const char *campaign;
    lp_suite_options where;
    bool no_verify;

    lp_suite suite; /* Zeroed without a campaign. */
    lp_study_plan plan;
    LP_ARRAY(lp_study) studies; /* One for each sweep. */
} lp_explore_work;

typedef struct {
    lp_suite_options where;
    bool all, any_baseline;

    lp_suite suite;
    lp_campaign_result result;
} lp_campaign_work;

typedef struct {
    lp_sampler_options asked;
    lp_sampler_result found;
} lp_sample_work;

size_t lp_count_cut_warmups(const lp_sample *sample); /* By the start of the run. */

/* That of characterize is an lp_characterized. */

typedef struct {
    lp_correlate_options limits;
    double limit; /* Of --fail-above. */
    lp_metric metric;
    bool model;
    uint64_t dump, cpu;

    lp_runs ours, reference;
    lp_correlation correlation;
} lp_correlate_work;

typedef struct {
    bool simulate;
    const char *largest;

    lp_calibration found;
} lp_calibrate_work;
#endif
