/* engine/rewrite/rewrite.h: a program's flows as one scenario changes them.
 *
 * Some selectors hold for one execution of an instruction and not for the next, and some edits put
 * instructions in or take them out. Such a scenario reads a source of its own, whose instructions
 * carry marks (lp_instruction_mark). The graph and the simulator time that as they do any other,
 * so a lane that uses none of this pays nothing for it. */
#ifndef LP_ENGINE_REWRITE_REWRITE_H
#define LP_ENGINE_REWRITE_REWRITE_H
#include "base/map.h"
#include "graph/timing.h"

/* By PC: the executed instructions that are more critical. Empty when zeroed. */
typedef struct {
    lp_map ahead;
    uint64_t executions;
} lp_criticality;
/* Ranks the instructions by their cycles on the critical path of a lane. Free `ahead`. */
lp_criticality lp_criticality_of(const lp_graph_result *result, size_t lane, const lp_code *code);

unsigned lp_scenario_needs(const lp_scenario *scenario); /* lp_where_needs, of both selectors. */
/* Whether one rewritten source serves both. */
bool lp_rewrite_alike(const lp_scenario *a, const lp_scenario *b);

/* For work that shows each instruction as the program has it. Fails if the scenario rewrites. */
lp_status lp_refuse_rewriting(const lp_scenario *scenario, lp_error *err);

/* Puts a source around *source, which it then owns. The other arguments must outlive it, and
 * `criticality` is NULL where there is no critical path to go by. */
lp_status lp_rewrite(lp_source **source, const lp_scenario *scenario,
                     const lp_criticality *criticality, lp_error *err);
/* These two are for such a source, once it has ended. The first fails if a selector chose nothing.
 */
lp_status lp_rewrite_check(const lp_source *source, lp_names *warnings, lp_error *err);
/* Moves a lane's cycles to the instructions that the rewritten ones stand for. */
void lp_rewrite_restore(const lp_source *source, lp_lane_timing *timing);
#endif
