/* tests/engine/tma/analysis.h: the top-down analysis of a file, checked to add up. */
#ifndef LP_TESTS_ENGINE_TMA_ANALYSIS_H
#define LP_TESTS_ENGINE_TMA_ANALYSIS_H
#include "engine/tma/tma.h"
#include "tests/support/process.h"

typedef struct {
    lp_mfir_file *file;
    lp_timed *timed;
    lp_tma *tma;
} analysis;

/* Fails unless the slots sum exactly at every level, in every grouping and over time, before and
 * after reattribution, and both cycle stacks sum to the cycles. */
void assert_slots_sum(const lp_tma *tma);
analysis analyse(const char *path); /* With that check. */
void analysis_free(analysis *result);
#endif
