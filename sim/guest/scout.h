/* sim/guest/scout.h: decides how much of each wrong path to record, and which way it goes.
 *
 * Behind a branch that waits for DRAM, a core runs hundreds of wrong-path instructions, and
 * resolves the mispredictions among them. Behind most branches it runs a few dozen. The scout tells
 * these apart by a rough timing of the recording machine: dependences, one width, one window and
 * direct-mapped caches. No answer takes a time from it. */
#ifndef LP_SIM_GUEST_SCOUT_H
#define LP_SIM_GUEST_SCOUT_H
#include "costs/branch_unit.h"
#include "model/model.h"
#include "sim/guest/guest.h"

/* It holds no pointer, so it can be sent to another process. */
typedef struct {
    uint32_t least_depth, most_depth;
    uint32_t width, window, refill_cycles;
    uint32_t lead; /* Taken branches that the predictor may be ahead by, where that matters. */
    uint32_t latency[LP_TIMING_ROWS];
    uint32_t load_cycles[LP_LEVEL_COUNT];
    uint64_t cache_bytes[LP_LEVEL_DRAM];
    lp_decoding decoding;
} lp_scout_config;

typedef struct lp_scout lp_scout;

lp_scout_config lp_scout_config_of(const lp_machine *machine);
lp_scout *lp_scout_new(const lp_scout_config *config);
void lp_scout_free(lp_scout *scout); /* Accepts NULL. */

/* Takes every run, of either path, and adds LP_FLOW_ISSUED to the `flags` of its flows. */
void lp_scout_follow(lp_scout *scout, const lp_code *code, const lp_run *run, uint8_t *flags);

void lp_scout_touch(lp_scout *scout, uint64_t address); /* For code that it has not followed. */

/* The last run's branch was mispredicted. Call both, with its wrong path, if any, in between. */
void lp_scout_fork(lp_scout *scout);
void lp_scout_squash(lp_scout *scout);

/* How many more flows of the wrong path are worth recording. */
uint32_t lp_scout_room(const lp_scout *scout);
/* Where fetch goes after a wrong-path run that ends with `branch`: as predicted, or, with
 * `mispredicted` set, the way that the branch works out, if it resolves soon enough. */
lp_prediction lp_scout_steer(lp_scout *scout, lp_branch_unit *predictor,
                             const lp_instruction *branch, const lp_run *run);
#endif
