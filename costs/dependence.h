/* costs/dependence.h: the memory-dependence predictor of a core that has a supply of its own. */
#ifndef LP_COSTS_DEPENDENCE_H
#define LP_COSTS_DEPENDENCE_H
#include "costs/supply.h"

/* Store sets (Chrysos and Emer, 1998): a load waits for the stores that it has been seen to pass.
 */
static inline uint64_t lp_store_set_period(const lp_supply *supply)
{
    return (supply->accesses / supply->sites.model->store_set_period + 1) << 32;
}

static inline uint64_t lp_store_set_of(const lp_supply *supply, const lp_site *site)
{
    return site->store_set >= lp_store_set_period(supply) ? site->store_set : 0;
}

/* Whether a load waits for the addresses of older stores that it may have nothing to do with, */
static inline bool lp_minds_older_stores(const lp_supply *supply, const lp_flow *load)
{
    if (load->depth || !load->site->weights->has[LP_EDGE_STORE_WAIT]) return false;
    return supply->sites.model->store_set_bytes ? lp_store_set_of(supply, load->site) != 0
                                                : load->execution < load->site->waits_until;
}

/* and then whether it waits for this one's. */
static inline bool lp_minds_store(const lp_supply *supply, const lp_flow *load,
                                  const lp_flow *store)
{
    return !supply->sites.model->store_set_bytes || store->site->store_set == load->site->store_set;
}

static inline bool lp_checks_blocks(const lp_supply *supply, const lp_flow *load)
{
    const uint32_t *has = load->site->weights->has;
    return supply->sites.model->store_set_bytes && !load->depth && has[LP_EDGE_MEMORY_ORDER] &&
           has[LP_EDGE_STORE_FORWARD] && has[LP_EDGE_STORE_WAIT];
}

/* Whether a store-set predictor takes two accesses to conflict. */
static inline bool lp_share_a_block(const lp_supply *supply, uint64_t first, uint32_t first_bytes,
                                    uint64_t second, uint32_t second_bytes)
{
    uint64_t block = supply->sites.model->store_set_bytes;
    return first && second && first / block <= (second + second_bytes - !!second_bytes) / block &&
           second / block <= (first + first_bytes - !!first_bytes) / block;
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
static inline void lp_learn_to_wait(const lp_supply *supply, const lp_flow *load,
                                    const lp_flow *store)
{
    lp_site *site = load->site;
    uint64_t own = lp_store_set_of(supply, site), other = lp_store_set_of(supply, store->site);
    site->store_set = store->site->store_set = own && other ? LP_MIN(own, other)
                                               : own | other
                                                   ? own | other
                                                   : lp_store_set_period(supply) | site->id;
    site->waits_for_stores = true;
    if (site->weights->memory_wait)
        site->waits_until = (uint64_t)load->execution + site->weights->memory_wait + 1;
}
#endif
