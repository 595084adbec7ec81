/* engine/recorded_costs.h: taking costs from what a recording measured, in place of a model. */
#ifndef LP_ENGINE_RECORDED_COSTS_H
#define LP_ENGINE_RECORDED_COSTS_H
#include "scenarios/scenario.h"

/* Makes the scenario use the load latencies, fetch delays and predictions that an input with these
 * lp_holds has recorded: each that a model has nothing to work out from, and with `always`, all.
 * A model that the scenario names stays. Returns whether any was taken. */
bool lp_take_recorded_costs(lp_scenario *scenario, unsigned holds, bool always);

/* Names the recorded costs that a machine uses, as in "load latencies and predictions"; NULL for
 * none. The caller frees it. */
char *lp_recorded_costs_text(const lp_machine *machine, unsigned holds);
#endif
