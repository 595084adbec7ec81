/* sim/guest/speculator.h: puts a guest's runs into a batch, with a branch predictor's verdicts and
 * the wrong paths that they lead down. */
#ifndef LP_SIM_GUEST_SPECULATOR_H
#define LP_SIM_GUEST_SPECULATOR_H
#include "costs/branch_unit.h"
#include "sim/guest/scout.h"

/* It holds no pointer. */
typedef struct {
    bool predicts;
    lp_branch_config predictor;
    lp_ras_repair ras_repair;
    lp_scout_config scout; /* A least depth of 0 records no wrong path. */
} lp_speculation;

/* Of a machine, or of none for NULL. It needs GSL, and so program.c has it. */
lp_speculation lp_speculation_of(const lp_machine *machine);

/* All are the caller's. */
typedef struct {
    lp_guest *guest;
    const lp_code *code;
    lp_branch_unit *predictor; /* May be NULL. */
    lp_ras_repair ras_repair;
    lp_scout *scout; /* NULL without wrong paths. */
    lp_batch *batch;
    bool keeps_details; /* LP_FLOW_DETAILS */
} lp_speculator;

/* Takes the guest's last run, which is not empty. A warm-up gets no wrong path. */
void lp_speculator_add(const lp_speculator *speculator, const lp_run *run);

static inline unsigned lp_speculation_holds(const lp_speculation *speculation)
{
    return (speculation->predicts ? LP_HOLDS_PREDICTIONS : 0) |
           (speculation->scout.least_depth ? LP_HOLDS_WRONG_PATH : 0);
}
#endif
