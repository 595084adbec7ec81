/* engine/why/patterns.h: the stages of lp_why_find(). */
#ifndef LP_ENGINE_WHY_PATTERNS_H
#define LP_ENGINE_WHY_PATTERNS_H
#include "engine/why/walk.h"
#include "engine/why/why.h"

/* Walks from the commit of `last` to the first cycle. */
void lp_why_add_patterns(lp_why *why, lp_causal_walk *walk, int64_t last);
/* These two need the studies. */
void lp_why_total_patterns(lp_why *why);
void lp_why_add_findings(lp_why *why, lp_causal_walk *walk);

lp_chain lp_pattern_worst_chain(const lp_pattern *pattern, lp_causal_walk *walk);
#endif
