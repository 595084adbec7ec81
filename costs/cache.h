/* costs/cache.h: one write-back cache level: tags, replacement and prefetcher, or a statistical
 * model in their place. It knows hit from miss and nothing of time.
 * One thread uses a cache at a time. */
#ifndef LP_COSTS_CACHE_H
#define LP_COSTS_CACHE_H
#include "costs/module.h"
#include "costs/request.h"

/* Everything that a cache depends on. What its model ignores is zero. */
typedef struct {
    uint64_t size_bytes; /* 0 leaves the level out. Rounded up to whole sets, of any number. */
    uint32_t level;      /* lp_level */
    uint32_t id;         /* lp_cache_id */
    uint32_t model;      /* lp_cache_model */
    uint32_t ways, prefetch_degree, prefetch_distance, prefetch_max_stride, seed;
    uint32_t stops_at_pages, adjacent_line;
    uint32_t mshrs, prefetch_queue; /* Only for a plug-in prefetcher to read. */
    lp_paging paging;               /* Of a cache that physical addresses index. */
    double hit_rate;
    lp_module_choice prefetcher, replacement;
} lp_cache_config;

typedef struct lp_cache lp_cache;

void lp_cache_config_of(const lp_machine *machine, const lp_source_facts *facts, lp_cache_id id,
                        lp_cache_config *out);
lp_status lp_cache_new(const lp_cache_config *config, lp_cache **out, lp_error *err);
void lp_cache_free(lp_cache *cache); /* Accepts NULL. */
/* Makes it as new, with its prefetcher and its counts. It keeps its timing and its log. */
lp_status lp_cache_empty(lp_cache *cache, lp_error *err);

/* Changes nothing. A statistical or recorded cache holds everything. */
bool lp_cache_holds(lp_cache *cache, uint64_t address);

/* A prefetch that follows the request of this index. */
typedef struct {
    uint64_t address;
    size_t request;
} lp_proposal;
typedef LP_ARRAY(lp_proposal) lp_proposals;

/* Moves the prefetcher out of a first-level cache's config, if it is blind to hits and misses, and
 * so would ask the same of any cache. `prefetcher` becomes a cache that does nothing else. */
bool lp_cache_config_split(lp_cache_config *config, lp_cache_config *prefetcher);
/* Replaces `out` by what the prefetcher of such a cache asks for. */
void lp_cache_propose(lp_cache *cache, const lp_requests *requests, lp_proposals *out);

/* Serves a first-level cache's requests in order, and appends its misses, write-backs and
 * prefetches to `below`. Sets costs[cause] to LP_COST_RECENT for a hit on a recent line. A wrong
 * path's fetch is taken as the kind in wrong_path_kinds[batch_flow], and its load is dropped where
 * that is LP_REQUEST_NONE. */
void lp_cache_serve_core(lp_cache *cache, const lp_request *requests, size_t count,
                         const uint8_t *wrong_path_kinds, uint8_t *costs, lp_requests *below);

/* The same for a long list, with the prefetches of a prefetcher that was split off. */
void lp_cache_serve_list(lp_cache *cache, const lp_requests *requests,
                         const lp_proposals *proposals, const uint8_t *wrong_path_kinds,
                         uint8_t *costs, lp_requests *below);

/* The same for a lower level. Requests that are served, here or above, also go on to `below`, so
 * the list that leaves the last level says where each line was. */
void lp_cache_serve_misses(lp_cache *cache, const lp_requests *above, lp_requests *below);

/* From now on it asks `timing`, whenever that has an `admits`. */
void lp_cache_use_timing(lp_cache *cache, const lp_timing *timing);
/* Whether a plug-in of its reads the clock. With lp_cache_use_timing(), the owner then calls
 * lp_cache_advance() before each access, which appends to `below`, unless that is NULL, what the
 * plug-in has asked for since the last. */
bool lp_cache_needs_time(const lp_cache *cache);
void lp_cache_advance(lp_cache *cache, const lp_request *access, lp_requests *below);
void lp_cache_branch(lp_cache *cache, const lp_plugin_branch *branch);
/* From now on it appends its evictions to `log`. */
void lp_cache_log_evictions(lp_cache *cache, lp_evictions *log);

uint64_t lp_cache_useful_prefetches(const lp_cache *cache);
/* Fills counts->caches[id]. */
void lp_cache_counts(const lp_cache *cache, lp_cache_id id, lp_cost_counts *counts);
void lp_cache_reset_counts(lp_cache *cache);
#endif
