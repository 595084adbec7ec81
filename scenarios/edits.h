/* scenarios/edits.h: the keys of a scenario that are not a machine's: `edit`, `where`, `from`,
 * `remove`, `scale.KIND` and `add.KIND`. */
#ifndef LP_SCENARIOS_EDITS_H
#define LP_SCENARIOS_EDITS_H
#include "scenarios/scenario.h"

#define LP_SCALE_PREFIX "scale."
#define LP_ADD_PREFIX "add."

bool lp_is_edit_key(const char *key);
bool lp_is_selector_key(const char *key); /* `where` or `from` */
bool lp_may_add_to(lp_edge_kind kind);
/* Fails unless the edits have the selectors that they need, and can use those that they have. */
lp_status lp_check_selectors(const lp_scenario *scenario, lp_error *err);
/* Adds to the scenario. *canonical is the value in its usual spelling; the caller frees it. */
lp_status lp_edit_key_set(lp_scenario *scenario, const lp_assignment *assignment, char **canonical,
                          lp_error *err);
/* Fails unless a machine or a scenario has this key, naming the nearest that either has. */
lp_status lp_scenario_key_check(const char *key, lp_error *err);
#endif
