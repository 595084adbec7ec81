/* costs/branch_unit.h: direction predictor, BTB, indirect predictor and return stack as one unit.
 * It trains at once, and on the correct path only. A wrong path leaves no trace outside the return
 * stack, so the guest, the replay and the simulator see the same mispredictions.
 * One thread uses a unit at a time. */
#ifndef LP_COSTS_BRANCH_UNIT_H
#define LP_COSTS_BRANCH_UNIT_H
#include "costs/module.h"
#include "model/resources.h"

/* What decode knows of a branch. */
typedef struct {
    uint64_t pc;
    uint64_t direct_target; /* 0 when unknown. */
    uint8_t kind;           /* lp_branch_kind */
    uint8_t length;         /* 0 when unknown: a call's is then learned from its return. */
} lp_branch_site;

static inline lp_branch_site lp_branch_site_of(const lp_instruction *instruction)
{
    return (lp_branch_site){instruction->pc, instruction->direct_target, instruction->branch,
                            instruction->length};
}

typedef struct {
    uint64_t next_pc; /* Where fetch goes. 0 when there is no target: fetch then waits. */
    bool taken;
    bool mispredicted; /* Never on a wrong path. */
    /* A direct branch, predicted taken and not mispredicted, that only decode finds. */
    bool btb_miss;
    bool low_confidence;
    uint8_t target_source; /* lp_target_source, if it is taken, found and not mispredicted. */
} lp_prediction;

/* Everything that a unit depends on. It holds no pointer, so it can be sent to another process. */
typedef struct {
    lp_module_choice predictor;
    uint64_t size_bytes;
    uint64_t draw_key; /* These two are 0 but for the statistical predictor. */
    double accuracy;
    uint32_t btb, indirect, ras, seed;
    uint32_t has_bubbles, near_btbs[2]; /* The sizes matter only with bubbles. */
    uint32_t targets, btb_shift;        /* lp_target_model */
} lp_branch_config;

typedef struct lp_branch_unit lp_branch_unit;

/* These two need GSL. A program that must not link it is sent a config, and links the library
 * lp_branch_unit alone. */
void lp_branch_config_of(const lp_machine *machine, lp_branch_config *out);
lp_status lp_branch_unit_new(const lp_machine *machine, lp_branch_unit **out, lp_error *err);

lp_status lp_branch_unit_from_config(const lp_branch_config *config, lp_branch_unit **out,
                                     lp_error *err);
void lp_branch_unit_free(lp_branch_unit *unit); /* Accepts NULL. */

/* False for the perfect, statistical and recorded predictors, which give every verdict outright,
 * whatever the BTB and the return stack hold. */
bool lp_branch_uses_tables(const lp_machine *machine);

/* Predicts a correct-path branch, then trains on its outcome. `flow_flags` holds LP_FLOW_TAKEN, and
 * LP_FLOW_MISPREDICTED for the recorded predictor. Call it for every branch, warm-up included. */
lp_prediction lp_branch_unit_resolve(lp_branch_unit *unit, const lp_branch_site *site,
                                     unsigned flow_flags, uint64_t next_pc);

/* Its LP_FLOW_DETAILS, from which the recorded predictor gives all of it again. */
uint8_t lp_prediction_details(lp_prediction prediction);

/* The index of a predicted branch's bubble among a machine's weights. */
static inline uint8_t lp_bubble_of(lp_prediction prediction, lp_branch_kind kind)
{
    bool is_found = !prediction.mispredicted && !prediction.btb_miss;
    return prediction.target_source +
           (is_found && lp_branch_is_call(kind) ? LP_TARGET_SOURCE_COUNT : 0);
}

/* Gives `btb_miss` and `target_source` for a branch that is taken. It changes nothing. */
lp_prediction lp_branch_unit_look_up(lp_branch_unit *unit, const lp_branch_site *site);

/* Optional, directly after a misprediction: enter, predict any number of branches, leave. */
void lp_branch_unit_enter_wrong_path(lp_branch_unit *unit);
lp_prediction lp_branch_unit_speculate(lp_branch_unit *unit, const lp_branch_site *site);
/* How many branches the wrong path holds. Given that count for its last branch then, `correct`
 * squashes what came after that branch, which went the given way instead. */
uint32_t lp_branch_unit_speculated(const lp_branch_unit *unit);
void lp_branch_unit_correct(lp_branch_unit *unit, uint32_t speculated, bool taken, uint64_t next_pc,
                            lp_ras_repair repair);
void lp_branch_unit_leave_wrong_path(lp_branch_unit *unit, lp_ras_repair repair);
#endif
