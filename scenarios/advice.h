/* scenarios/advice.h: warnings of settings that are valid, but can hardly be what was meant. */
#ifndef LP_SCENARIOS_ADVICE_H
#define LP_SCENARIOS_ADVICE_H
#include "scenarios/scenario.h"

/* `scenarios` are all those that the assignment reaches. Its key is in lower case. */
void lp_advise(const lp_assignment *assignment, const lp_scenario *scenarios, size_t count,
               lp_names *warnings);
#endif
