/* engine/recorded_cycles.h: holding the baseline to the cycles that a timed input took. */
#ifndef LP_ENGINE_RECORDED_CYCLES_H
#define LP_ENGINE_RECORDED_CYCLES_H
#include "engine/answers.h"

/* Of the instructions that the pass measured; 0 if the input does not say. */
uint64_t lp_recorded_cycles(const lp_answers *answers);
/* NULL if the baseline is near enough to speak for the machine that took those cycles. Otherwise a
 * message, which the caller frees. */
char *lp_why_baseline_is_far(const lp_answer *baseline, uint64_t recorded_cycles);
char *lp_why_cycles_are_far(const char *machine, uint64_t cycles, uint64_t recorded_cycles);
/* Another simulator's trace names no machine, so a far baseline is the wrong one. This then makes
 * every scenario unanswerable, and adds a warning. */
void lp_refuse_far_baseline(lp_answers *answers);
#endif
