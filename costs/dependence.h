/* costs/dependence.h: the memory-dependence predictor of a core that has a supply of its own. */
#ifndef LP_COSTS_DEPENDENCE_H
#define LP_COSTS_DEPENDENCE_H
#include "costs/supply.h"

static inline bool lp_waits_for_all_stores(const lp_flow *load)
{
    return load->execution < load->site->waits_until && !load->depth &&
           load->site->weights->has[LP_EDGE_STORE_WAIT];
}

/* The load is ready, and its store has no address yet. Returns whether it knows to wait. */
static inline bool lp_meets_late_store(const lp_flow *load)
{
    lp_site *site = load->site;
    if (load->depth || !site->weights->has[LP_EDGE_MEMORY_ORDER]) return true;
    if (!site->weights->memory_wait) return site->waits_for_stores;
    if (load->execution >= site->waits_until) return false;
    site->waits_until =
        LP_MAX(site->waits_until, (uint64_t)load->execution + site->weights->memory_wait + 1);
    return true;
}

/* At its squash. */
static inline void lp_learn_to_wait(const lp_flow *load)
{
    lp_site *site = load->site;
    site->waits_for_stores = true;
    if (site->weights->memory_wait)
        site->waits_until = (uint64_t)load->execution + site->weights->memory_wait + 1;
}
#endif
