/* engine/study/plan.h: a study's file: its sweeps, which may be of any size, and its cost models.
 */
#ifndef LP_ENGINE_STUDY_PLAN_H
#define LP_ENGINE_STUDY_PLAN_H
#include "engine/study/cost_model.h"
#include "engine/study/timing.h"
#include "scenarios/sweep.h"

#define LP_DEFAULT_STUDY "core"

/* Start with only `baseline`, which must outlive it. Release it even after a failure. */
typedef struct {
    const lp_scenario *baseline;
    LP_ARRAY(lp_sweep) sweeps;
    lp_cost_model costs[LP_COST_KIND_COUNT];
    lp_timing_rules timing;
    bool has_shipped_prices; /* Which are only an illustration. */
} lp_study_plan;

/* A shipped study, a shipped scenario set or a file; NULL stands for the default study. */
lp_status lp_study_plan_load(lp_study_plan *plan, const char *name_or_path, lp_error *err);
/* Takes a [sweep], an [area], a [power] or a [timing], and passes over any other section. */
lp_status lp_study_plan_add(lp_study_plan *plan, const char *origin, const lp_ini_section *section,
                            lp_error *err);
void lp_study_plan_release(lp_study_plan *plan);

/* A point of one of its sweeps, with the time that its sizes cost. On success the caller releases
 * *out. */
lp_status lp_study_plan_scenario(const lp_study_plan *plan, const lp_sweep *sweep,
                                 const lp_point *point, lp_scenario *out, lp_error *err);
bool lp_study_plan_has_budget(const lp_study_plan *plan);
#endif
