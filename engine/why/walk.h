/* engine/why/walk.h: one step back along the last-arriving edge of a timed recording. */
#ifndef LP_ENGINE_WHY_WALK_H
#define LP_ENGINE_WHY_WALK_H
#include "engine/why/chain.h"
#include "mfir/timed/columns.h"

typedef enum {
    LP_WALK_NONE, /* The walk has reached the start. */
    LP_WALK_FETCH,
    LP_WALK_DISPATCH,
    LP_WALK_ISSUE,
    LP_WALK_COMPLETE,
    LP_WALK_COMMIT,
    LP_WALK_END /* Of a store, or of a request. */
} lp_walk_stage;

typedef struct {
    int64_t flow, cycle;
    lp_walk_stage stage;
} lp_position;

enum { LP_STEP_SEGMENTS = 8 };

typedef struct {
    lp_timed *timed;
    lp_columns *flows;
    const lp_timed_facts *facts;
    /* The machine, as its first flows show it. */
    int64_t front_end_cycles, fetch_to_issue_cycles, hit_cycles, redirect_cycles;
    bool in_order;
    bool guesses_lines; /* The recording does not say when fetch waited for one. */

    lp_position at;
    int64_t earliest;   /* No segment begins before this. */
    int64_t steps_left; /* So that a damaged file cannot make it go round. */

    /* The last step: */
    lp_segment segments[LP_STEP_SEGMENTS];
    size_t count;
    bool followed_data; /* It stayed within one execution, or went to a producer. */
} lp_causal_walk;

lp_causal_walk lp_walk_new(lp_timed *timed);
void lp_walk_from(lp_causal_walk *walk, lp_position at, int64_t earliest);
/* False once it has come to `earliest`. */
bool lp_walk_step(lp_causal_walk *walk);

/* The last micro-op before this flow that commits, or 0. */
int64_t lp_committed_before(lp_columns *flows, int64_t flow);
#endif
