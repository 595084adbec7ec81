#include "mfir/import/text/fetch_delays.h"
#include "base/alloc.h"

/* A shorter gap may be a taken branch's bubble, or a redirect from decode. */
enum { SHORTEST_MISS_CYCLES = 8 };

static int64_t wait_before(lp_fetch_delays *delays, int64_t fetch)
{
    if (!delays->follows_squash) return fetch > delays->decoded ? fetch - delays->fetched - 1 : 0;
    /* Decode redirects fetch before the branch completes, and a replay long after. */
    const int64_t since_resolved = fetch - LP_MAX(delays->resolved, delays->fetched);
    if (fetch > delays->resolved && delays->resolved >= delays->fetched &&
        (!delays->redirect_cycles || since_resolved < delays->redirect_cycles))
        delays->redirect_cycles = since_resolved;
    return since_resolved - delays->redirect_cycles;
}

uint16_t lp_fetch_delay_of(lp_fetch_delays *delays, const lp_timed_flow *row)
{
    const int64_t *at = row->at;
    const bool is_committed = lp_present(at[LP_AT_COMMIT]);
    const int64_t wait =
        delays->has_previous && is_committed ? wait_before(delays, at[LP_AT_FETCH]) : 0;
    delays->has_previous = true;
    delays->follows_squash = !is_committed;
    delays->fetched = at[LP_AT_FETCH];
    delays->decoded = lp_present(at[LP_AT_DECODE]) ? at[LP_AT_DECODE] : at[LP_AT_DISPATCH];
    if (is_committed) delays->resolved = LP_MAX(at[LP_AT_COMPLETE], at[LP_AT_FETCH]);
    return wait >= SHORTEST_MISS_CYCLES ? (uint16_t)LP_MIN(wait, UINT16_MAX) : 0;
}
