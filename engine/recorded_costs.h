/* engine/recorded_costs.h: taking costs from what a recording measured, in place of a model. */
#ifndef LP_ENGINE_RECORDED_COSTS_H
#define LP_ENGINE_RECORDED_COSTS_H
#include "scenarios/scenario.h"

/* Makes the scenario use the load latencies, fetch delays and predictions that an input with these
 * lp_holds has recorded: each that a model has nothing to work out from, and each whose bit is in
 * `preferred`. A model that the scenario names stays. Returns whether any was taken. */
bool lp_take_recorded_costs(lp_scenario *scenario, unsigned holds, unsigned preferred);
/* The costs to prefer unasked. Another simulator's predictor and instruction cache are not ours,
 * and were warm, so their record is the better. But if one scenario asks about either, all must
 * model it, or the difference between the two would pass for a gain. */
unsigned lp_better_as_recorded(const lp_scenario *scenarios, size_t count, unsigned holds);

/* Names the recorded costs that a machine uses, as in "load latencies and predictions"; NULL for
 * none. The caller frees it. */
char *lp_recorded_costs_text(const lp_machine *machine, unsigned holds);
#endif
