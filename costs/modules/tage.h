/* costs/modules/tage.h: the TAGE part of TAGE-SC-L. Tagged counters are looked up with histories
 * of geometrically growing length, and the longest that matches gives the prediction. */
#ifndef LP_COSTS_MODULES_TAGE_H
#define LP_COSTS_MODULES_TAGE_H
#include "costs/path_history.h"

enum { LP_TAGE_TABLES = 12 };

typedef enum { LP_TAGE_WEAK, LP_TAGE_MEDIUM, LP_TAGE_STRONG } lp_tage_confidence;

typedef struct {
    bool taken;
    lp_tage_confidence confidence;
    int provider; /* The longest table that matched, or -1 for none. */
} lp_tage_guess;

typedef struct {
    lp_path_history history;
    lp_path_window windows[LP_TAGE_TABLES];
    /* All tables share one pool, so that storage goes to the lengths that the program needs. */
    uint16_t *pool;
    int8_t *base; /* Two-bit counters by PC. */
    uint32_t pool_size, base_size;
    int8_t distrust_new[LP_TAGE_TABLES]; /* From 0 up, a weak provider yields to the alternate. */
    int allocation_pressure;
    uint64_t random;

    /* The last lookup, which training goes on from. */
    uint64_t hashes[LP_TAGE_TABLES];
    int8_t *base_counter;
    int provider, alternate;
    bool provider_taken, alternate_taken, provider_weak, taken;
} lp_tage;

/* `tage` must be zeroed. */
void lp_tage_init(lp_tage *tage, uint64_t size_bytes);
void lp_tage_free(lp_tage *tage);
lp_tage_guess lp_tage_predict(lp_tage *tage, uint64_t pc);
void lp_tage_train(lp_tage *tage, bool taken);
#endif
