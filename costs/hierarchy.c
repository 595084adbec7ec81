#include "costs/hierarchy.h"
#include "costs/cache.h"
#include "costs/tlb.h"

struct lp_hierarchy {
    lp_cache *caches[LP_CACHE_COUNT];
    lp_tlb *tlb;
    lp_tlb_config tlb_config;
    lp_timing timing; /* Of the access in hand. */
    bool needs_time;  /* A plug-in does. */
    lp_requests below_l1, below_l2, below_llc;
    LP_ARRAY(lp_traffic) traffic;
};

lp_status lp_hierarchy_new(const lp_machine *machine, const lp_source_facts *facts,
                           lp_hierarchy **out, lp_error *err)
{
    lp_hierarchy *hierarchy = LP_NEW(lp_hierarchy);
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) {
        lp_cache_config config;
        lp_cache_config_of(machine, facts, id, &config);
        lp_status status = lp_cache_new(&config, &hierarchy->caches[id], err);
        if (status != LP_OK) {
            lp_hierarchy_free(hierarchy);
            return status;
        }
        lp_cache_use_timing(hierarchy->caches[id], &hierarchy->timing);
        hierarchy->needs_time |= lp_cache_needs_time(hierarchy->caches[id]);
    }
    hierarchy->tlb_config = lp_tlb_config_of(machine, facts);
    hierarchy->tlb = lp_tlb_new(&hierarchy->tlb_config);
    *out = hierarchy;
    return LP_OK;
}

void lp_hierarchy_free(lp_hierarchy *hierarchy)
{
    if (!hierarchy) return;
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++) lp_cache_free(hierarchy->caches[id]);
    lp_tlb_free(hierarchy->tlb);
    free(hierarchy->below_l1.items);
    free(hierarchy->below_l2.items);
    free(hierarchy->below_llc.items);
    free(hierarchy->traffic.items);
    free(hierarchy);
}

lp_status lp_hierarchy_empty(lp_hierarchy *hierarchy, lp_error *err)
{
    lp_tlb_free(hierarchy->tlb);
    hierarchy->tlb = lp_tlb_new(&hierarchy->tlb_config);
    lp_status status = LP_OK;
    for (lp_cache_id id = 0; status == LP_OK && id < LP_CACHE_COUNT; id++)
        status = lp_cache_empty(hierarchy->caches[id], err);
    return status;
}

static void serve_below_l1(lp_hierarchy *hierarchy, lp_access_outcome *outcome)
{
    hierarchy->traffic.count = 0;
    lp_cache_serve_misses(hierarchy->caches[LP_L2], &hierarchy->below_l1, &hierarchy->below_l2);
    lp_cache_serve_misses(hierarchy->caches[LP_LLC], &hierarchy->below_l2, &hierarchy->below_llc);
    for (size_t i = 0; i < hierarchy->below_llc.count; i++) {
        const lp_request *request = &hierarchy->below_llc.items[i];
        if (lp_request_is_traffic(request)) {
            LP_PUSH(hierarchy->traffic, lp_traffic_of(request));
        } else {
            outcome->level = request->level;
            outcome->used_prefetch = request->used_prefetch;
        }
    }
    outcome->traffic = hierarchy->traffic.items;
    outcome->traffic_count = hierarchy->traffic.count;
}

/* Time passes for every cache, though the access may reach only the first. The other L1 keeps its
 * requests for an access of its own kind. */
static void advance_clocks(lp_hierarchy *hierarchy, const lp_request *access)
{
    lp_cache_advance(hierarchy->caches[LP_L1I], access,
                     access->is_fetch ? &hierarchy->below_l1 : NULL);
    lp_cache_advance(hierarchy->caches[LP_L1D], access,
                     access->is_fetch ? NULL : &hierarchy->below_l1);
    lp_cache_advance(hierarchy->caches[LP_L2], access, &hierarchy->below_l2);
    lp_cache_advance(hierarchy->caches[LP_LLC], access, &hierarchy->below_llc);
}

lp_access_outcome lp_hierarchy_access(lp_hierarchy *hierarchy, const lp_access *access)
{
    lp_access_outcome outcome = {.level = LP_LEVEL_L1};
    if (access->address == 0) return outcome;
    lp_request request = {.address = access->address,
                          .pc = access->pc,
                          .flow = (uint32_t)access->flow,
                          .kind = access->wrong_path                ? LP_REQUEST_FILL
                                  : access->kind == LP_ACCESS_STORE ? LP_REQUEST_WRITE
                                                                    : LP_REQUEST_READ,
                          .is_fetch = access->kind == LP_ACCESS_FETCH};
    hierarchy->below_l1.count = hierarchy->below_l2.count = hierarchy->below_llc.count = 0;
    unsigned translation = lp_tlb_translate(hierarchy->tlb, &request, &hierarchy->below_l1);
    outcome.tlb_miss = translation & LP_COST_TLB_MISS;
    outcome.page_walk = translation & LP_COST_PAGE_WALK;

    lp_cache *l1 = hierarchy->caches[request.is_fetch ? LP_L1I : LP_L1D];
    if (hierarchy->needs_time) advance_clocks(hierarchy, &request);
    uint64_t useful_before = lp_cache_useful_prefetches(l1);
    uint8_t cost;
    lp_cache_serve_core(l1, &request, 1, NULL, &cost, &hierarchy->below_l1);
    outcome.used_prefetch = lp_cache_useful_prefetches(l1) != useful_before;
    if (hierarchy->below_l1.count | hierarchy->below_l2.count | hierarchy->below_llc.count)
        serve_below_l1(hierarchy, &outcome);
    return outcome;
}

lp_access_outcome lp_hierarchy_timed_access(lp_hierarchy *hierarchy, const lp_access *access,
                                            lp_timing timing)
{
    hierarchy->timing = timing;
    lp_access_outcome outcome = lp_hierarchy_access(hierarchy, access);
    hierarchy->timing.admits = NULL;
    return outcome;
}

void lp_hierarchy_branch(lp_hierarchy *hierarchy, const lp_plugin_branch *branch)
{
    if (hierarchy->needs_time) lp_cache_branch(hierarchy->caches[LP_L1I], branch);
}

bool lp_hierarchy_l1d_holds(const lp_hierarchy *hierarchy, uint64_t address)
{
    return address == 0 || lp_cache_holds(hierarchy->caches[LP_L1D], address);
}

void lp_hierarchy_log_evictions(lp_hierarchy *hierarchy, lp_evictions *log)
{
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        lp_cache_log_evictions(hierarchy->caches[id], log);
}

void lp_hierarchy_counts(const lp_hierarchy *hierarchy, lp_cost_counts *counts)
{
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        lp_cache_counts(hierarchy->caches[id], id, counts);
    lp_tlb_counts(hierarchy->tlb, counts);
}

void lp_hierarchy_reset_counts(lp_hierarchy *hierarchy)
{
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        lp_cache_reset_counts(hierarchy->caches[id]);
    lp_tlb_reset_counts(hierarchy->tlb);
}
