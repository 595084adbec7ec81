/* costs/branch/foreign_targets.h: how gem5 and ChampSim predict targets, for `branch.targets`. Both
 * drop low bits of the PC, so two short branches side by side take one entry from each other. */
#ifndef LP_COSTS_BRANCH_FOREIGN_TARGETS_H
#define LP_COSTS_BRANCH_FOREIGN_TARGETS_H
#include "costs/branch_unit.h"

/* Its owner keeps it, and puts it back after a wrong path. */
typedef struct {
    uint64_t outcomes; /* The latest is bit 0. */
    uint64_t indirect_targets[3];
} lp_target_history;

typedef struct {
    bool taken;
    uint64_t target; /* 0 for none. */
} lp_target_guess;

/* A branch, and what the rest of the unit says of it. */
typedef struct {
    const lp_branch_site *site;
    const lp_target_history *history;
    bool taken;         /* Only a conditional branch's can be false. */
    uint64_t return_pc; /* On top of the return stack. */
} lp_target_question;

typedef struct {
    void *(*create)(const lp_branch_config *config);
    void (*destroy)(void *self);
    lp_target_guess (*predict)(void *self, const lp_target_question *question); /* Only looks. */
    /* `redirected` is whether decode found that the guess had a wrong target. */
    void (*train)(void *self, const lp_target_question *question, const lp_plugin_branch *outcome,
                  bool redirected);
    void (*record)(lp_target_history *history, const lp_plugin_branch *branch);
    bool returns_run_out; /* A return stack that has been emptied gives no target. */
    /* If not 0, it learns the lengths of calls in this many places, chosen by the PC's low bits. */
    uint32_t call_lengths;
} lp_foreign_targets;

extern const lp_foreign_targets lp_gem5_targets, lp_basic_btb;

static inline bool lp_branch_is_indirect(lp_branch_kind kind)
{
    return kind == LP_BRANCH_INDIRECT_JUMP || kind == LP_BRANCH_INDIRECT_CALL;
}
#endif
