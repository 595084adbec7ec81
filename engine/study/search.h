/* engine/study/search.h: the fastest machine within the budgets, without visiting the whole space.
 *
 * A first pass evaluates a Sobol design, cut down to the budget. Each later pass takes the best
 * machines so far and tries trades around them: more of what their own critical paths wait on,
 * paid for with what those paths do not touch. The search ends when the leaders have no untried
 * trade left, or at the limit. */
#ifndef LP_ENGINE_STUDY_SEARCH_H
#define LP_ENGINE_STUDY_SEARCH_H
#include "engine/study/trials.h"

/* Evaluates at most `limit` points. */
lp_status lp_search(lp_trials *trials, size_t limit, lp_error *err);
#endif
