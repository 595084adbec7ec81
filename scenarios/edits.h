/* scenarios/edits.h: the keys of a scenario that are not a machine's: `edit`, `where`, `remove`
 * and `scale.KIND`. */
#ifndef LP_SCENARIOS_EDITS_H
#define LP_SCENARIOS_EDITS_H
#include "scenarios/scenario.h"

#define LP_SCALE_PREFIX "scale."

bool lp_is_edit_key(const char *key);
/* Adds to the scenario. *canonical is the value in its usual spelling; the caller frees it. */
lp_status lp_edit_key_set(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                          lp_error *err);
/* Fails unless a machine or a scenario has this key, naming the nearest that either has. */
lp_status lp_scenario_key_check(const char *key, lp_error *err);
#endif
