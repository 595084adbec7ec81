/* engine/answerable.h: whether an input holds what a scenario asks about. A cache size changes
 * nothing on a trace without addresses, and "no gain" would be a wrong answer. */
#ifndef LP_ENGINE_ANSWERABLE_H
#define LP_ENGINE_ANSWERABLE_H
#include "mfir/schema/source.h"
#include "scenarios/scenario.h"

/* NULL when an input with these lp_holds can inform all the scenario's settings. Otherwise a
 * message that names what is needed, which the caller frees. */
char *lp_why_unanswerable(const lp_scenario *scenario, unsigned holds);

/* An AVX-512 instruction that the source has executed, or NULL. `executions` is by static
 * instruction. */
const lp_instruction *lp_executed_avx512(const lp_source *source, const uint64_t *executions,
                                         size_t count);

/* Whether the scenario needs the values that loads read. */
bool lp_scenario_reads_values(const lp_scenario *scenario);
#endif
