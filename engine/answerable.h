/* engine/answerable.h: whether an input holds what a scenario asks about. A cache size changes
 * nothing on a trace without addresses, and "no gain" would be a wrong answer. */
#ifndef LP_ENGINE_ANSWERABLE_H
#define LP_ENGINE_ANSWERABLE_H
#include "mfir/schema/source.h"
#include "scenarios/scenario.h"

/* NULL when an input with these lp_holds can inform all the scenario's settings. Otherwise a
 * message that names what is needed, which the caller frees. */
char *lp_why_unanswerable(const lp_scenario *scenario, unsigned holds);

/* NULL when the machine has all the instructions that the source has executed. Otherwise a message,
 * which the caller frees. `executions` is by static instruction. */
char *lp_why_cannot_execute(const lp_machine *machine, const lp_source *source,
                            const uint64_t *executions, size_t count);

/* Whether the scenario needs the values that loads read. */
bool lp_scenario_reads_values(const lp_scenario *scenario);
#endif
