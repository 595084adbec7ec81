#include "engine/lane_source.h"
#include "engine/sample/predictions.h"
#include "scenarios/where.h"
#include <string.h>

bool lp_lane_executes(const lp_workload *workload, const lp_scenario *scenario)
{
    return lp_workload_replays(workload) && !lp_scenario_rewrites(scenario);
}

lp_workload lp_workload_for(const lp_workload *workload, const lp_answers *answers,
                            const lp_scenario *scenario)
{
    lp_workload own = *workload;
    own.guest.values |= answers->source->facts.holds & LP_COLUMN_VALUES;
    if (lp_scenario_needs(scenario) & LP_NEEDS_STACKS) lp_workload_give_stacks(&own, true);
    return own;
}

lp_machine lp_speculating_machine(const lp_answers *answers, const lp_scenario *scenario)
{
    const lp_machine *baseline = &answers->items->scenario->machine;
    const lp_machine lane =
        answers->source->facts.predictor ? lp_predicting_machine(scenario) : scenario->machine;
    lp_machine machine = *baseline;
#define COPY_KEY(section, key, ...) machine.section##_##key = lane.section##_##key;
    LP_BRANCH_PARAMETERS(COPY_KEY)
    machine.model_seed = lane.model_seed;
    machine.plugin_option_count = lane.plugin_option_count;
    memcpy(machine.plugin_options, lane.plugin_options, sizeof machine.plugin_options);
    machine.branch_penalty = baseline->branch_penalty;
    machine.wrong_path_depth = baseline->wrong_path_depth;
    machine.wrong_path_max_depth = baseline->wrong_path_max_depth;
    return machine;
}

lp_status lp_fit_source(lp_source **source, const lp_answers *answers, const lp_scenario *scenario,
                        lp_error *err)
{
    if (!lp_scenario_rewrites(scenario)) return LP_OK;
    const lp_criticality *ranking = &answers->criticality;
    return lp_rewrite(source, scenario, ranking->executions ? ranking : NULL, err);
}
