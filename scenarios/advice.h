/* scenarios/advice.h: settings that are valid, but hardly what their writer meant. */
#ifndef LP_SCENARIOS_ADVICE_H
#define LP_SCENARIOS_ADVICE_H
#include "scenarios/scenario.h"

/* Fails on a value that has two readings, such as a cache of "512". */
lp_status lp_check_meaning(const lp_assignment *assignment, lp_error *err);

/* Warns when the assignment does nothing in any of the scenarios, or, given their `parent`, less
 * than it says. */
void lp_advise(const lp_assignment *assignment, const lp_scenario *parent,
               const lp_scenario *scenarios, size_t count, lp_names *warnings);
/* Warns when it is a core.width that narrows some stage, though it leaves dispatch as wide. The
 * warning is a major note of foreign/foreign.h. */
void lp_advise_on_width(const lp_assignment *assignment, const lp_machine *before,
                        const lp_machine *after, lp_names *warnings);
#endif
