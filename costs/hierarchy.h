/* costs/hierarchy.h: one machine's TLBs and caches, asked one access at a time, as the simulator
 * does. On the same order of accesses it gives the answers and the counts of costs/replay.h. Tags
 * change at once, so the caller keeps track of the lines that are still on their way.
 * One thread uses a hierarchy at a time. */
#ifndef LP_COSTS_HIERARCHY_H
#define LP_COSTS_HIERARCHY_H
#include "costs/request.h"
#include "longpole/plugin.h"

typedef enum { LP_ACCESS_FETCH, LP_ACCESS_LOAD, LP_ACCESS_STORE } lp_access_kind;

typedef struct {
    lp_access_kind kind;
    bool wrong_path; /* It fills, but trains no prefetcher and is not counted. Never a store. */
    uint64_t pc;
    uint64_t address; /* A fetch's is its block's PC. 0 costs a plain hit. */
    /* Correct-path flows before this one, warm-up included. A statistical cache draws by it, so
     * that its answers do not depend on the order of the accesses. */
    uint64_t flow;
} lp_access;

typedef struct {
    lp_level level; /* That held the line. */
    bool tlb_miss, page_walk;
    bool used_prefetch;        /* The first use of a line that `level` had prefetched. */
    const lp_traffic *traffic; /* Lasts until the next access. */
    size_t traffic_count;
} lp_access_outcome;

typedef struct lp_hierarchy lp_hierarchy;

/* `facts` may be NULL, or else must outlive it. */
lp_status lp_hierarchy_new(const lp_machine *machine, const lp_source_facts *facts,
                           lp_hierarchy **out, lp_error *err);
void lp_hierarchy_free(lp_hierarchy *hierarchy);                      /* Accepts NULL. */
lp_status lp_hierarchy_empty(lp_hierarchy *hierarchy, lp_error *err); /* Its counts too. */

lp_access_outcome lp_hierarchy_access(lp_hierarchy *hierarchy, const lp_access *access);
/* The same, but a prefetch that `timing` does not admit is dropped, and plug-ins have its clock. */
lp_access_outcome lp_hierarchy_timed_access(lp_hierarchy *hierarchy, const lp_access *access,
                                            lp_timing timing);
/* Shows a correct-path branch, as it was predicted, to the L1I's prefetcher. */
void lp_hierarchy_branch(lp_hierarchy *hierarchy, const lp_plugin_branch *branch);
bool lp_hierarchy_l1d_holds(const lp_hierarchy *hierarchy, uint64_t address); /* Only looks. */

/* From now on its caches append their evictions to `log`, which the caller empties. */
void lp_hierarchy_log_evictions(lp_hierarchy *hierarchy, lp_evictions *log);

/* Fills the cache and TLB counts, and leaves the others. */
void lp_hierarchy_counts(const lp_hierarchy *hierarchy, lp_cost_counts *counts);
void lp_hierarchy_reset_counts(lp_hierarchy *hierarchy); /* At the end of the warm-up. */
#endif
