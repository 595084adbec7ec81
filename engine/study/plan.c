#include "engine/study/plan.h"
#include "scenarios/set.h"
#include "scenarios/shipped.h"
#include <string.h>

enum { MAX_SWEEPS = 256 };

static lp_status add_sweep(lp_study_plan *plan, const char *origin, const lp_ini_section *section,
                           lp_error *err)
{
    const double most_points = 1e18; /* A point's number has 64 bits. */
    if (plan->sweeps.count == MAX_SWEEPS)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s:%d: a study may have at most %d sweeps; split the file", origin,
                       section->line, MAX_SWEEPS);
    lp_sweep sweep;
    lp_status status = lp_sweep_parse(origin, section, plan->baseline, &sweep, err);
    if (status != LP_OK) return status;
    LP_PUSH(plan->sweeps, sweep);
    if (lp_sweep_size(&sweep) <= most_points) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT, "%s:%d: this sweep has %.3g points, and the limit is %.0g",
                   origin, section->line, lp_sweep_size(&sweep), most_points);
}

lp_status lp_study_plan_add(lp_study_plan *plan, const char *origin, const lp_ini_section *section,
                            lp_error *err)
{
    for (lp_cost_kind kind = 0; kind < LP_COST_KIND_COUNT; kind++)
        if (strcmp(section->kind, lp_cost_kind_name(kind)) == 0)
            return lp_cost_model_read(&plan->costs[kind], origin, section, err);
    if (strcmp(section->kind, "timing") == 0)
        return lp_timing_rules_read(&plan->timing, origin, section, &plan->baseline->machine, err);
    return strcmp(section->kind, "sweep") == 0 ? add_sweep(plan, origin, section, err) : LP_OK;
}

lp_status lp_study_plan_load(lp_study_plan *plan, const char *name_or_path, lp_error *err)
{
    const char *name = name_or_path ? name_or_path : LP_DEFAULT_STUDY;
    lp_shipped_kind kind =
        lp_shipped_text(LP_SHIPPED_SCENARIOS, name) ? LP_SHIPPED_SCENARIOS : LP_SHIPPED_STUDIES;
    plan->has_shipped_prices = lp_shipped_text(LP_SHIPPED_STUDIES, name) != NULL;
    lp_ini *ini = NULL;
    lp_status status = lp_shipped_open(kind, name, NULL, &ini, err);
    for (size_t s = 0; status == LP_OK && s < ini->sections.count; s++) {
        status = lp_scenario_section_check(ini->origin, &ini->sections.items[s], err);
        if (status == LP_OK)
            status = lp_study_plan_add(plan, ini->origin, &ini->sections.items[s], err);
    }
    if (status == LP_OK && !plan->sweeps.count)
        status = lp_fail(err, LP_BAD_INPUT, "%s has no [sweep] to explore", ini->origin);
    lp_ini_free(ini);
    return status;
}

void lp_study_plan_release(lp_study_plan *plan)
{
    for (size_t i = 0; i < plan->sweeps.count; i++) lp_sweep_release(&plan->sweeps.items[i]);
    free(plan->sweeps.items);
    for (lp_cost_kind kind = 0; kind < LP_COST_KIND_COUNT; kind++)
        lp_cost_model_release(&plan->costs[kind]);
    free(plan->timing.items);
    *plan = (lp_study_plan){0};
}

lp_status lp_study_plan_scenario(const lp_study_plan *plan, const lp_sweep *sweep,
                                 const lp_point *point, lp_scenario *out, lp_error *err)
{
    lp_status status = lp_sweep_scenario(sweep, plan->baseline, point, out, err);
    return status == LP_OK ? lp_timing_rules_apply(&plan->timing, plan->baseline, out, err)
                           : status;
}

bool lp_study_plan_has_budget(const lp_study_plan *plan)
{
    return plan->costs[LP_AREA].budget > 0 || plan->costs[LP_POWER].budget > 0;
}
