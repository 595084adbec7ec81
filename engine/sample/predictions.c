#include "engine/sample/predictions.h"
#include "costs/branch_unit.h"
#include <xxhash.h>

uint64_t lp_predictor_digest(const lp_machine *machine)
{
    lp_branch_config config;
    lp_branch_config_of(machine, &config);
    return XXH3_64bits_withSeed(&config, sizeof config, machine->branch_ras_repair) >> 1 | 1;
}

lp_machine lp_predicting_machine(const lp_scenario *scenario)
{
    lp_machine machine = scenario->machine;
    if (lp_scenario_has(scenario, LP_EDIT_RAS_FIX)) machine.branch_ras_repair = LP_REPAIR_FULL;
    return machine;
}

static bool made_predictions(const lp_scenario *scenario, const lp_source_facts *facts)
{
    const lp_machine machine = lp_predicting_machine(scenario);
    return lp_predictor_digest(&machine) == facts->predictor;
}

bool lp_lacks_predictions(const lp_scenario *scenario, const lp_source_facts *facts)
{
    return facts->whole_instructions && facts->predictor &&
           lp_branch_uses_tables(&scenario->machine) && !made_predictions(scenario, facts);
}

lp_scenario lp_with_predictions(const lp_scenario *scenario, const lp_source_facts *facts)
{
    lp_scenario fitted = *scenario;
    lp_error unused;
    if (facts->predictor &&
        (made_predictions(scenario, facts) || lp_lacks_predictions(scenario, facts)))
        lp_machine_set(&fitted.machine, "branch.predictor", "recorded", &unused);
    return fitted;
}
