/* costs/modules/corrector.h: the statistical corrector of TAGE-SC-L. It adds up small counters,
 * indexed by TAGE's answer and by short global, local and loop histories, and so catches branches
 * that are only biased, which TAGE predicts badly. */
#ifndef LP_COSTS_MODULES_CORRECTOR_H
#define LP_COSTS_MODULES_CORRECTOR_H
#include "costs/modules/tage.h"
#include "longpole/plugin.h"

enum { LP_CORRECTOR_TABLES = 10 };

typedef struct {
    uint64_t outcomes;   /* Of conditional branches, the latest lowest. */
    uint64_t loop_pc;    /* The latest backward branch, */
    uint32_t iterations; /* and how often in a row it has been taken. */
} lp_corrector_history;

typedef struct {
    lp_corrector_history history;
    int8_t *counters; /* Shared by all tables. */
    uint16_t *local_histories;
    uint32_t counter_count, local_count;
    int threshold_eighths;

    /* The last lookup, which training goes on from. */
    uint32_t indices[LP_CORRECTOR_TABLES];
    uint16_t *local_history;
    int sum;
} lp_corrector;

/* `corrector` must be zeroed. */
void lp_corrector_init(lp_corrector *corrector, uint64_t size_bytes);
void lp_corrector_free(lp_corrector *corrector);
lp_plugin_guess lp_corrector_predict(lp_corrector *corrector, uint64_t pc, lp_tage_guess tage);
void lp_corrector_train(lp_corrector *corrector, bool taken);

static inline void lp_corrector_record(lp_corrector *corrector, const lp_plugin_branch *branch)
{
    if (branch->kind != LP_PLUGIN_CONDITIONAL) return;
    lp_corrector_history *history = &corrector->history;
    history->outcomes = history->outcomes << 1 | branch->taken;
    bool loops = branch->taken & (branch->next_pc <= branch->pc);
    bool same_branch = branch->pc == history->loop_pc;
    uint32_t after_looping = same_branch ? history->iterations + 1 : 1;
    uint32_t otherwise = same_branch ? 0 : history->iterations;
    history->iterations = loops ? after_looping : otherwise;
    history->loop_pc = loops ? branch->pc : history->loop_pc;
}
#endif
