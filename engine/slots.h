/* engine/slots.h: the micro-ops of a timed recording that share a slot. */
#ifndef LP_ENGINE_SLOTS_H
#define LP_ENGINE_SLOTS_H
#include "mfir/timed/columns.h"

/* Of this flow and those that are fused to it, the one that is a taken branch; or 0. */
static inline int64_t lp_taken_branch_in_slot(lp_columns *flows, int64_t flow)
{
    do {
        if (LP_FLOW(flows, flow, marks) & LP_MARK_TAKEN) return flow;
    } while ((uint64_t)++flow <= flows->row_count && LP_FLOW(flows, flow, marks) & LP_MARK_FUSED);
    return 0;
}
#endif
