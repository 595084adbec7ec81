/* engine/rewrite/fates.h: what befalls each correct-path flow on a scenario's machine, without its
 * edits. Caches and a predictor of its own see the flows in program order. */
#ifndef LP_ENGINE_REWRITE_FATES_H
#define LP_ENGINE_REWRITE_FATES_H
#include "engine/rewrite/rewrite.h"
#include "scenarios/where.h"

typedef struct lp_fates lp_fates;
/* It works out only what the scenario's selectors need. Free it even if this fails. */
lp_status lp_fates_new(const lp_scenario *scenario, const lp_source_facts *facts,
                       const lp_criticality *criticality, lp_fates **out, lp_error *err);
void lp_fates_free(lp_fates *fates); /* Accepts NULL. */
/* A wrong-path flow trains nothing, and has only its criticality. The stack is left to the caller.
 */
lp_fate lp_fate_of(lp_fates *fates, const lp_instruction *instruction, const lp_batch *batch,
                   lp_cursor at);
#endif
