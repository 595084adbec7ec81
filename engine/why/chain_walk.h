/* engine/why/chain_walk.h: building a chain from the steps of a walk. */
#ifndef LP_ENGINE_WHY_CHAIN_WALK_H
#define LP_ENGINE_WHY_CHAIN_WALK_H
#include "engine/why/walk.h"

lp_chain lp_chain_new(lp_causal_walk *walk, lp_seen symptom, int64_t flow, int64_t begin,
                      int64_t end);
/* Appends the walk's last step. Turns that follow each other become one segment. */
void lp_chain_add_step(lp_chain *chain, const lp_causal_walk *walk);
lp_seen lp_dispatch_symptom(int64_t reason); /* Of an lp_stall. */

/* It lasts from `begin` to the cycle of `from`, whose flow is 0 when there is none. */
typedef struct {
    lp_seen symptom;
    lp_position from;
    int64_t begin;
} lp_stall_instance;

/* Replaces *worst by any longer instance among those of these flows that commit. */
void lp_find_worst_stall(lp_causal_walk *walk, lp_seen symptom, lp_range flows,
                         lp_stall_instance *worst);
#endif
