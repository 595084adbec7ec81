/* engine/study/timing.h: what a larger structure costs in time, from the [timing] section of a
 * study. Each doubling over the baseline adds the amount, and each halving takes it away.
 *
 *     [timing]
 *     l2.latency = 2 per doubling of l2.size
 *     core.frequency = -0.1GHz per doubling of core.iq, -0.05GHz per doubling of core.rob
 */
#ifndef LP_ENGINE_STUDY_TIMING_H
#define LP_ENGINE_STUDY_TIMING_H
#include "base/ini.h"
#include "scenarios/keys.h"
#include "scenarios/scenario.h"

typedef struct {
    const lp_key *changed, *size;
    double amount; /* In the unit of `changed`. */
} lp_timing_rule;
typedef LP_ARRAY(lp_timing_rule) lp_timing_rules;

/* Adds a section's rules. The caller frees the items, even after a failure. */
lp_status lp_timing_rules_read(lp_timing_rules *rules, const char *origin,
                               const lp_ini_section *section, const lp_machine *baseline,
                               lp_error *err);
/* Gives a scenario of `baseline` the further settings that its sizes call for. It is released on
 * failure. */
lp_status lp_timing_rules_apply(const lp_timing_rules *rules, const lp_scenario *baseline,
                                lp_scenario *scenario, lp_error *err);
#endif
