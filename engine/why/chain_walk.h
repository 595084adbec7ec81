/* engine/why/chain_walk.h: building a chain from the steps of a walk. */
#ifndef LP_ENGINE_WHY_CHAIN_WALK_H
#define LP_ENGINE_WHY_CHAIN_WALK_H
#include "engine/why/walk.h"

lp_chain lp_chain_new(lp_walk *walk, lp_seen symptom, int64_t flow, int64_t begin, int64_t end);
/* Appends the walk's last step. Turns that follow each other become one segment. */
void lp_chain_add_step(lp_chain *chain, const lp_walk *walk);
lp_seen lp_dispatch_symptom(int64_t reason); /* Of an lp_stall. */
#endif
