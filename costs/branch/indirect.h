/* costs/branch/indirect.h: targets of indirect jumps and calls, after Seznec's ITTAGE. The entry
 * that matches the longest path gives the target; without one, the BTB's last target stands. */
#ifndef LP_COSTS_BRANCH_INDIRECT_H
#define LP_COSTS_BRANCH_INDIRECT_H
#include "costs/path_history.h"

enum { LP_INDIRECT_TABLES = 6 };

typedef struct {
    uint64_t target;
    uint16_t tag;
    uint8_t confidence;
    bool useful;
} lp_indirect_entry;

typedef struct {
    lp_path_history history; /* Of taken branches; the owner adds them. */
    lp_path_window windows[LP_INDIRECT_TABLES];
    lp_indirect_entry *pool; /* Shared by all tables. */
    uint32_t pool_size;

    /* The last lookup, which training goes on from. */
    uint64_t hashes[LP_INDIRECT_TABLES];
    int provider; /* -1 for none. */
    uint64_t alternate_target;
} lp_indirect;

typedef struct {
    uint64_t target;
    bool low_confidence;
} lp_indirect_guess;

/* `indirect` must be zeroed. With 0 entries it always gives `last_target`. */
void lp_indirect_init(lp_indirect *indirect, uint32_t entries);
void lp_indirect_free(lp_indirect *indirect);
lp_indirect_guess lp_indirect_predict(lp_indirect *indirect, uint64_t pc, uint64_t last_target);
void lp_indirect_train(lp_indirect *indirect, uint64_t target);
#endif
